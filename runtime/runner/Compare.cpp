// `compare`: checks the output, at every step or as a readout, against a file.
#include "runtime/io/Npz.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Comparison.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/Json.h"

#include <limits>

namespace snncc::runner {
namespace {

using io::concat;

constexpr double kDefaultTolerance = 1e-4;

/// Whether the array has the shape, or has it but for a batch axis of one.
bool fits(const io::Array &array, io::Shape shape, size_t batchAxis) {
  if (array.shape() == shape)
    return true;
  if (shape[batchAxis] != 1)
    return false;
  shape.erase(shape.begin() + batchAxis);
  return array.shape() == shape;
}

/// Whether the array holds every step, and not a readout. Without --readout, its shape decides.
bool holdsSteps(const io::Array &array, const io::InputFile &input, const Options &options) {
  const io::Layout layout = options.format.layout;
  const io::Shape ofSteps = stepsShape(input, layout);
  const io::Shape ofReadout = readoutShape(input);
  const bool fitsSteps = fits(array, ofSteps, layout == io::Layout::BatchFirst ? 0 : 1);
  const bool fitsReadout = fits(array, ofReadout, 0);
  if (fitsSteps && options.readout.value_or(Readout::Steps) == Readout::Steps)
    return true;
  if (fitsReadout && options.readout != Readout::Steps)
    return false;
  throw array.origin().error(
      concat("the expected output has shape ", array.shape(), ", but the model gives ", ofSteps,
             " at every step and ", ofReadout, " as a readout"),
      fitsSteps || fitsReadout
          ? "--readout asks for the other of the two"
          : "it must belong to this input, and have batch and time in the input's order");
}

Tolerance chooseTolerance(const Options &options, int64_t steps) {
  if (outputPort().kind == io::ValueKind::Real) {
    const double relative = options.rtol.value_or(kDefaultTolerance);
    return {.absolute = options.atol.value_or(relative), .relative = relative};
  }
  // Spikes must be equal. Their mean may be rounded another way, but not be off by a spike.
  if (options.readout == Readout::Mean)
    return {.absolute = 0.5 / static_cast<double>(steps),
            .relative = std::numeric_limits<float>::epsilon()};
  return {};
}

void printJson(const Verdict &verdict, bool hasSteps, const Model &model) {
  Json difference;
  if (const std::optional<Difference> &first = verdict.first)
    difference = Json::object({{"layer", "output"},
                               {"sample", first->sample},
                               {"step", hasSteps ? Json(first->step) : Json()},
                               {"index", first->index},
                               {"actual", first->actual},
                               {"expected", first->expected}});
  const Json json = Json::object({{"passed", verdict.passed()},
                                  {"device", model.device()},
                                  {"samples", verdict.samples},
                                  {"samples_matching", verdict.samplesMatching},
                                  {"classes_matching", verdict.classesMatching},
                                  {"max_abs_error", verdict.maxAbsError},
                                  {"first_difference", difference}});
  print(json.text(), "\n");
}

void printSummary(const Verdict &verdict, bool hasSteps) {
  print(verdict.passed() ? "the outputs agree" : "the outputs differ", "\n", "  samples matching  ",
        verdict.samplesMatching, " of ", verdict.samples, "\n", "  classes matching  ",
        verdict.classesMatching, " of ", verdict.samples, "\n", "  largest error     ",
        withDigits(verdict.maxAbsError, 3), "\n");
  if (const std::optional<Difference> &first = verdict.first)
    print("  first difference  sample ", first->sample,
          hasSteps ? concat(", step ", first->step) : "", ", index ", first->index, ": got ",
          first->actual, ", expected ", first->expected, "\n");
}

} // namespace

ExitCode compare(const Options &options) {
  Model model(options);
  io::InputFile input(*options.input, inputPort(), options.format);
  const io::Array expected = io::readArray(*options.expected);
  const bool hasSteps = holdsSteps(expected, input, options);

  const int64_t stepRank = std::ssize(outputPort().shape);
  Comparison comparison(hasSteps ? io::Sequences(expected, stepRank, options.format.layout)
                                 : io::Sequences::ofSingleSteps(expected, stepRank),
                        chooseTolerance(options, input.steps()));
  Observer observer;
  if (hasSteps)
    observer.onSteps = std::bind_front(&Comparison::addWindow, &comparison);
  observer.onReadouts = [&](io::Range samples, std::span<const float> readouts) {
    if (!hasSteps)
      comparison.addWindow(samples, {0, 1}, readouts);
    comparison.finishBatch(samples, readouts);
  };
  evaluate(model, input, options, observer);

  const Verdict &verdict = comparison.verdict();
  if (options.json)
    printJson(verdict, hasSteps, model);
  else
    printSummary(verdict, hasSteps);
  return verdict.passed() ? ExitCode::Done : ExitCode::Differs;
}

} // namespace snncc::runner
