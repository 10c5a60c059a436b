#include "compiler/import/BinningOption.h"

#include "runtime/formats/events/Binner.h"

using namespace mlir;

namespace snncc {
namespace {

formats::Port portOf(snn::FrameType type) {
  return {type.getKind() == snn::ValueKind::Spikes   ? formats::ValueKind::Spikes
          : type.getKind() == snn::ValueKind::Counts ? formats::ValueKind::Counts
                                                     : formats::ValueKind::Real,
          type.getShape().vec()};
}

formats::Port inputOf(snn::ModelOp model) {
  formats::Port port = portOf(model.getInput().getType().getFrameType());
  if (const DictionaryAttr parts = model.getInputsAttr())
    for (const NamedAttribute part : parts)
      port.parts.push_back(
          portOf(cast<snn::FrameType>(cast<TypeAttr>(part.getValue()).getValue())));
  return port;
}

} // namespace

std::optional<formats::Binning> binningOf(snn::ModelOp model) {
  const snn::BinningAttr stated = model.getBinningAttr();
  if (!stated)
    return std::nullopt;
  return formats::Binning::parse(stated.getText());
}

void applyBinning(snn::ModelOp model, const ModelSource &source) {
  std::optional<formats::Binning> binning = binningOf(model);
  if (source.binning)
    binning =
        binning.value_or(formats::Binning()).overriddenBy(formats::Binning::parse(*source.binning));
  if (!binning)
    return;
  const formats::Binner fitted(*binning, inputOf(model), source.path);
  SmallVector<int64_t> crop;
  if (const std::optional<formats::Crop> &kept = binning->crop)
    crop = {kept->width, kept->height, kept->left, kept->top};
  model.setBinningAttr(snn::BinningAttr::get(
      model.getContext(), binning->stepNanoseconds, binning->steps, binning->width, binning->height,
      binning->clip, binning->valueOf("origin"), binning->valueOf("unit"),
      binning->valueOf("polarity"), crop));
}

} // namespace snncc
