#pragma once

#include "dialect/Probes.h"

namespace snncc {

/// Replaces a scan that has a single result in use with one that also outputs these probes.
inline void setProbes(snn::ScanOp scan, llvm::ArrayRef<snn::Probe> probes) {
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
