#include "runtime/core/SelfTest.h"

#include "runtime/core/Error.h"
#include "runtime/core/FloatMode.h"
#include "runtime/core/SelfTestInput.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace snncc::core {
namespace {

using io::concat;

constexpr size_t kSteps = 10;

/// For a device that is not reproducible, as a share of an array's largest magnitude.
constexpr double kTolerance = 1e-3;

/// One of the arrays that a sample leaves behind. Widening to double loses no bit of a float.
struct Observation {
  std::string name;
  std::vector<double> values;
  /// Otherwise NaNs keep whatever bits the hardware gave them.
  bool hasCanonicalNans = false;
};

using Outcome = std::vector<Observation>;

/// Takes samples through their steps on one device, and shows what came of it.
class Trial {
public:
  Trial(const Program &program, const Device &device, size_t samples, size_t steps)
      : program(program), samples(samples), steps(steps),
        executor(device.makeExecutor({.samples = samples})),
        output(samples * steps * program.outputElements()) {}

  /// Runs the steps from `first` to `end` of `input`, which holds all the steps of all the samples.
  std::optional<Fault> advance(std::span<const uint8_t> input, size_t first, size_t end) {
    const size_t inputBytes = program.inputStepBytes(), outputBytes = program.outputStepBytes();
    return executor->advance(
        {.samples = samples,
         .steps = end - first,
         .resumedSamples = first > 0 ? samples : 0,
         .input = {&input[first * inputBytes], steps * inputBytes, inputBytes},
         .output = {reinterpret_cast<uint8_t *>(output.data()) + first * outputBytes,
                    steps * outputBytes, outputBytes}});
  }

  /// Upstream first, so that the first difference is near its cause.
  Outcome outcomeOf(size_t sample) {
    Outcome outcome;
    std::vector<float> state(program.description().state_count);
    executor->readState(sample, state);
    for (const abi::StatePart *part : *program.descriptor().state_parts()) {
      const auto own = std::span(state).subspan(part->first(), part->rows() * part->elements());
      outcome.push_back({part->description()->str(), {own.begin(), own.end()}});
    }
    const size_t width = program.outputElements();
    const auto own = std::span(output).subspan(sample * steps * width, steps * width);
    outcome.push_back({"the output", {own.begin(), own.end()}, true});
    const double *summary = executor->summary(sample);
    outcome.push_back({"the summed output", {summary, summary + width}});
    return outcome;
  }

private:
  const Program &program;
  size_t samples;
  size_t steps;
  std::unique_ptr<Executor> executor;
  std::vector<float> output;
};

/// Samples on which no neuron overflows, and what the trusted device makes of them.
struct Exam {
  size_t steps;
  std::vector<uint8_t> input;
  std::vector<Outcome> expected;
};

/// Damps each sample until nothing overflows, and leaves it out if not even silence will do.
Exam setExam(const Program &program, const Device &trusted, size_t steps) {
  Exam exam{.steps = steps};
  Trial trial(program, trusted, 1, steps);
  for (size_t sample = 0; sample < kSelfTestSamples; ++sample)
    for (int damping = 0; damping <= kSilence; ++damping) {
      const auto input = selfTestInput(*program.description().input, sample, steps, damping);
      if (trial.advance(input, 0, steps))
        continue;
      exam.input.insert(exam.input.end(), input.begin(), input.end());
      exam.expected.push_back(trial.outcomeOf(0));
      break;
    }
  return exam;
}

double allowedError(const Observation &expected) {
  double largest = 1;
  for (const double value : expected.values)
    if (std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  return kTolerance * largest;
}

std::optional<std::string> findDifference(const Outcome &actual, const Outcome &expected,
                                          bool needsSameBits) {
  for (size_t array = 0; array < expected.size(); ++array) {
    const double allowed = allowedError(expected[array]);
    const bool nansAgree = !needsSameBits || !expected[array].hasCanonicalNans;
    for (size_t i = 0; i < expected[array].values.size(); ++i) {
      const double got = actual[array].values[i], wanted = expected[array].values[i];
      const bool agrees = std::bit_cast<uint64_t>(got) == std::bit_cast<uint64_t>(wanted) ||
                          (nansAgree && std::isnan(got) && std::isnan(wanted)) ||
                          (!needsSameBits && std::abs(got - wanted) <= allowed);
      if (!agrees)
        return concat("element ", i, " of ", expected[array].name, " is ", got, ", not ", wanted);
    }
  }
  return std::nullopt;
}

Error failure(const Device &tested, std::string_view finding) {
  const bool isCpu = std::string_view(tested.name()) == "cpu";
  return {SNNCC_ERROR_DEVICE, tested.name(), concat("the self-test failed: ", finding),
          concat("its results would be wrong; use ", isCpu ? "another --isa" : "--device cpu",
                 ", and report this to snncc with the output of the doctor command")};
}

void examine(const Program &program, const Device &tested, const Exam &exam) {
  const size_t samples = exam.expected.size();
  Trial trial(program, tested, samples, exam.steps);
  const size_t cut = (2 * exam.steps + 2) / 3;
  if (trial.advance(exam.input, 0, cut) ||
      (cut < exam.steps && trial.advance(exam.input, cut, exam.steps)))
    throw failure(tested, "a neuron overflowed that should not have");

  std::vector<std::string> differences;
  for (size_t sample = 0; sample < samples; ++sample)
    if (const auto difference =
            findDifference(trial.outcomeOf(sample), exam.expected[sample], tested.isReproducible()))
      differences.push_back(concat("in sample ", sample, ", ", *difference));
  // Other rounding can flip a spike, and that sample then goes its own way.
  const size_t excused = tested.isReproducible() ? 0 : samples / 4;
  if (differences.size() > excused)
    throw failure(tested, concat(differences.size(), " of ", samples, " samples are wrong; ",
                                 differences.front()));
}

} // namespace

void selfTest(const Program &program, const Device &tested, const Device &trusted) {
  const StandardFloatMode floatMode;
  // Neurons that overflow whatever their input may take some steps to do so.
  for (size_t steps = kSteps; steps > 0; steps /= 2)
    if (const Exam exam = setExam(program, trusted, steps); !exam.expected.empty())
      return examine(program, tested, exam);

  // They overflow at once, and all that is left to compare is that they do.
  const auto silence = selfTestInput(*program.description().input, 0, 1, kSilence);
  if (!Trial(program, tested, 1, 1).advance(silence, 0, 1))
    throw failure(tested, "a neuron did not overflow that should have");
}

} // namespace snncc::core
