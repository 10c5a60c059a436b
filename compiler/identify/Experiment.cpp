#include "compiler/identify/Experiment.h"

#include "runtime/judge/rounding/Specimen.h"

namespace snncc::identify {
namespace {

/// Where the simulator keeps whole sequences, this keeps only the state: the neurons' variables,
/// and those earlier frames that a lagging edge or a delay will read.
class SteppedCircuit final : public judge::rounding::Specimen {
public:
  SteppedCircuit(const Circuit &circuit, const Entrant &entrant, Sample given)
      : circuit(circuit), sample(std::move(given)) {
    steps = sample.steps;
    readout = sample.summary();
    outputs = sample.outputs;
    for (const Part &part : circuit.parts)
      units.push_back({.node = part.make ? part.make() : nullptr,
                       .population = Population(part.size, part.shown),
                       .frame = nir::Values(part.size)});
    for (const auto [position, stage] : llvm::enumerate(circuit.stages))
      if (!stage.tunables.empty())
        for (const auto [index, tuning] :
             llvm::zip_equal(stage.tunables, *entrant.variantAt(position)))
          units[index].tuning = tuning;
    layOutState();
  }

  bool advance(int64_t step, double gain, std::span<float> state, std::span<float> frame) override {
    if (step == 0)
      std::ranges::fill(state, 0);
    for (const Stage &stage : circuit.stages)
      for (const size_t index : stage.parts)
        if (!stepPart(index, step, gain, state))
          return false;
    for (const Unit &unit : units)
      if (const std::span<float> past = valuesIn(state, unit.history); !past.empty()) {
        std::shift_right(past.begin(), past.end(), std::ssize(unit.frame));
        llvm::copy(unit.frame, past.begin());
      }
    llvm::copy(units[circuit.output].frame, frame.begin());
    return true;
  }

  std::span<const double> expectedAt(int64_t step) override {
    return std::span(sample.expected).subspan(step * frameSize(), frameSize());
  }

private:
  /// A part of the circuit as it runs.
  struct Unit {
    reference::NodePtr<float> node;
    Population population;
    nir::Values frame;
    Tuning tuning;
    /// These ranges lie within the state. The history is newest first.
    llvm::SmallVector<Range, 3> variables;
    Range history;
  };

  static std::span<float> valuesIn(std::span<float> state, Range range) {
    return state.subspan(range.first, range.count);
  }

  void layOutState() {
    const auto add = [&](size_t count, bool isReal, bool isVoltage) {
      parts.push_back({"", {stateSize(), static_cast<int64_t>(count)}, isReal, isVoltage});
      return parts.back().values;
    };
    std::vector<size_t> depths(units.size());
    for (const auto [part, unit] : llvm::zip_equal(circuit.parts, units)) {
      const auto delay =
          static_cast<size_t>(unit.tuning.delays ? *llvm::max_element(*unit.tuning.delays) : 0);
      for (const Part::Source source : part.sources)
        depths[source.part] = std::max(depths[source.part], delay + source.lags);
    }
    for (auto [part, unit, depth] : llvm::zip_equal(circuit.parts, units, depths)) {
      if (part.kind == Part::Kind::Neuron)
        for (const auto [variable, values] : llvm::enumerate(unit.population.variables()))
          unit.variables.push_back(add(part.size, /*isReal=*/true, /*isVoltage=*/variable == 0));
      // Spikes can be marked as real here, since the experiments never perturb whole numbers.
      if (depth > 0)
        unit.history = add(depth * part.size, /*isReal=*/true, /*isVoltage=*/false);
    }
  }

  bool stepPart(size_t index, int64_t step, double gain, std::span<float> state) {
    const Part &part = circuit.parts[index];
    Unit &unit = units[index];
    const auto frameOf = [&](Part::Source source, size_t stepsAgo = 0) -> llvm::ArrayRef<float> {
      const Unit &from = units[source.part];
      const size_t age = stepsAgo + source.lags;
      if (age == 0)
        return from.frame;
      return {&state[from.history.first + (age - 1) * from.frame.size()], from.frame.size()};
    };

    if (part.kind == Part::Kind::Neuron)
      return stepNeurons(unit, step, frameOf(part.sources.front()), state);
    if (part.kind == Part::Kind::Input) {
      std::copy_n(&sample.input[step * part.size], part.size, unit.frame.begin());
    } else if (part.kind == Part::Kind::Fixed) {
      unit.node->step(llvm::map_to_vector(part.sources, frameOf), unit.frame);
      if (part.isProduct)
        for (float &value : unit.frame)
          value = static_cast<float>(value * (1 + gain));
    } else {
      const nir::Values &late = *unit.tuning.delays;
      for (size_t n = 0; n < part.size; ++n)
        unit.frame[n] =
            frameOf(part.sources.front(), static_cast<size_t>(late[n % late.size()]))[n];
    }
    return true;
  }

  static bool stepNeurons(Unit &unit, int64_t step, llvm::ArrayRef<float> input,
                          std::span<float> state) {
    const auto variables = unit.population.variables();
    if (step == 0)
      unit.population.start(unit.tuning);
    else
      for (const auto [values, range] : llvm::zip_equal(variables, unit.variables))
        llvm::copy(valuesIn(state, range), values->begin());
    const bool fits = unit.population.step(input.data(), unit.frame.data());
    for (const auto [values, range] : llvm::zip_equal(variables, unit.variables))
      llvm::copy(*values, valuesIn(state, range).begin());
    return fits;
  }

  const Circuit &circuit;
  Sample sample;
  std::vector<Unit> units;
};

} // namespace

Experiment::Experiment(const Space &space, const Candidate &candidate, Evidence &evidence,
                       mlir::MLIRContext &context)
    : evidence(evidence),
      circuit(space, structureOf(space, *candidate.recipe), evidence.inputKind(), context),
      variants(space.graph, circuit),
      entrant{&variants.planFor(space.resolve(*candidate.recipe)), candidate.timeStep} {}

bool Experiment::isRounding(int64_t sample) const {
  SteppedCircuit specimen(circuit, entrant, evidence.load(sample, evidence.steps()));
  return judge::rounding::explain(specimen).has_value();
}

} // namespace snncc::identify
