#include "runtime/runner/compare/Expected.h"

#include "runtime/io/Npy.h"
#include "runtime/io/Npz.h"
#include "runtime/io/ResultFile.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Files.h"

#include <algorithm>

namespace snncc::runner {
namespace {

using io::concat;

struct LayerArray {
  Layer layer;
  io::Array array;
};

std::string listNames(const std::vector<Layer> &layers) {
  constexpr size_t kMostNames = 30;
  std::string names;
  for (const Layer &layer : std::span(layers).first(std::min(layers.size(), kMostNames)))
    io::appendItem(names, io::quote(layer.name()));
  return layers.size() > kMostNames ? names + " and others that info lists" : names;
}

io::Error unknownArray(const std::string &path, const std::string &name,
                       std::string_view detail = {}) {
  const std::vector<Layer> probes = probedLayers();
  return {path, concat("the program has no probe and no output named ", io::quote(name), detail),
          concat("it has ", probes.empty() ? "no probes" : "the probes " + listNames(probes),
                 ", and gives ", listNames(outputLayers()),
                 "; to see a layer, compile it again with --probe LAYER or --probe all")};
}

bool endsInFrame(const io::Array &array, const Layer &layer) {
  const io::Shape &frame = layer.port.shape;
  return array.shape().size() >= frame.size() &&
         std::ranges::equal(std::span(array.shape()).last(frame.size()), frame);
}

std::vector<LayerArray> readArchive(const std::string &path, const io::Npz &archive) {
  const std::vector<std::string> names = archive.names();
  const std::vector<Layer> outputs = outputLayers();
  std::vector<Layer> layers = probedLayers();
  const auto isAmong = [](const std::vector<Layer> &known) {
    return [&known](const std::string &name) {
      return std::ranges::count(known, name, &Layer::name) > 0;
    };
  };

  // One array is the output under any name but a probe's.
  if (names.size() <= 1 && outputPort().parts.empty() &&
      std::ranges::none_of(names, isAmong(layers))) {
    const io::Array array = archive.only();
    const bool isNamedOtherwise = names.front() != outputs.front().name();
    // numpy.savez calls an array without a name "arr_0".
    if (isNamedOtherwise && names.front() != "arr_0" && !endsInFrame(array, outputs.front()))
      throw unknownArray(path, names.front(),
                         concat(", and its shape ", array.shape(), " does not end in the output's ",
                                outputs.front().port.shape));
    if (isNamedOtherwise && !layers.empty()) {
      printNote(concat("taking ", io::quote(names.front()), " for the output, as the probes are ",
                       listNames(layers)));
    }
    return {{outputs.front(), array}};
  }

  // A file of outputs must have them all. A file of layers may have any.
  const bool isOfOutputs =
      std::ranges::none_of(names, isAmong(layers)) ||
      (names.size() == outputs.size() && std::ranges::all_of(names, isAmong(outputs)));
  if (isOfOutputs)
    layers.clear();
  for (const Layer &output : outputs)
    if (!isAmong(layers)(output.name()))
      layers.push_back(output);
  if (const auto unknown = std::ranges::find_if_not(names, isAmong(layers)); unknown != names.end())
    throw unknownArray(path, *unknown);

  std::vector<LayerArray> arrays;
  for (const Layer &layer : layers)
    if (isOfOutputs || archive.contains(layer.name()))
      arrays.push_back({layer, archive.get(layer.name())});
  return arrays;
}

/// Upstream first, and never empty.
std::vector<LayerArray> readLayerArrays(const std::string &path) {
  const io::Bytes contents = io::mapFile(path);
  if (contents.text().starts_with(io::kZipMagic))
    return readArchive(path, io::Npz(path, contents));
  if (!outputPort().parts.empty())
    throw io::Error(path, "the model has named outputs, but this is not a .npz file",
                    "use numpy.savez, with an array for each output: " + listNames(outputLayers()));
  return {{outputLayers().front(), io::parseNpy(path, contents)}};
}

/// How an array is read.
struct Reading {
  bool hasSteps;
  io::Layout layout;
};

/// The array's values, if it has the input's samples and steps when it is read in that way.
std::optional<io::Sequences> fit(const LayerArray &given, Reading reading,
                                 const io::InputFile &input) {
  const int64_t frameRank = std::ssize(given.layer.port.shape);
  const int64_t batchAxes = given.array.rank() - frameRank - (reading.hasSteps ? 1 : 0);
  if (!endsInFrame(given.array, given.layer) || batchAxes < 0 || batchAxes > 1)
    return std::nullopt;
  io::Sequences values = reading.hasSteps ? io::Sequences(given.array, frameRank, reading.layout)
                                          : io::Sequences::ofSingleSteps(given.array, frameRank);
  if (!findSelection(input, values.samples()) ||
      (reading.hasSteps && values.steps() != input.steps()))
    return std::nullopt;
  return values;
}

io::Error wrongShape(const LayerArray &given, const io::InputFile &input, const Options &options) {
  const auto &[layer, array] = given;
  const io::Layout layout = options.format.layout;
  const io::Shape ofSteps = io::shapeAfter(layout == io::Layout::BatchFirst
                                               ? io::Shape{input.totalSamples(), input.steps()}
                                               : io::Shape{input.steps(), input.totalSamples()},
                                           layer.port);
  const bool fitsSteps = fit(given, {true, layout}, input).has_value();
  const char *usualNote = "it must belong to this input, and have batch and time in its order";
  if (layer.probe)
    return array.origin().error(
        fitsSteps ? "a probed layer has no readout"
                  : concat("it has shape ", array.shape(), ", but the layer gives ", ofSteps),
        fitsSteps ? "leave out --readout" : usualNote);

  const bool fitsReadout = fit(given, {false, layout}, input).has_value();
  const bool hasSampleForEachStep = array.shape() == io::shapeAfter({input.steps()}, layer.port);
  return array.origin().error(
      concat("the expected output has shape ", array.shape(), ", but the model gives ", ofSteps,
             " at every step and ", io::shapeAfter({input.totalSamples()}, layer.port),
             " as a readout"),
      fitsSteps || fitsReadout ? "--readout asks for the other of the two"
      : hasSampleForEachStep   ? "if time and batch are swapped in the input, see --layout"
                               : usualNote);
}

/// Without --readout, the array's shape decides.
Reading chooseReading(const LayerArray &given, const io::InputFile &input, const Options &options) {
  const io::Layout layout = options.format.layout;
  const bool maySteps = options.readout.value_or(Readout::Steps) == Readout::Steps;
  const bool mayReadout = options.readout != Readout::Steps && !given.layer.probe;
  for (const Reading reading : {Reading{true, layout}, {false, layout}, {true, opposite(layout)}})
    if ((reading.hasSteps ? maySteps : mayReadout) && fit(given, reading, input))
      return reading;
  throw wrongShape(given, input, options);
}

bool anyValue(Expected &expected, int64_t samples, bool (*holds)(double)) {
  std::vector<double> frame;
  for (int64_t sample = 0; sample < samples; ++sample)
    for (Expectation &layer : expected.layers)
      for (int64_t step = 0; step < layer.values.steps(); ++step) {
        layer.read(sample, {step, 1}, frame);
        if (std::ranges::any_of(frame, holds))
          return true;
      }
  return false;
}

} // namespace

void Expectation::read(int64_t sample, io::Range steps, std::vector<double> &out) {
  out.resize(steps.count * layer.channels);
  values.read({firstSample + sample, 1}, steps, out.data());
}

Totals Expectation::survey(int64_t sample) {
  io::Magnitudes magnitudes;
  std::vector<double> sums(layer.channels);
  std::vector<double> frame;
  for (int64_t step = 0; step < values.steps(); ++step) {
    read(sample, {step, 1}, frame);
    for (size_t index = 0; index < frame.size(); ++index)
      sums[index] += frame[index];
    magnitudes.add(frame);
  }
  return {tolerance.boundFor(magnitudes), std::move(sums)};
}

bool Expected::holdsOutput() const {
  size_t outputs = 0;
  for (const Expectation &expected : layers) {
    if (expected.layer.probe && expected.layer.isOutput())
      return true;
    outputs += expected.layer.isOutput();
  }
  return outputs == outputLayers().size();
}

io::Layout opposite(io::Layout layout) {
  return layout == io::Layout::BatchFirst ? io::Layout::TimeFirst : io::Layout::BatchFirst;
}

Expected readExpected(const io::InputFile &input, const Options &options) {
  const std::vector<LayerArray> arrays = readLayerArrays(*options.expected);
  const Reading reading = chooseReading(arrays.front(), input, options);
  const std::string firstName = io::quote(arrays.front().layer.name());
  const std::optional<int64_t> meanSteps =
      options.readout == Readout::Mean ? std::optional(input.steps()) : std::nullopt;
  Expected expected{.hasSteps = reading.hasSteps, .layout = reading.layout};
  for (const LayerArray &given : arrays) {
    std::optional<io::Sequences> values = fit(given, reading, input);
    if (!values) {
      const Reading own = chooseReading(given, input, options);
      if (own.hasSteps == reading.hasSteps)
        throw given.array.origin().error(concat("time and batch are swapped against ", firstName),
                                         "give all arrays batch and time in the input's order");
      throw given.array.origin().error(
          concat("it holds ", own.hasSteps ? "every step" : "a readout", ", unlike ", firstName),
          "give every step in all arrays, or a readout of all outputs");
    }
    const int64_t first = *findSelection(input, values->samples());
    expected.layers.push_back(
        {given.layer, std::move(*values), first,
         io::Tolerance::of(given.layer.port.kind, options.rtol, options.atol, meanSteps)});
  }
  if (!anyValue(expected, input.samples(), [](double value) { return value != 0; }))
    throw io::provesNothing(*options.expected, "zero");
  expected.hasNumbers = anyValue(expected, input.samples(),
                                 [](double value) { return value != 0 && std::isfinite(value); });
  return expected;
}

} // namespace snncc::runner
