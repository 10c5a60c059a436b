// What the C API says of the compiled model, and its layers, in the types that file readers take.
#pragma once

#include "runtime/formats/input/InputFile.h"
#include "runtime/include/snncc.h"

#include <optional>

namespace snncc::runner {

using formats::Binning, formats::InputChunk, formats::InputFile, formats::InputFormat,
    formats::Layout, formats::Port, formats::ValueKind;

/// Throws the C API's last error, unless the call has succeeded.
void check(snncc_status status);

const snncc_description &description();
Port inputPort();
Port outputPort();
std::optional<Binning> storedBinning();

/// Returns the size of one step of one sample.
int64_t inputStepBytes();
int64_t outputElements();

bool hasSeveralOutputs();

/// Returns false for a model with several outputs, or one output value: argmax would mean nothing.
bool hasClasses();

struct Layer {
  /// The port always has a name, which is "output" for an unnamed output.
  Port port;
  /// The probe is null if the layer is one of the model's outputs.
  const snncc_probe *probe = nullptr;
  /// Where its values begin among those of all probes, or of all outputs.
  int64_t offset = 0;
  int64_t channels = 0;

  const std::string &name() const { return port.name; }
  bool isReal() const { return port.kind == ValueKind::Real; }
  /// A probe can have the output's values too.
  bool isOutput() const { return !probe || probe->is_output; }
};

Layer layerOf(const snncc_probe &probe);
std::vector<Layer> outputLayers();

/// Returns the probes that have a name, upstream first.
std::vector<Layer> probedLayers();

/// Returns the probed layers, and then the outputs that none of them stands for.
std::vector<Layer> visibleLayers();

} // namespace snncc::runner
