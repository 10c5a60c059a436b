#include "runtime/core/SelfTest.h"

#include "runtime/core/Error.h"
#include "runtime/core/FloatMode.h"
#include "runtime/core/SelfTestInput.h"
#include "runtime/core/SelfTestOutcome.h"
#include "runtime/core/SelfTestPlan.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <numeric>

namespace snncc::core {
namespace {

using io::concat;

/// A device that is not reproducible is held this close to the CPU, ...
constexpr double kTolerance = 1e-3;
/// ... on so many samples, for so few steps at a time that other rounding seldom flips a spike.
constexpr size_t kRoundedSamples = 9;
constexpr size_t kRoundedSteps = 4;

/// Takes some samples through legs on one device, and shows what came of each.
class Runner {
public:
  /// A call of the executor takes up to `mostSteps` steps.
  Runner(const Program &program, const Device &device, abi::Reduction reduction, size_t samples,
         size_t mostSteps = SIZE_MAX)
      : program(program), mostSteps(mostSteps),
        executor(device.makeExecutor({.samples = samples, .reduction = reduction})) {}

  std::optional<Fault> run(const Leg &leg, std::span<Stimulus> stimuli, size_t resumedSamples) {
    std::vector<uint8_t> input;
    for (size_t sample = 0; sample < stimuli.size(); ++sample) {
      if (leg.start == Start::Jolted)
        jolt(sample, stimuli[sample]);
      stimuli[sample].addInput(*program.description().input, leg.steps, input);
    }
    recordedSteps = leg.records ? leg.steps : 0;
    output.assign(stimuli.size() * recordedSteps * program.outputElements(), 0);
    probes.assign(stimuli.size() * recordedSteps * program.description().probe_elements, 0);

    for (size_t first = 0, steps = 0; first < leg.steps; first += steps) {
      steps = std::min(mostSteps, leg.steps - first);
      const auto rest = [&](auto &values, size_t stepBytes) -> Strided<uint8_t> {
        if (values.empty())
          return {};
        return {reinterpret_cast<uint8_t *>(values.data()) + first * stepBytes,
                leg.steps * stepBytes, stepBytes};
      };
      const auto [data, sampleStride, stepStride] = rest(input, program.inputStepBytes());
      if (const auto fault =
              executor->advance({.samples = stimuli.size(),
                                 .steps = steps,
                                 .resumedSamples = first > 0 ? stimuli.size() : resumedSamples,
                                 .input = {data, sampleStride, stepStride},
                                 .output = rest(output, program.outputStepBytes()),
                                 .probes = rest(probes, program.probeStepBytes())}))
        return fault;
    }
    return std::nullopt;
  }

  Outcome outcomeOf(size_t sample) {
    const auto own = [&](const std::vector<float> &values, size_t width) {
      const auto part = std::span(values).subspan(sample * recordedSteps * width);
      return std::vector(part.begin(), part.begin() + recordedSteps * width);
    };
    Outcome outcome{.state = std::vector<float>(program.description().state_count),
                    .probes = own(probes, program.description().probe_elements),
                    .output = own(output, program.outputElements())};
    executor->readState(sample, outcome.state);
    // Only the output's NaNs are promised to have the same bits everywhere.
    for (float &value : outcome.state)
      value = withCanonicalNan(value);
    for (const double value : std::span(executor->summary(sample), program.outputElements()))
      outcome.summary.push_back(withCanonicalNan(value));
    return outcome;
  }

private:
  void jolt(size_t sample, Stimulus &stimulus) {
    Outcome last = outcomeOf(sample);
    stimulus.jolt(program.descriptor(), last.state);
    executor->writeState(sample, last.state, last.summary);
  }

  const Program &program;
  size_t mostSteps;
  std::unique_ptr<Executor> executor;
  /// Of the last leg.
  size_t recordedSteps = 0;
  std::vector<float> output;
  std::vector<float> probes;
};

/// A stimulus under which no neuron overflows, and the right outcome of each leg.
struct Answer {
  Stimulus stimulus;
  std::vector<Outcome> outcomes;
};

/// Damps the sample until nothing overflows. Gives nothing if not even silence will do.
std::optional<Answer> findAnswer(Runner &alone, const Trial &trial, size_t sample) {
  for (int damping = 0; damping <= kSilence; ++damping) {
    Answer answer{.stimulus = {sample, damping}};
    Stimulus stimulus = answer.stimulus;
    for (const Leg &leg : trial.legs) {
      if (alone.run(leg, {&stimulus, 1}, sample < leg.resumedOf(trial.samples)))
        break;
      answer.outcomes.push_back(alone.outcomeOf(0));
    }
    if (answer.outcomes.size() == trial.legs.size())
      return answer;
  }
  return std::nullopt;
}

/// Neurons that overflow whatever their input may take some steps to do so, and the trial is cut
/// short of that. If they do so at once, it is left without legs.
std::vector<Answer> findAnswers(Runner alone, Trial &trial) {
  std::vector<Answer> answers;
  while (answers.size() < trial.samples) {
    if (std::optional<Answer> answer = findAnswer(alone, trial, answers.size())) {
      answers.push_back(std::move(*answer));
      continue;
    }
    answers.clear();
    if (!trial.shorten())
      trial.legs.pop_back();
  }
  return answers;
}

class SelfTest {
public:
  SelfTest(const Program &program, const Device &tested, const Device &trusted)
      : program(program), tested(tested), trusted(trusted) {}

  void run() const {
    for (const Trial &trial : planSelfTest(program, tested.tiling())) {
      if (tested.isReproducible())
        examine(trial, trusted, SIZE_MAX, 0);
      else
        examineRounded(trial);
    }
    if (!program.descriptor().layers()->empty())
      examineOverflow();
  }

private:
  /// A flipped spike sends a sample its own way, so the CPU can judge only most samples, and only
  /// for a few steps. But the device rounds alike in every tile. So it must give the very bits that
  /// it gives to each sample alone and a step at a time, which takes only the first tile.
  void examineRounded(const Trial &trial) const {
    Trial brief = trial;
    brief.samples = kRoundedSamples;
    while (brief.shorten(kRoundedSteps))
      continue;
    examine(brief, trusted, SIZE_MAX, kTolerance);
    examine(trial, tested, 1, 0);
  }

  /// `judge` takes each sample alone, and up to `judgeSteps` steps at once.
  void examine(Trial trial, const Device &judge, size_t judgeSteps, double tolerance) const {
    const std::vector<Answer> answers =
        findAnswers({program, judge, trial.reduction, 1, judgeSteps}, trial);
    std::vector<Stimulus> stimuli;
    stimuli.reserve(answers.size());
    for (const Answer &answer : answers)
      stimuli.push_back(answer.stimulus);

    Runner together(program, tested, trial.reduction, trial.samples);
    for (size_t index = 0; index < trial.legs.size(); ++index) {
      const Leg &leg = trial.legs[index];
      if (together.run(leg, stimuli, leg.resumedOf(trial.samples)))
        throw failure("a neuron overflowed that should not have");
      std::vector<std::string> differences;
      for (size_t sample = 0; sample < trial.samples; ++sample)
        if (const auto difference = findDifference(program, together.outcomeOf(sample),
                                                   answers[sample].outcomes[index], tolerance))
          differences.push_back(concat("in sample ", sample, ", ", *difference));
      if (const size_t excused = tolerance > 0 ? trial.samples / 4 : 0;
          differences.size() > excused)
        throw failure(concat(differences.size(), " of ", trial.samples, " samples are wrong after ",
                             io::counted(leg.steps, "step"), " at once; ", differences.front()));
    }
  }

  /// An overflow that went unreported would leave a wrong count. So after a tile of samples that
  /// are jolted almost to an overflow, there is one that is jolted just past it.
  void examineOverflow() const {
    int harmless = -kLargestJolt, harmful = kLargestJolt;
    while (harmful - harmless > 1) {
      const int middle = std::midpoint(harmless, harmful);
      (firstToOverflow(trusted, {Stimulus::joltsAlone(middle)}) == 0 ? harmful : harmless) = middle;
    }
    std::vector stimuli(tested.tiling().tileSamples, Stimulus::joltsAlone(harmless));
    stimuli.push_back(Stimulus::joltsAlone(harmful));
    const size_t actual = firstToOverflow(tested, stimuli);
    const size_t expected = firstToOverflow(trusted, stimuli);
    if (actual != expected)
      throw failure(actual < expected ? "a neuron overflowed that should not have"
                                      : "a neuron did not overflow that should have");
  }

  /// Gives the number of samples if none does.
  size_t firstToOverflow(const Device &device, std::vector<Stimulus> stimuli) const {
    Runner runner(program, device, abi::Reduction::Sum, stimuli.size());
    for (const Leg &leg : {Leg{1, Start::Afresh, false}, Leg{2, Start::Jolted, false}})
      if (const auto fault = runner.run(leg, stimuli, leg.resumedOf(stimuli.size())))
        return fault->sample;
    return stimuli.size();
  }

  Error failure(std::string_view finding) const {
    const bool isCpu = std::string_view(tested.name()) == "cpu";
    return {SNNCC_ERROR_DEVICE, tested.name(), concat("the self-test failed: ", finding),
            concat("its results would be wrong; use ", isCpu ? "another --isa" : "--device cpu",
                   ", and report this to snncc with the output of the doctor command")};
  }

  const Program &program;
  const Device &tested;
  const Device &trusted;
};

} // namespace

void selfTest(const Program &program, const Device &tested, const Device &trusted) {
  const StandardFloatMode floatMode;
  SelfTest(program, tested, trusted).run();
}

} // namespace snncc::core
