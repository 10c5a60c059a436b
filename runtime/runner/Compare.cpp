// `compare`: checks the output, at every step or as a readout, against a file.
#include "runtime/io/ResultFile.h"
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
bool holdsSteps(const io::Array &array, const io::Port &port, const io::InputFile &input,
                const Options &options) {
  const io::Layout layout = options.format.layout;
  const io::Shape ofSteps = io::shapeAfter(batchAndTime(input, layout), port);
  const io::Shape ofReadout = io::shapeAfter({input.samples()}, port);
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

Tolerance chooseTolerance(io::ValueKind kind, const Options &options, int64_t steps) {
  if (kind == io::ValueKind::Real) {
    const double relative = options.rtol.value_or(kDefaultTolerance);
    return {.absolute = options.atol.value_or(relative), .relative = relative};
  }
  // Spikes must be equal. Their mean may be rounded another way, but not be off by a spike.
  if (options.readout == Readout::Mean)
    return {.absolute = 0.5 / static_cast<double>(steps),
            .relative = std::numeric_limits<float>::epsilon()};
  return {};
}

struct ExpectedFile {
  bool hasSteps;
  std::vector<Expectation> outputs;
};

ExpectedFile readExpected(const io::InputFile &input, const Options &options) {
  const io::Port whole = outputPort();
  const std::span<const io::Port> ports = whole.arrays();
  const std::vector<io::Array> arrays = io::readArrays(*options.expected, whole, "output");
  const bool hasSteps = holdsSteps(arrays.front(), ports.front(), input, options);
  std::vector<Expectation> outputs;
  for (const io::Array &array : arrays) {
    const io::Port &port = ports[outputs.size()];
    if (holdsSteps(array, port, input, options) != hasSteps)
      throw array.origin().error(concat("it holds ", hasSteps ? "a readout" : "every step",
                                        ", unlike ", io::quote(ports.front().name)),
                                 "give every step of all outputs, or a readout of all");
    const int64_t stepRank = std::ssize(port.shape);
    outputs.push_back({hasSteps ? io::Sequences(array, stepRank, options.format.layout)
                                : io::Sequences::ofSingleSteps(array, stepRank),
                       chooseTolerance(port.kind, options, input.steps())});
  }
  return {hasSteps, std::move(outputs)};
}

/// Null unless the outputs have names.
const char *outputOf(const Difference &difference) {
  const snncc_port &port = *description().output;
  return port.part_count > 0 ? port.parts[difference.output]->name : nullptr;
}

void printJson(const Verdict &verdict, bool hasSteps, const Model &model) {
  Json difference;
  if (const std::optional<Difference> &first = verdict.first)
    difference = Json::object({{"layer", outputOf(*first) ? outputOf(*first) : "output"},
                               {"sample", first->sample},
                               {"step", hasSteps ? Json(first->step) : Json()},
                               {"index", first->index},
                               {"actual", first->actual},
                               {"expected", first->expected}});
  const Json json =
      Json::object({{"passed", verdict.passed()},
                    {"device", model.device()},
                    {"samples", verdict.samples},
                    {"samples_matching", verdict.samplesMatching},
                    {"classes_matching", hasClasses() ? Json(verdict.classesMatching) : Json()},
                    {"max_abs_error", verdict.maxAbsError},
                    {"first_difference", difference}});
  print(json.text(), "\n");
}

void printSummary(const Verdict &verdict, bool hasSteps) {
  print(verdict.passed() ? "the outputs agree" : "the outputs differ", "\n", "  samples matching  ",
        verdict.samplesMatching, " of ", verdict.samples, "\n");
  if (hasClasses())
    print("  classes matching  ", verdict.classesMatching, " of ", verdict.samples, "\n");
  print("  largest error     ", withDigits(verdict.maxAbsError, 3), "\n");
  if (const std::optional<Difference> &first = verdict.first)
    print("  first difference  ", outputOf(*first) ? io::quote(outputOf(*first)) + ", " : "",
          "sample ", first->sample, hasSteps ? concat(", step ", first->step) : "", ", index ",
          first->index, ": got ", first->actual, ", expected ", first->expected, "\n");
}

} // namespace

ExitCode compare(const Options &options) {
  Model model(options);
  io::InputFile input(*options.input, inputPort(), options.format);
  ExpectedFile expected = readExpected(input, options);
  const bool hasSteps = expected.hasSteps;

  Comparison comparison(std::move(expected.outputs));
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
