#include "compiler/reference/Ports.h"

using namespace mlir;

namespace snncc::reference {
namespace {

io::Port portOf(snn::FrameType type) {
  io::Port port(io::ValueKind::Real, type.getShape().vec());
  if (type.getKind() == snn::ValueKind::Spikes)
    port.kind = io::ValueKind::Spikes;
  else if (type.getKind() == snn::ValueKind::Counts)
    port.kind = io::ValueKind::Counts;
  return port;
}

io::Port portOf(snn::SeqType type, DictionaryAttr parts) {
  io::Port port = portOf(type.getFrameType());
  if (parts)
    for (const NamedAttribute part : parts) {
      port.parts.push_back(
          portOf(cast<snn::FrameType>(cast<TypeAttr>(part.getValue()).getValue())));
      port.parts.back().name = part.getName().str();
    }
  return port;
}

} // namespace

io::Port inputPortOf(snn::ModelOp model) {
  return portOf(model.getInput().getType(), model.getInputsAttr());
}

io::Port outputPortOf(snn::ModelOp model) {
  return portOf(model.getOutputType(), model.getOutputsAttr());
}

std::vector<float> readSample(io::InputFile &input, io::ValueKind kind, int64_t sample,
                              int64_t steps) {
  const io::InputWindow window = input.read({sample, 1}, {0, steps});
  const int64_t size = steps * input.channels();
  if (kind == io::ValueKind::Real)
    return {window.reals(0), window.reals(0) + size};
  return {window.bytes(0), window.bytes(0) + size};
}

} // namespace snncc::reference
