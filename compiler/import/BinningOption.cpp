#include "compiler/import/BinningOption.h"

#include "runtime/io/Binner.h"

using namespace mlir;

namespace snncc {
namespace {

io::Port portOf(snn::FrameType type) {
  return {type.getKind() == snn::ValueKind::Spikes   ? io::ValueKind::Spikes
          : type.getKind() == snn::ValueKind::Counts ? io::ValueKind::Counts
                                                     : io::ValueKind::Real,
          type.getShape().vec()};
}

io::Port inputOf(snn::ModelOp model) {
  io::Port port = portOf(model.getInput().getType().getFrameType());
  if (const DictionaryAttr parts = model.getInputsAttr())
    for (const NamedAttribute part : parts)
      port.parts.push_back(
          portOf(cast<snn::FrameType>(cast<TypeAttr>(part.getValue()).getValue())));
  return port;
}

} // namespace

std::optional<io::Binning> binningOf(snn::ModelOp model) {
  const snn::BinningAttr stated = model.getBinningAttr();
  if (!stated)
    return std::nullopt;
  return io::Binning::parse(stated.getText());
}

void applyBinning(snn::ModelOp model, const ModelSource &source) {
  std::optional<io::Binning> binning = binningOf(model);
  if (source.binning)
    binning = binning.value_or(io::Binning()).overriddenBy(io::Binning::parse(*source.binning));
  if (!binning)
    return;
  const io::Binner fitted(*binning, inputOf(model), source.path);
  model.setBinningAttr(snn::BinningAttr::get(
      model.getContext(), binning->stepNanoseconds, binning->steps, binning->width, binning->height,
      binning->clip, binning->valueOf("origin"), binning->valueOf("unit"),
      binning->valueOf("polarity")));
}

} // namespace snncc
