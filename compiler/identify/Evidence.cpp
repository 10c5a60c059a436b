#include "compiler/identify/Evidence.h"

#include "compiler/reference/Ports.h"
#include "runtime/io/ArrayFile.h"
#include "runtime/io/Classes.h"
#include "runtime/io/ResultFile.h"
#include "runtime/io/Text.h"

#include <cmath>

namespace snncc::identify {
namespace {

using io::errorBetween;
using reference::Readout;

io::ValueKind kindInFiles(snn::ValueKind kind) {
  if (kind == snn::ValueKind::Spikes)
    return io::ValueKind::Spikes;
  return kind == snn::ValueKind::Counts ? io::ValueKind::Counts : io::ValueKind::Real;
}

/// Whether the array has the shape, or has it but for a batch axis of one.
bool fits(const io::Array &array, io::Shape shape, size_t batchAxis) {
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
    for (const io::rounding::Output &array : outputs)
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
      classTolerance->allowsClass(io::classOf(std::vector<float>(ours.begin(), ours.end())), theirs,
                                  outputs.front().bound);
  outcome.agrees = keepsClass && !outcome.first;
  outcome.isClose = outcome.agrees || (keepsClass && io::areSumsClose(ours, theirs));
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
    throw io::provesNothing(files.expectedPath, files.atol || files.rtol
                                                    ? "zero within the tolerance, or not finite"
                                                    : "zero, or not finite");
}

/// Reads the whole input, so that no bad value turns up in the middle of the search.
void Evidence::openInput(const EvidenceFiles &files, io::Port port) {
  const auto open = [&] {
    port.kind = kindInFiles(kind);
    for (io::Port &part : port.parts)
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
  } catch (const io::Error &) {
    if (files.inputKind)
      throw;
    kind = snn::ValueKind::Real;
    open();
    readAll();
  }
}

void Evidence::openExpected(const EvidenceFiles &files) {
  const bool isBatchFirst = files.format.layout == io::Layout::BatchFirst;
  const int64_t batch = input->totalSamples();
  std::optional<Readout> chosen = files.readout;
  for (const io::Array &array : io::readArrays(files.expectedPath, output, "output")) {
    const io::Port &port = output.arrays()[expected.size()];
    const io::Shape ofSteps =
        io::shapeAfter(isBatchFirst ? io::Shape{batch, steps()} : io::Shape{steps(), batch}, port);
    const io::Shape ofReadout = io::shapeAfter({batch}, port);
    const bool fitsSteps = fits(array, ofSteps, isBatchFirst ? 0 : 1);
    const bool fitsReadout = fits(array, ofReadout, 0);
    chosen = readout = chosen.value_or(fitsSteps ? Readout::Steps : Readout::Sum);
    if (!(hasSteps() ? fitsSteps : fitsReadout))
      throw array.origin().error(
          io::concat("the expected output has shape ", array.shape(), ", but the model gives ",
                     ofSteps, " at every step and ", ofReadout, " as a readout"),
          fitsSteps || fitsReadout
              ? "--readout, or another array, asks for the other of the two"
              : "it must belong to this input, and have batch and time in the input's order");
    tolerances.push_back(
        io::Tolerance::of(port.kind, files.rtol, files.atol,
                          readout == Readout::Mean ? std::optional(steps()) : std::nullopt));
    const int64_t stepRank = std::ssize(port.shape);
    expected.push_back(hasSteps() ? io::Sequences(array, stepRank, files.format.layout)
                                  : io::Sequences::ofSingleSteps(array, stepRank));
  }
}

Evidence::Survey Evidence::survey(int64_t sample) {
  Survey found;
  for (const auto [array, tolerance] : llvm::enumerate(tolerances)) {
    const std::vector<double> values = readExpected(array, sample, expected[array].steps());
    const int64_t width = expected[array].channels();
    io::Magnitudes magnitudes;
    for (size_t first = 0; first < values.size(); first += width)
      magnitudes.add(std::span(values).subspan(first, width));
    const io::Bound bound = found.bounds.emplace_back(tolerance.boundFor(magnitudes));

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
         model.getOutputType().getFrameType().getSize() == io::elementCount(output.shape);
}

Sample Evidence::load(int64_t sample, int64_t stepCount) {
  const std::scoped_lock lock(reading);
  const int64_t rows = hasSteps() ? stepCount : 1;
  const int64_t channels = io::elementCount(output.shape);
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
        {{offset, width}, port.kind == io::ValueKind::Real, surveys[sample].bounds[array]});
  }
  return loaded;
}

} // namespace snncc::identify
