// The further outputs of a scan that record frames inside it.
#pragma once

#include "compiler/transforms/Order.h"
#include "dialect/Ops.h"

namespace snncc {

struct Probe {
  mlir::Value frame;
  snn::ProbeAttr description;
};

inline llvm::SmallVector<Probe> probesOf(snn::ScanOp scan) {
  llvm::SmallVector<Probe> probes;
  if (const mlir::ArrayAttr descriptions = scan.getProbesAttr())
    for (const auto [frame, description] :
         llvm::zip_equal(scan.getYield().getOutputs().drop_front(), descriptions))
      probes.push_back({frame, llvm::cast<snn::ProbeAttr>(description)});
  return probes;
}

inline snn::ProbeAttr withOrder(snn::ProbeAttr probe, const Order &order) {
  if (order.isRowMajor())
    return probe;
  return snn::ProbeAttr::get(
      probe.getContext(), probe.getLayer(), probe.getVariable(), probe.getShape(),
      probe.getNeurons(), probe.getOutput(), probe.getDivisor(),
      mlir::DenseI32ArrayAttr::get(probe.getContext(), order.allPositions()));
}

/// Puts a scan with these probes in the place of one with a single result in use.
inline void setProbes(snn::ScanOp scan, llvm::ArrayRef<Probe> probes) {
  if (probes.empty())
    return;
  llvm::SmallVector<mlir::Value> frames = {scan.getYield().getOutputs().front()};
  llvm::SmallVector<mlir::Type> sequences = {scan.getResult(0).getType()};
  llvm::SmallVector<mlir::Attribute> descriptions;
  for (const auto &[frame, description] : probes) {
    frames.push_back(frame);
    sequences.push_back(snn::SeqType::of(snn::frameTypeOf(frame)));
    descriptions.push_back(description);
  }
  mlir::OpBuilder builder(scan);
  auto probed = builder.create<snn::ScanOp>(scan.getLoc(), sequences, scan.getInputs());
  probed.getRegion().takeBody(scan.getRegion());
  probed.getYield().getOutputsMutable().assign(frames);
  probed.setProbesAttr(builder.getArrayAttr(descriptions));
  scan.getResult(0).replaceAllUsesWith(probed.getResult(0));
  scan.erase();
}

} // namespace snncc
