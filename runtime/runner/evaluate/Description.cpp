#include "runtime/runner/evaluate/Description.h"

#include "runtime/formats/FromApi.h"

#include <algorithm>

namespace snncc::runner {

void check(snncc_status status) {
  if (status != SNNCC_OK)
    throw Error(status, *snncc_last_diagnostic());
}

const snncc_description &description() {
  const snncc_description *described = nullptr;
  check(snncc_describe(&described));
  return *described;
}

Port inputPort() { return formats::toPort(*description().input); }

Port outputPort() { return formats::toPort(*description().output); }

std::optional<Binning> storedBinning() {
  const snncc_binning *stored = description().binning;
  return stored ? std::optional(formats::toBinning(*stored)) : std::nullopt;
}

int64_t inputStepBytes() { return inputPort().stepBytes(); }

int64_t outputElements() { return description().output->elements; }

bool hasSeveralOutputs() { return description().output->part_count > 1; }

bool hasClasses() { return !hasSeveralOutputs() && outputElements() > 1; }

Layer layerOf(const snncc_probe &probe) {
  return {formats::toPort(*probe.port), &probe, static_cast<int64_t>(probe.offset),
          static_cast<int64_t>(probe.port->elements)};
}

std::vector<Layer> outputLayers() {
  const Port whole = outputPort();
  std::vector<Layer> layers;
  int64_t offset = 0;
  for (Port port : whole.arrays()) {
    if (whole.parts.empty())
      port.name = "output";
    const int64_t channels = elementCount(port.shape);
    layers.push_back({std::move(port), nullptr, offset, channels});
    offset += channels;
  }
  return layers;
}

std::vector<Layer> probedLayers() {
  std::vector<Layer> layers;
  for (const snncc_probe *probe : std::span(description().probes, description().probe_count))
    if (probe->port->name)
      layers.push_back(layerOf(*probe));
  return layers;
}

std::vector<Layer> visibleLayers() {
  std::vector<Layer> layers = probedLayers();
  if (std::ranges::any_of(layers, &Layer::isOutput))
    return layers;
  for (Layer &output : outputLayers())
    if (std::ranges::count(layers, output.name(), &Layer::name) == 0)
      layers.push_back(std::move(output));
  return layers;
}

} // namespace snncc::runner
