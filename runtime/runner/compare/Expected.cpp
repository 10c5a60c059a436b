#include "runtime/runner/compare/Expected.h"

#include "runtime/formats/npy/Npy.h"
#include "runtime/formats/npy/Npz.h"
#include "runtime/formats/npy/Writers.h"
#include "runtime/runner/console/Console.h"
#include "runtime/runner/evaluate/Files.h"

#include <algorithm>

namespace snncc::runner {
namespace {

struct LayerArray {
  Layer layer;
  formats::Array array;
};

std::string listNames(const std::vector<Layer> &layers) {
  constexpr size_t kMostNames = 30;
  std::string names;
  for (const Layer &layer : std::span(layers).first(std::min(layers.size(), kMostNames)))
    appendItem(names, quote(layer.name()));
  return layers.size() > kMostNames ? names + " and others that info lists" : names;
}

Error unknownArray(const std::string &path, const std::string &name, std::string_view detail = {}) {
  const std::vector<Layer> probes = probedLayers();
  return {path,
          fmt::format("the program has no probe and no output named {}{}", quote(name), detail),
          fmt::format("it has {}, and gives {}; to see a layer, compile it again with --probe "
                      "LAYER or --probe all",
                      probes.empty() ? "no probes" : "the probes " + listNames(probes),
                      listNames(outputLayers()))};
}

bool endsInFrame(const formats::Array &array, const Layer &layer) {
  const Shape &frame = layer.port.shape;
  return array.shape().size() >= frame.size() &&
         std::ranges::equal(std::span(array.shape()).last(frame.size()), frame);
}

std::vector<LayerArray> readArchive(const std::string &path, const formats::Npz &archive) {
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
    const formats::Array array = archive.only();
    const bool isNamedOtherwise = names.front() != outputs.front().name();
    // numpy.savez calls an array without a name "arr_0".
    if (isNamedOtherwise && names.front() != "arr_0" && !endsInFrame(array, outputs.front()))
      throw unknownArray(path, names.front(),
                         fmt::format(", and its shape {} does not end in the output's {}",
                                     array.shape(), outputs.front().port.shape));
    if (isNamedOtherwise && !layers.empty()) {
      printNote(fmt::format("taking {} for the output, as the probes are {}", quote(names.front()),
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

/// Returns at least one layer, upstream first.
std::vector<LayerArray> readLayerArrays(const std::string &path) {
  const Bytes contents = mapFile(path);
  if (contents.text().starts_with(formats::kZipMagic))
    return readArchive(path, formats::Npz(path, contents));
  if (!outputPort().parts.empty())
    throw Error(path, "the model has named outputs, but this is not a .npz file",
                "use numpy.savez, with an array for each output: " + listNames(outputLayers()));
  return {{outputLayers().front(), formats::parseNpy(path, contents)}};
}

/// How an array is read.
struct Reading {
  bool hasSteps;
  Layout layout;
};

/// Returns the array's values, if reading it in that way gives the input's samples and steps.
std::optional<formats::Sequences> fit(const LayerArray &given, Reading reading,
                                      const InputFile &input) {
  const int64_t frameRank = std::ssize(given.layer.port.shape);
  const int64_t batchAxes = given.array.rank() - frameRank - (reading.hasSteps ? 1 : 0);
  if (!endsInFrame(given.array, given.layer) || batchAxes < 0 || batchAxes > 1)
    return std::nullopt;
  formats::Sequences values = reading.hasSteps
                                  ? formats::Sequences(given.array, frameRank, reading.layout)
                                  : formats::Sequences::ofSingleSteps(given.array, frameRank);
  if (!findSelection(input, values.samples()) ||
      (reading.hasSteps && values.steps() != input.steps()))
    return std::nullopt;
  return values;
}

Error wrongShape(const LayerArray &given, const InputFile &input) {
  const auto &[layer, array] = given;
  const Layout layout = input.format().layout;
  const Shape ofSteps =
      formats::shapeAfter(layout == Layout::BatchFirst ? Shape{input.totalSamples(), input.steps()}
                                                       : Shape{input.steps(), input.totalSamples()},
                          layer.port);
  const bool fitsSteps = fit(given, {true, layout}, input).has_value();
  const char *usualNote = "it must belong to this input, and have batch and time in its order";
  if (layer.probe)
    return array.location().error(
        fitsSteps ? "a probed layer has no readout"
                  : fmt::format("it has shape {}, but the layer gives {}", array.shape(), ofSteps),
        fitsSteps ? "leave out --readout" : usualNote);

  const bool fitsReadout = fit(given, {false, layout}, input).has_value();
  const bool hasSampleForEachStep =
      array.shape() == formats::shapeAfter({input.steps()}, layer.port);
  return array.location().error(
      fmt::format("the expected output has shape {}, but the model gives {} at every step and {} "
                  "as a readout",
                  array.shape(), ofSteps, formats::shapeAfter({input.totalSamples()}, layer.port)),
      fitsSteps || fitsReadout ? "--readout asks for the other of the two"
      : hasSampleForEachStep   ? "if time and batch are swapped in the input, see --layout"
                               : usualNote);
}

/// Without --readout, the array's shape decides.
Reading chooseReading(const LayerArray &given, const InputFile &input,
                      std::optional<Readout> readout) {
  const Layout layout = input.format().layout;
  const bool maySteps = readout.value_or(Readout::Steps) == Readout::Steps;
  const bool mayReadout = readout != Readout::Steps && !given.layer.probe;
  for (const Reading reading : {Reading{true, layout}, {false, layout}, {true, opposite(layout)}})
    if ((reading.hasSteps ? maySteps : mayReadout) && fit(given, reading, input))
      return reading;
  throw wrongShape(given, input);
}

Expected fitArrays(std::span<const LayerArray> arrays, const InputFile &input,
                   const ExpectedOptions &options, std::optional<Readout> readout) {
  const Reading reading = chooseReading(arrays.front(), input, readout);
  const std::string firstName = quote(arrays.front().layer.name());
  const std::optional<int64_t> meanSteps =
      readout == Readout::Mean ? std::optional(input.steps()) : std::nullopt;
  Expected expected{.path = options.path, .hasSteps = reading.hasSteps, .layout = reading.layout};
  for (const LayerArray &given : arrays) {
    std::optional<formats::Sequences> values = fit(given, reading, input);
    if (!values) {
      const Reading own = chooseReading(given, input, readout);
      if (own.hasSteps == reading.hasSteps)
        throw given.array.location().error(
            fmt::format("time and batch are swapped against {}", firstName),
            "give all arrays batch and time in the input's order");
      throw given.array.location().error(
          fmt::format("it holds {}, unlike {}", own.hasSteps ? "every step" : "a readout",
                      firstName),
          "give every step in all arrays, or a readout of all outputs");
    }
    const int64_t first = *findSelection(input, values->samples());
    expected.layers.push_back(
        {given.layer, std::move(*values), first,
         judge::Tolerance::of(given.layer.port.kind, options.rtol, options.atol, meanSteps)});
  }
  return expected;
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

void Expectation::read(int64_t sample, Range steps, std::vector<double> &out) {
  out.resize(steps.count * layer.channels);
  values.read({firstSample + sample, 1}, steps, out.data());
}

Totals Expectation::totalsOf(int64_t sample) {
  judge::Magnitudes magnitudes;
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
  size_t outputs = outputsElsewhere;
  for (const Expectation &expected : layers) {
    if (expected.layer.probe && expected.layer.isOutput())
      return true;
    outputs += expected.layer.isOutput();
  }
  return outputs == outputLayers().size();
}

Layout opposite(Layout layout) {
  return layout == Layout::BatchFirst ? Layout::TimeFirst : Layout::BatchFirst;
}

std::vector<Expected> readExpected(const InputFile &input, const ExpectedOptions &options,
                                   std::optional<Readout> readout) {
  std::vector<LayerArray> arrays = readLayerArrays(options.path);
  const std::span<const LayerArray> others = std::ranges::stable_partition(
      arrays, [](const LayerArray &given) { return given.layer.port.isReduced; });
  const auto reduced = std::span<const LayerArray>(arrays).first(arrays.size() - others.size());
  std::vector<Expected> parts;
  for (const std::span<const LayerArray> some : {reduced, others})
    if (!some.empty())
      parts.push_back(fitArrays(some, input, options, readout));

  const auto anyIs = [&](bool (*holds)(double)) {
    return std::ranges::any_of(
        parts, [&](Expected &part) { return anyValue(part, input.samples(), holds); });
  };
  if (!anyIs([](double value) { return value != 0; }))
    throw judge::provesNothing(options.path, "zero");
  const bool hasNumbers = anyIs([](double value) { return value != 0 && std::isfinite(value); });
  for (Expected &part : parts)
    part.hasNumbers = hasNumbers;
  if (parts.size() > 1) {
    parts.front().outputsElsewhere = std::ranges::count_if(
        others, [](const LayerArray &given) { return given.layer.isOutput(); });
    parts.back().outputsElsewhere = reduced.size();
  }
  return parts;
}

} // namespace snncc::runner
