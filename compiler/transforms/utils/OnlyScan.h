#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Returns the scan of a fused model. For any other model it reports an error and returns null.
inline snn::ScanOp expectOnlyScan(snn::ModelOp model) {
  const snn::ScanOp scan = model.getOnlyScan();
  if (!scan)
    model.emitOpError("must have one scan here; run snn-fuse-scans first");
  return scan;
}

} // namespace snncc
