#include "compiler/import/nir/conventions/Conventions.h"

#include "compiler/import/Messages.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <set>

using llvm::StringRef;

namespace snncc::nir {
namespace {

using NodeTest = std::function<bool(const Node &)>;

/// `names` are in the order of the member's values.
template <typename Value>
Option choice(std::string key, Value Conventions::*member, const std::vector<std::string> &names,
              NodeTest affects) {
  return {std::move(key),
          "one of " + llvm::join(names, ", "),
          names,
          std::move(affects),
          [=](Conventions &conventions, StringRef value) {
            const auto found = llvm::find(names, value);
            if (found != names.end())
              conventions.*member = static_cast<Value>(found - names.begin());
            return found != names.end();
          },
          [=](const Conventions &conventions) {
            return names[static_cast<size_t>(conventions.*member)];
          }};
}

Option number(std::string key, std::optional<double> Conventions::*member, std::string expected,
              bool (*isValid)(double), NodeTest affects) {
  return {std::move(key),
          std::move(expected),
          {},
          std::move(affects),
          [=](Conventions &conventions, StringRef value) {
            double parsed = 0;
            if (value == "null" || value == "none")
              conventions.*member = std::nullopt;
            else if (!value.empty() && llvm::to_float(value, parsed) && isValid(parsed))
              conventions.*member = parsed;
            else
              return false;
            return true;
          },
          [=](const Conventions &conventions) {
            const std::optional<double> &value = conventions.*member;
            return value ? describeNumber(*value) : "null";
          }};
}

/// `null` unsets the option, but is not listed as a choice.
Option ifGainOption() {
  Option option =
      choice("if_gain", &Conventions::ifGain, {"r", "r_dt", "null"}, &Node::isIntegrator);
  option.choices.pop_back();
  option.expected = "one of r, r_dt";
  return option;
}

bool isPositive(double value) { return std::isfinite(value) && value > 0; }
bool isFiniteF32(double value) { return std::isfinite(static_cast<float>(value)); }

std::string spell(StringRef scope, StringRef key, StringRef value) {
  return fmt::format("{}{}{}={}", scope, scope.empty() ? "" : ":", key, value);
}

/// A type comes before a node that is named like it, and a full name before a name in a graph.
NodeTest testFor(const Graph &graph, StringRef scope, const std::string &file) {
  if (scope.empty())
    return [](const Node &) { return true; };
  if (const std::optional<NodeType> type = nodeTypeNamed(scope))
    return [=](const Node &node) { return node.type == type; };

  const StringRef fullName = scope.drop_front(scope.starts_with("/"));
  for (const NodeTest &test : {NodeTest([=](const Node &node) { return node.name == fullName; }),
                               NodeTest([=](const Node &node) { return node.ownName() == scope; })})
    if (llvm::any_of(graph.nodes, test))
      return test;

  std::vector<std::string> choices;
  std::set<std::string> types;
  for (const Node &node : graph.nodes)
    if (!node.isPort()) {
      choices.push_back(node.name);
      types.insert(node.traits().name);
    }
  llvm::append_range(choices, types);
  throw Error(file, fmt::format("a setting is for {}, which is no node or type", quote(scope)),
              suggestName(scope, choices));
}

} // namespace

llvm::ArrayRef<Option> allOptions() {
  static const std::vector<std::string> gains = {"nir", "one", "decay"};
  static const std::vector<Option> options = {
      number("dt", &Conventions::dt, "a number above 0", isPositive,
             [](const Node &node) { return node.isNeuron() || node.type == NodeType::Delay; }),
      choice("decay", &Conventions::decay, {"euler", "exp"}, &Node::isLeaky),
      choice("v_gain", &Conventions::vGain, gains, &Node::isLeaky),
      choice("i_gain", &Conventions::iGain, gains, &Node::isCurrentBased),
      choice("fire", &Conventions::fire, {"gt", "ge", "multi"}, &Node::isSpiking),
      choice("reset", &Conventions::reset, {"subtract", "zero", "none"}, &Node::isSpiking),
      choice("reset_timing", &Conventions::resetTiming, {"delayed", "immediate", "guarded"},
             &Node::isSpiking),
      choice("output_delay", &Conventions::outputDelay, {"0", "1"}, &Node::isSpiking),
      number("v_min", &Conventions::vMin, "a finite number, or null", isFiniteF32,
             &Node::isSpiking),
      choice("weight_layout", &Conventions::weightLayout, {"out_in", "in_out"}, &Node::isLinear),
      choice("subgraph_input", &Conventions::subgraphInput, {"as_written", "neuron"},
             [](const Node &node) { return node.type == NodeType::Graph; }),
      choice("flatten_order", &Conventions::flattenOrder, {"chw", "hwc"},
             [](const Node &node) { return node.type == NodeType::Flatten; }),
      ifGainOption(),
      choice("v_start", &Conventions::vStart, {"leak", "reset"}, &Node::isSpiking)};
  return options;
}

const Option *optionNamed(StringRef key) {
  for (const Option &option : allOptions())
    if (option.key == key)
      return &option;
  return nullptr;
}

Setting Setting::make(StringRef scope, StringRef key, StringRef value, const std::string &file) {
  const std::string subject = "the setting " + quote(spell(scope, key, value));
  const Option *option = optionNamed(key);
  if (!option)
    throw Error(file, fmt::format("{} has the unknown key {}", subject, quote(key)),
                suggestName(key, llvm::map_to_vector(allOptions(), std::mem_fn(&Option::key))));
  if (Conventions trial; !option->assign(trial, value))
    throw Error(file, fmt::format("{} has the bad value {}", subject, quote(value)),
                fmt::format("{} takes {}", key, option->expected));
  return {scope.str(), option, value.str()};
}

Setting Setting::parse(StringRef text, const std::string &file) {
  // A node's name may hold either mark, so they are looked for from the end.
  const auto [target, value] = text.rsplit('=');
  const size_t colon = target.rfind(':');
  if (!text.contains('=') || colon == 0)
    throw Error(file, fmt::format("the setting {} is not [NODE:]KEY=VALUE", quote(text)),
                "for example, --set reset=zero or --set lif1:reset=zero");
  if (colon == StringRef::npos)
    return make("", target, value, file);
  return make(target.take_front(colon), target.drop_front(colon + 1), value, file);
}

std::string Setting::spelling() const { return spell(scope, option->key, value); }

std::vector<NodeId> nodesInScope(const Graph &graph, StringRef scope, const std::string &file) {
  const NodeTest isNamed = testFor(graph, scope, file);
  std::vector<NodeId> nodes;
  for (const auto [id, node] : llvm::enumerate(graph.nodes))
    if (isNamed(node) || (node.parent && llvm::binary_search(nodes, *node.parent)))
      nodes.push_back(id);
  return nodes;
}

std::vector<Conventions> resolveConventions(const Graph &graph, llvm::ArrayRef<Setting> settings) {
  std::vector<Conventions> conventions(graph.nodes.size());
  for (const Setting &setting : settings)
    for (const NodeId id : nodesInScope(graph, setting.scope, graph.path))
      setting.option->assign(conventions[id], setting.value);
  return conventions;
}

bool setsAny(const Graph &graph, llvm::ArrayRef<Setting> settings, NodeId id,
             llvm::ArrayRef<std::string> keys) {
  return llvm::any_of(settings, [&](const Setting &setting) {
    return llvm::is_contained(keys, setting.option->key) &&
           llvm::binary_search(nodesInScope(graph, setting.scope, graph.path), id);
  });
}

bool firstTakesEffect(const Graph &graph, llvm::ArrayRef<Setting> settings) {
  const Setting &first = settings.front();
  std::vector<NodeId> nodes = nodesInScope(graph, first.scope, graph.path);
  for (const Setting &later : settings.drop_front())
    if (later.option == first.option) {
      const std::vector<NodeId> taken = nodesInScope(graph, later.scope, graph.path);
      llvm::erase_if(nodes, [&](NodeId id) { return llvm::binary_search(taken, id); });
    }
  return llvm::any_of(nodes, [&](NodeId id) { return first.option->affects(graph.nodes[id]); });
}

} // namespace snncc::nir
