#include "compiler/identify/Space.h"

#include "compiler/import/OutputOption.h"
#include "compiler/import/nir/Build.h"
#include "dialect/Module.h"

#include <limits>

namespace snncc::identify {
namespace {

/// A model of about twenty layers has this many changes. Time and memory grow with their pairs.
constexpr size_t kMostChangesToPair = 420;

bool namesNode(const Change *change) {
  return !change->setting.scope.empty() && !nir::nodeTypeNamed(change->setting.scope);
}

/// The time step has no values here, since it is searched separately.
std::vector<std::string> valuesToTry(const nir::Option &option) {
  return option.key == "v_min" ? std::vector<std::string>{"null", "0", "-1"} : option.choices;
}

/// Few neurons start anywhere but at 0, so leaving the others out keeps the space small.
bool makesDifference(const nir::Option &option, const nir::Node &node) {
  return option.affects(node) &&
         (option.key != "v_start" || node.hasNonZero("v_leak") || node.hasNonZero("v_reset"));
}

/// Lists the whole model, then the node types, and then the names from the widest to the narrowest.
std::vector<std::string> scopesOf(const nir::Graph &graph) {
  std::vector<std::string> scopes = {""};
  for (const nir::NodeTraits &traits : nir::allNodeTraits())
    scopes.push_back(traits.name);
  // A nested graph comes before all that it holds.
  for (const nir::Node &node : graph.nodes)
    scopes.push_back(nir::nodeTypeNamed(node.name) ? "/" + node.name : node.name);
  return scopes;
}

bool isNeeded(const Change &change, llvm::ArrayRef<nir::Conventions> conventions) {
  return llvm::any_of(change.nodes, [&](nir::NodeId id) {
    return change.setting.option->spell(conventions[id]) != change.setting.value;
  });
}

} // namespace

bool Candidate::includes(const Candidate &other) const {
  return recipe->preset == other.recipe->preset &&
         llvm::all_of(other.recipe->changes, [&](const Change *change) {
           return llvm::is_contained(recipe->changes, change);
         });
}

Space::Space(const nir::Graph &graph, std::optional<std::string> outputFrom)
    : graph(graph), outputFrom(std::move(outputFrom)),
      hasTimes(llvm::any_of(graph.nodes, [](const nir::Node &node) {
        return node.isLeaky() || node.type == nir::NodeType::Delay;
      })) {
  for (const std::string &scope : scopesOf(graph))
    addChanges(scope);
  for (const nir::Preset &preset : nir::allPresets()) {
    presets[&preset] = nir::resolveConventions(graph, preset.settings());
    if (nir::fits(graph, preset))
      fitting.push_back(&preset);
    recipes.push_back({&preset, {}});
    for (const Recipe &once : extend({&preset, {}})) {
      recipes.push_back(once);
      addPairs(once);
    }
  }
}

bool Space::pairsAllChanges() const { return changes.size() <= kMostChangesToPair; }

void Space::addPairs(const Recipe &once) {
  const auto canPair = [&](const Change *change) {
    return pairsAllChanges() || !namesNode(change);
  };
  if (!canPair(once.changes.front()))
    return;
  for (Recipe &twice : extend(once))
    if (twice.changes.front() < twice.changes.back() && canPair(twice.changes.back()))
      recipes.push_back(std::move(twice));
}

/// Leaves out a change that an earlier scope makes to the same nodes.
void Space::addChanges(const std::string &scope) {
  const std::vector<nir::NodeId> inScope = nir::nodesInScope(graph, scope, graph.path);
  for (const nir::Option &option : nir::allOptions()) {
    std::vector<nir::NodeId> nodes = inScope;
    llvm::erase_if(nodes,
                   [&](nir::NodeId id) { return !makesDifference(option, graph.nodes[id]); });
    if (nodes.empty() || llvm::any_of(changes, [&](const Change &change) {
          return change.setting.option == &option && change.nodes == nodes;
        }))
      continue;
    for (const std::string &value : valuesToTry(option))
      changes.push_back({{scope, &option, value}, nodes});
  }
}

std::vector<Candidate> Space::candidates() const {
  std::vector<Candidate> all;
  for (const Recipe &recipe : recipes) {
    const double own = presets.at(recipe.preset).front().dt.value_or(1);
    const bool takesAny = dependsOnTimeStep(recipe);
    for (const auto [index, dt] : llvm::enumerate(kTimeSteps))
      if (takesAny || dt == own)
        all.push_back({&recipe, index});
  }
  return all;
}

std::vector<Recipe> Space::extend(const Recipe &recipe) const {
  const std::vector<nir::Conventions> conventions = resolve(recipe);
  std::vector<Recipe> longer;
  for (const Change &change : changes)
    if (isNeeded(change, conventions))
      longer.emplace_back(recipe).changes.push_back(&change);
  return longer;
}

std::vector<nir::Conventions> Space::resolve(const Recipe &recipe) const {
  std::vector<nir::Conventions> conventions = presets.at(recipe.preset);
  for (const Change *change : recipe.changes)
    for (const nir::NodeId id : change->nodes)
      change->setting.option->assign(conventions[id], change->setting.value);
  return conventions;
}

bool Space::areAlike(const Candidate &a, const Candidate &b) const {
  if (a.timeStep != b.timeStep && dependsOnTimeStep(*a.recipe))
    return false;
  const std::vector<nir::Conventions> ofA = resolve(*a.recipe);
  const std::vector<nir::Conventions> ofB = resolve(*b.recipe);
  return llvm::all_of(changes, [&](const Change &change) {
    return llvm::all_of(change.nodes, [&](nir::NodeId id) {
      return change.setting.option->spell(ofA[id]) == change.setting.option->spell(ofB[id]);
    });
  });
}

bool Space::dependsOnTimeStep(const Recipe &recipe) const {
  return hasTimes || llvm::any_of(llvm::zip_equal(graph.nodes, resolve(recipe)), [](auto pair) {
           const auto &[node, conventions] = pair;
           return node.isIntegrator() && conventions.ifGain == nir::IfGain::RDt;
         });
}

bool Space::hasOwnTimeStep(const Candidate &candidate) const {
  return presets.at(candidate.recipe->preset).front().dt != candidate.dt();
}

Space::Preference Space::preferenceOf(const Candidate &candidate) const {
  const Recipe &recipe = *candidate.recipe;
  const auto isScoped = [](const Change *change) { return !change->setting.scope.empty(); };
  return {recipe.changes.size() + hasOwnTimeStep(candidate), !fits(recipe.preset),
          recipe.preset->exporter != nullptr, llvm::count_if(recipe.changes, isScoped)};
}

std::vector<nir::Setting> Space::settingsOf(const Candidate &candidate) const {
  std::vector<nir::Setting> settings;
  if (hasOwnTimeStep(candidate))
    settings.push_back(nir::Setting::make("", "dt", describeNumber(candidate.dt()), graph.path));
  for (const Change *change : candidate.recipe->changes)
    settings.push_back(change->setting);

  // A preset has one value of such a convention for all nodes, so repeating it first changes none.
  const nir::Preset &preset = *candidate.recipe->preset;
  const nir::Wiring wiring = nir::flatten(graph, resolve(*candidate.recipe));
  for (const auto &[node, objection] : nir::findMisfits(graph, wiring, preset, settings))
    if (!nir::setsAny(graph, settings, node, objection.overruledBy)) {
      const nir::Option *option = nir::optionNamed(objection.overruledBy.front());
      settings.insert(settings.begin(), {"", option, option->spell(presets.at(&preset)[node])});
    }
  return settings;
}

mlir::OwningOpRef<mlir::ModuleOp> Space::build(llvm::ArrayRef<nir::Conventions> conventions,
                                               snn::ValueKind inputKind,
                                               mlir::MLIRContext &context) const {
  mlir::OwningOpRef<mlir::ModuleOp> module =
      nir::buildModel(graph, nir::flatten(graph, conventions), conventions, inputKind, context);
  if (outputFrom)
    takeOutputFrom(snn::modelIn(*module), *outputFrom, graph.path);
  return module;
}

std::vector<nir::Conventions> structureOf(const Space &space, const Recipe &recipe) {
  std::vector<nir::Conventions> structure;
  for (const auto [node, own] : llvm::zip_equal(space.graph.nodes, space.resolve(recipe))) {
    nir::Conventions &kept = structure.emplace_back(
        // No delay is too long at this step.
        nir::Conventions{.dt = std::numeric_limits<float>::max(),
                         .vGain = nir::Gain::One,
                         .iGain = nir::Gain::One,
                         .reset = snn::Reset::Subtract,
                         .ifGain = nir::IfGain::R});
    if (node.isLinear())
      kept.weightLayout = own.weightLayout;
    else if (node.type == nir::NodeType::Flatten)
      kept.flattenOrder = own.flattenOrder;
    else if (node.type == nir::NodeType::Graph)
      kept.subgraphInput = own.subgraphInput;
  }
  return structure;
}

std::vector<std::vector<size_t>> groupByStructure(const Space &space,
                                                  llvm::ArrayRef<Candidate> candidates) {
  std::vector<std::vector<size_t>> groups;
  std::map<std::vector<nir::Conventions>, size_t> groupOf;
  size_t group = 0;
  for (const auto [index, candidate] : llvm::enumerate(candidates)) {
    if (index == 0 || candidate.recipe != candidates[index - 1].recipe)
      group =
          groupOf.try_emplace(structureOf(space, *candidate.recipe), groups.size()).first->second;
    groups.resize(groupOf.size());
    groups[group].push_back(index);
  }
  return groups;
}

} // namespace snncc::identify
