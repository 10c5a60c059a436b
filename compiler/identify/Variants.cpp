#include "compiler/identify/Variants.h"

#include "compiler/import/nir/graph/Dimensions.h"

namespace snncc::identify {
namespace {

template <typename T> const T *intern(std::set<T> &all, T value) {
  return &*all.insert(std::move(value)).first;
}

/// Exporters repeat one time constant for a whole image, but it need be discretised only once.
nir::Node withoutRepetition(nir::Node node) {
  for (auto &[name, field] : node.fields)
    if (llvm::all_equal(field.values))
      field = {.values = {field.values.front()}};
  return node;
}

} // namespace

Variants::Variants(const nir::Graph &graph, const Circuit &circuit)
    : graph(graph), circuit(circuit), numbersOf(circuit.parts.size()),
      rowOf(circuit.stages.size()) {
  for (const auto [index, part] : llvm::enumerate(circuit.parts))
    if (part.kind == Part::Kind::Neuron || part.kind == Part::Kind::Delay)
      nodes.emplace(index, nir::broadcastFields(withoutRepetition(graph.nodes[part.node]),
                                                circuit.shapes[part.node].gives));
}

const Plan &Variants::planFor(llvm::ArrayRef<nir::Conventions> conventions) {
  Plan plan;
  for (auto [stage, rows] : llvm::zip_equal(circuit.stages, rowOf)) {
    llvm::SmallVector<nir::Conventions, 1> own;
    for (const size_t part : stage.tunables)
      own.emplace_back(conventions[circuit.parts[part].node]).dt.reset();
    const Row *&known = rows[own];
    if (!known) {
      Row row{};
      for (auto [variant, dt] : llvm::zip_equal(row, kTimeSteps))
        variant = variantFor(stage, own, dt);
      known = intern(allRows, row);
    }
    plan.push_back(known);
  }
  return *intern(allPlans, std::move(plan));
}

const Variant *Variants::variantFor(const Stage &stage,
                                    llvm::ArrayRef<nir::Conventions> conventions, double dt) {
  Variant variant;
  for (const auto [part, own] : llvm::zip_equal(stage.tunables, conventions)) {
    const std::optional<Tuning> tuning = tuningFor(part, own, dt);
    if (!tuning)
      return nullptr;
    variant.push_back(*tuning);
  }
  return intern(allVariants, std::move(variant));
}

std::optional<Tuning> Variants::tuningFor(size_t part, const nir::Conventions &conventions,
                                          double dt) {
  if (circuit.parts[part].kind == Part::Kind::OutputDelay)
    return Tuning{.delays = intern(allValues, {conventions.outputDelay ? 1.0F : 0.0F})};

  const nir::Conventions numeric{.dt = dt,
                                 .decay = conventions.decay,
                                 .vGain = conventions.vGain,
                                 .iGain = conventions.iGain,
                                 .reset = conventions.reset,
                                 .ifGain = conventions.ifGain,
                                 .vStart = conventions.vStart};
  const auto [known, isNew] = numbersOf[part].try_emplace(numeric);
  try {
    if (isNew)
      known->second = discretise(part, numeric);
  } catch (const Error &) {
    return std::nullopt; // The importer refuses these conventions, so they are no match.
  }

  std::optional<Tuning> tuning = known->second;
  if (tuning && nodes.at(part).isSpiking()) {
    tuning->fire = conventions.fire;
    tuning->reset = conventions.reset;
    tuning->timing = conventions.effectiveTiming();
    tuning->vMin = conventions.vMin;
  }
  return tuning;
}

Tuning Variants::discretise(size_t part, const nir::Conventions &conventions) {
  const nir::Node &node = nodes.at(part);
  if (!node.isNeuron()) {
    const auto channels = static_cast<int64_t>(circuit.parts[part].size);
    return {.delays = intern(allValues, nir::discretiseDelay(graph, node, conventions, channels))};
  }
  Tuning::Terms terms;
  for (auto &[coefficient, values] : nir::discretiseNeuron(graph, node, conventions))
    terms[coefficient] = intern(allValues, std::move(values));
  return {.terms = intern(allTerms, std::move(terms))};
}

} // namespace snncc::identify
