#include "compiler/reference/Ports.h"

using namespace mlir;

namespace snncc::reference {
namespace {

formats::Port portOf(snn::FrameType type) {
  formats::Port port(formats::ValueKind::Real, type.getShape().vec());
  if (type.getKind() == snn::ValueKind::Spikes)
    port.kind = formats::ValueKind::Spikes;
  else if (type.getKind() == snn::ValueKind::Counts)
    port.kind = formats::ValueKind::Counts;
  return port;
}

formats::Port portOf(snn::SeqType type, DictionaryAttr parts) {
  formats::Port port = portOf(type.getFrameType());
  if (parts)
    for (const NamedAttribute part : parts) {
      port.parts.push_back(
          portOf(cast<snn::FrameType>(cast<TypeAttr>(part.getValue()).getValue())));
      port.parts.back().name = part.getName().str();
    }
  return port;
}

} // namespace

formats::Port inputPortOf(snn::ModelOp model) {
  return portOf(model.getInput().getType(), model.getInputsAttr());
}

formats::Port outputPortOf(snn::ModelOp model) {
  formats::Port port = portOf(model.getOutputType(), model.getOutputsAttr());
  port.isReduced = model.isReduced();
  for (formats::Port &part : port.parts)
    part.isReduced = model.isReduced(part.name);
  return port;
}

std::vector<float> readSample(formats::InputFile &input, formats::ValueKind kind, int64_t sample,
                              int64_t steps) {
  const formats::InputChunk window = input.read({sample, 1}, {0, steps});
  const int64_t size = steps * input.channels();
  if (kind == formats::ValueKind::Real)
    return {window.reals(0), window.reals(0) + size};
  return {window.bytes(0), window.bytes(0) + size};
}

} // namespace snncc::reference
