#include "compiler/import/onnx/Interpreter.h"

#include "compiler/import/Limits.h"

namespace snncc::onnx {
namespace {

void addNamesReadBy(const proto::NodeProto &node, llvm::StringSet<> &names) {
  names.insert_range(node.input());
  for (const proto::AttributeProto &attribute : node.attribute()) {
    for (const proto::NodeProto &nested : attribute.g().node())
      addNamesReadBy(nested, names);
    for (const proto::ValueInfoProto &output : attribute.g().output())
      names.insert(output.name());
  }
}

/// Returns the nodes that the outputs depend on, and adds the names that those read.
SmallVector<const proto::NodeProto *> neededNodes(const proto::GraphProto &graph,
                                                  llvm::StringSet<> &names) {
  for (const proto::ValueInfoProto &output : graph.output())
    names.insert(output.name());
  SmallVector<const proto::NodeProto *> needed;
  const auto isRead = [&](const std::string &name) {
    return !name.empty() && names.contains(name);
  };
  for (const proto::NodeProto &node : llvm::reverse(graph.node()))
    if (llvm::any_of(node.output(), isRead)) {
      needed.push_back(&node);
      addNamesReadBy(node, names);
    }
  std::ranges::reverse(needed);
  return needed;
}

const proto::GraphProto &bodyOf(const Call &call, std::string_view name) {
  require(call.attribute(name), "it has no body");
  return call.attribute(name)->g();
}

[[noreturn]] void refuseOperator(llvm::StringRef type) {
  if (type.starts_with("Random") || type == "Bernoulli" || type == "Multinomial")
    refuse("it draws random numbers", "draw them outside the model, and pass them as its input");
  if (type == "Loop")
    refuse("snncc takes loops unrolled, or as a Scan");
  refuse("snncc does not take this operation");
}

} // namespace

Interpreter::Interpreter(const File &file, Tensors &tensors) : file(file), tensors(tensors) {
  addConstantRules(rules);
  addEinsumRule(rules);
  addElementwiseRules(rules);
  addIndexingRules(rules);
  addProductRules(rules);
  addReductionRules(rules);
  addResizeRule(rules);
  addShapeRules(rules);
  addWindowRules(rules);
}

const Outcome &Interpreter::Scope::operator[](const std::string &name) const {
  if (const auto found = values.find(name); found != values.end())
    return found->second;
  if (!outer)
    refuse(fmt::format("nothing gives the value {}", quote(name)));
  return (*outer)[name];
}

SmallVector<Tensor> Interpreter::run(const llvm::StringMap<Tensor> &inputs) {
  Scope scope;
  for (const auto &[name, tensor] : inputs)
    scope.values[name] = tensor;
  const SmallVector<Outcome> outputs = runGraph(file.graph(), scope);
  faults.raise();
  return llvm::map_to_vector(outputs, [](const Outcome &output) { return *output; });
}

void Interpreter::attempt(const Origin &origin, llvm::function_ref<void()> step) {
  tensors.graph.setOrigin(origin);
  try {
    step();
  } catch (const Error &error) {
    const std::string subject = error.subject().empty() ? origin.describe() : error.subject();
    if (reported.insert(subject + error.cause()).second)
      faults.add(subject, Error(subject, error.cause(), error.note()));
  }
}

SmallVector<Outcome> Interpreter::runGraph(const proto::GraphProto &graph, Scope &scope) {
  llvm::StringSet<> names;
  const SmallVector<const proto::NodeProto *> needed = neededNodes(graph, names);
  nodesRun += graph.node_size() + graph.initializer_size() + 1;
  if (nodesRun > kMostUnrolledOperations)
    refuse(fmt::format("the graph unrolls to more than {} operations", kMostUnrolledOperations),
           "a shorter example gives the same model");

  for (const proto::TensorProto &stored : graph.initializer())
    if (names.contains(stored.name()) && scope.values.try_emplace(stored.name()).second)
      attempt({.operation = "the array " + quote(stored.name())}, [&] {
        scope.values[stored.name()] = file.read(stored, tensors.graph, /*keepsName=*/true);
      });
  for (const proto::NodeProto *node : needed)
    runNode(*node, scope);
  return llvm::map_to_vector(
      graph.output(), [&](const proto::ValueInfoProto &output) { return scope[output.name()]; });
}

void Interpreter::runNode(const proto::NodeProto &node, Scope &scope) {
  SmallVector<Outcome> results(node.output_size());
  attempt(originOf(node), [&] { results = applyRule(node, scope); });
  // A rule gives no further outputs, such as a pool's indices, so reading one is an error.
  for (const auto [name, result] : llvm::zip(node.output(), results))
    scope.values[name] = std::move(result);
}

SmallVector<Outcome> Interpreter::applyRule(const proto::NodeProto &node, const Scope &scope) {
  const std::string &type = node.op_type();
  const bool isStandard = node.domain().empty() || node.domain() == "ai.onnx";
  if (!isStandard || !(rules.contains(type) || type == "Scan" || type == "If"))
    refuseOperator(type);

  SmallVector<const Tensor *> inputs;
  for (const std::string &name : node.input()) {
    if (!name.empty() && !scope[name])
      return SmallVector<Outcome>(node.output_size());
    inputs.push_back(name.empty() ? nullptr : &*scope[name]);
  }
  const Call call(node, inputs, file, tensors);
  if (type == "Scan")
    return runScan(call, scope);
  if (type == "If")
    return runBranch(call, scope);
  SmallVector<Outcome> outcomes;
  for (Tensor &result : rules[type](call)) {
    trackForesight(result, inputs);
    outcomes.emplace_back(std::move(result));
  }
  return outcomes;
}

void Interpreter::trackForesight(Tensor &result, ArrayRef<const Tensor *> inputs) const {
  const auto isEarly = [](const auto &entry) {
    return entry.value()->latest > static_cast<int64_t>(entry.index());
  };
  result.foresight = nullptr;
  if (result.list && llvm::none_of(llvm::enumerate(result.nodes), isEarly))
    return;
  for (const Tensor *input : inputs)
    if (input && input->foresight)
      result.foresight = input->foresight;
  if (result.list && !result.foresight)
    result.foresight = tensors.graph.getOrigin();
}

SmallVector<Outcome> Interpreter::runBranch(const Call &call, const Scope &scope) {
  if (!call.input().isConstant())
    refuse("it branches on the input", "compute both sides, and choose with `where`");
  Scope inner{.outer = &scope};
  return runGraph(bodyOf(call, call.number(0) != 0 ? "then_branch" : "else_branch"), inner);
}

SmallVector<Outcome> Interpreter::runScan(const Call &call, const Scope &scope) {
  const proto::GraphProto &body = bodyOf(call, "body");
  const SmallVector<Tensor> inputs = call.inputs();
  const int64_t scanned = call.integer("num_scan_inputs", 0);
  require(scanned > 0 && scanned <= std::ssize(inputs) && body.input_size() == std::ssize(inputs),
          "its body does not fit its inputs");
  const int64_t states = std::ssize(inputs) - scanned;
  const int64_t stacked = body.output_size() - states;
  require(stacked >= 0, "its body gives too few results");
  const auto settings = [&](std::string_view name, int64_t count) {
    const Shape given = call.list(name, Shape(count, 0));
    require(std::ssize(given) == count, "it needs an axis and a direction for each sequence");
    return given;
  };
  Shape axes = settings("scan_input_axes", scanned);
  const Shape backwards = settings("scan_input_directions", scanned);
  for (const auto [axis, sequence] : llvm::zip_equal(axes, llvm::drop_begin(inputs, states)))
    axis = fromFront(axis, sequence.rank());
  const int64_t length = inputs[states].shape[axes[0]];
  require(length > 0 && length <= kMostUnrolledSteps, "it has no steps, or too many");

  const Origin origin = *tensors.graph.getOrigin();
  SmallVector<Outcome> results(inputs.begin(), inputs.begin() + states);
  SmallVector<SmallVector<Tensor>> entries(stacked);
  for (int64_t step = 0; step < length; ++step) {
    Scope inner{.outer = &scope};
    for (int64_t state = 0; state < states; ++state)
      inner.values[body.input(state).name()] = std::move(results[state]);
    for (int64_t index = 0; index < scanned; ++index) {
      const Tensor &sequence = inputs[states + index];
      require(sequence.shape[axes[index]] == length, "its sequences differ in length");
      inner.values[body.input(states + index).name()] =
          tensors.select(sequence, axes[index], backwards[index] ? length - 1 - step : step);
    }
    results = runGraph(body, inner);
    tensors.graph.setOrigin(origin);
    if (!llvm::all_of(results, std::mem_fn(&Outcome::has_value)))
      return SmallVector<Outcome>(results.size());
    for (const auto [list, entry] : llvm::zip_equal(entries, llvm::drop_begin(results, states)))
      list.push_back(*entry);
  }

  const Shape outputAxes = settings("scan_output_axes", stacked);
  const Shape prepends = settings("scan_output_directions", stacked);
  for (const auto [index, list] : llvm::enumerate(entries)) {
    if (prepends[index])
      std::ranges::reverse(list);
    const int64_t axis = fromFront(outputAxes[index], list.front().rank() + 1);
    results[states + index] = tensors.stack(list, axis);
    trackForesight(*results[states + index], llvm::to_vector(llvm::make_pointer_range(inputs)));
  }
  return results;
}

} // namespace snncc::onnx
