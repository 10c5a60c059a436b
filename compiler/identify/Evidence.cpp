#include "compiler/identify/Evidence.h"

#include "compiler/reference/Ports.h"
#include "runtime/formats/npy/Npz.h"
#include "runtime/formats/npy/Writers.h"
#include "runtime/judge/Rules.h"
#include "runtime/support/Text.h"

#include <cmath>

namespace snncc::identify {
namespace {

using judge::errorBetween;
using reference::Readout;

formats::ValueKind kindInFiles(snn::ValueKind kind) {
  if (kind == snn::ValueKind::Spikes)
    return formats::ValueKind::Spikes;
  return kind == snn::ValueKind::Counts ? formats::ValueKind::Counts : formats::ValueKind::Real;
}

/// Whether the array has the shape, or has it but for a batch axis of one.
bool fits(const formats::Array &array, Shape shape, size_t batchAxis) {
  if (array.shape() == shape)
    return true;
  if (shape[batchAxis] != 1)
    return false;
  shape.erase(shape.begin() + batchAxis);
  return array.shape() == shape;
}

} // namespace

Outcome Sample::judge(std::span<const float> output) const {
  const int64_t channels = outputs.back().values.end();
  std::vector<float> reduced;
  if (readout != Readout::Steps) {
    reduced =
        reference::readOut(std::vector<double>(output.begin(), output.end()), channels, readout);
    output = reduced;
  }

  Outcome outcome;
  std::vector<double> ours(channels);
  std::vector<double> theirs(channels);
  double errors = 0;
  double magnitudes = 0;
  for (int64_t step = 0, at = 0; at < std::ssize(expected); ++step)
    for (const judge::rounding::Output &array : outputs)
      for (int64_t index = array.values.first; index < array.values.end(); ++index, ++at) {
        const double error = errorBetween(output[at], expected[at]);
        if (!outcome.first && error > 0 && error > array.bound.at(expected[at]))
          outcome.first = {step, index, output[at], expected[at]};
        errors += error;
        magnitudes += std::abs(output[at]) + std::abs(expected[at]);
        ours[index] += output[at];
        theirs[index] += expected[at];
      }
  const bool keepsClass =
      !classTolerance ||
      classTolerance->allowsClass(judge::classOf(std::vector<float>(ours.begin(), ours.end())),
                                  theirs, outputs.front().bound);
  outcome.agrees = keepsClass && !outcome.first;
  outcome.isClose = outcome.agrees || (keepsClass && judge::areSumsClose(ours, theirs));
  outcome.distance = errors == 0 ? 0 : std::isfinite(magnitudes) ? errors / magnitudes : 1;
  return outcome;
}

std::optional<snncc_readout> Sample::summary() const {
  switch (readout) {
  case Readout::Steps:
    return std::nullopt;
  case Readout::Sum:
    return SNNCC_READOUT_SUM;
  case Readout::Mean:
    return SNNCC_READOUT_MEAN;
  case Readout::Max:
    return SNNCC_READOUT_MAX;
  case Readout::Last:
    return SNNCC_READOUT_LAST;
  }
  llvm_unreachable("unknown readout");
}

Evidence::Evidence(const EvidenceFiles &files, snn::ModelOp model)
    : kind(files.inputKind.value_or(snn::ValueKind::Counts)),
      output(reference::outputPortOf(model)) {
  openInput(files, reference::inputPortOf(model));
  openExpected(files);
  for (int64_t sample = 0; sample < samples(); ++sample)
    surveys.push_back(survey(sample));
  if (llvm::none_of(surveys, [](const Survey &one) { return one.onset.has_value(); }))
    throw judge::provesNothing(files.expectedPath, files.atol || files.rtol
                                                       ? "zero within the tolerance, or not finite"
                                                       : "zero, or not finite");
}

/// Reads the whole input, so that no bad value turns up in the middle of the search.
void Evidence::openInput(const EvidenceFiles &files, formats::Port port) {
  const auto open = [&] {
    port.kind = kindInFiles(kind);
    for (formats::Port &part : port.parts)
      part.kind = port.kind;
    input.emplace(files.inputPath, port, files.format);
  };
  const auto readAll = [&] {
    for (int64_t sample = 0; sample < samples(); ++sample)
      input->read({sample, 1}, {0, steps()});
  };

  open();
  try {
    readAll();
  } catch (const Error &) {
    if (files.inputKind)
      throw;
    kind = snn::ValueKind::Real;
    open();
    readAll();
  }
}

void Evidence::openExpected(const EvidenceFiles &files) {
  const bool isBatchFirst = files.format.layout == formats::Layout::BatchFirst;
  const int64_t batch = input->totalSamples();
  std::optional<Readout> chosen = files.readout;
  for (const formats::Array &array : formats::readArrays(files.expectedPath, output, "output")) {
    const formats::Port &port = output.arrays()[expected.size()];
    const Shape ofSteps =
        formats::shapeAfter(isBatchFirst ? Shape{batch, steps()} : Shape{steps(), batch}, port);
    const Shape ofReadout = formats::shapeAfter({batch}, port);
    const bool fitsSteps = fits(array, ofSteps, isBatchFirst ? 0 : 1);
    const bool fitsReadout = fits(array, ofReadout, 0);
    chosen = readout = chosen.value_or(fitsSteps ? Readout::Steps : Readout::Sum);
    if (!(hasSteps() ? fitsSteps : fitsReadout))
      throw array.location().error(
          fmt::format("the expected output has shape {}, but the model gives {} at every step and "
                      "{} as a readout",
                      array.shape(), ofSteps, ofReadout),
          fitsSteps || fitsReadout
              ? "--readout, or another array, asks for the other of the two"
              : "it must belong to this input, and have batch and time in the input's order");
    tolerances.push_back(
        judge::Tolerance::of(port.kind, files.rtol, files.atol,
                             readout == Readout::Mean ? std::optional(steps()) : std::nullopt));
    const int64_t stepRank = std::ssize(port.shape);
    expected.push_back(hasSteps() ? formats::Sequences(array, stepRank, files.format.layout)
                                  : formats::Sequences::ofSingleSteps(array, stepRank));
  }
}

Evidence::Survey Evidence::survey(int64_t sample) {
  Survey found;
  for (const auto [array, tolerance] : llvm::enumerate(tolerances)) {
    const std::vector<double> values = readExpected(array, sample, expected[array].steps());
    const int64_t width = expected[array].channels();
    judge::Magnitudes magnitudes;
    for (size_t first = 0; first < values.size(); first += width)
      magnitudes.add(std::span(values).subspan(first, width));
    const judge::Bound bound = found.bounds.emplace_back(tolerance.boundFor(magnitudes));

    const auto loud = llvm::find_if(
        values, [&](double x) { return std::isfinite(x) && std::abs(x) > bound.at(x); });
    if (loud != values.end())
      found.onset = std::min(found.onset.value_or(INT64_MAX), (loud - values.begin()) / width);
  }
  return found;
}

std::vector<double> Evidence::readExpected(size_t array, int64_t sample, int64_t rows) {
  std::vector<double> values(rows * expected[array].channels());
  expected[array].read({firstSample() + sample, 1}, {0, rows}, values.data());
  return values;
}

bool Evidence::suits(snn::ModelOp model) const {
  return model.getInput().getType().getFrameType().getSize() == input->channels() &&
         model.getOutputType().getFrameType().getSize() == elementCount(output.shape);
}

Sample Evidence::load(int64_t sample, int64_t stepCount) {
  const std::scoped_lock lock(reading);
  const int64_t rows = hasSteps() ? stepCount : 1;
  const int64_t channels = elementCount(output.shape);
  Sample loaded{.steps = stepCount,
                .readout = readout,
                .input = reference::readSample(*input, kindInFiles(kind), sample, stepCount),
                .expected = std::vector<double>(rows * channels)};
  if (stepCount == steps() && expected.size() == 1 && channels > 1)
    loaded.classTolerance = tolerances.front();
  for (const auto [array, port] : llvm::enumerate(output.arrays())) {
    const std::vector<double> values = readExpected(array, sample, rows);
    const int64_t width = expected[array].channels();
    const int64_t offset = array == 0 ? 0 : loaded.outputs.back().values.end();
    for (int64_t row = 0; row < rows; ++row)
      std::copy_n(&values[row * width], width, &loaded.expected[row * channels + offset]);
    loaded.outputs.push_back(
        {{offset, width}, port.kind == formats::ValueKind::Real, surveys[sample].bounds[array]});
  }
  return loaded;
}

} // namespace snncc::identify
