#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/OnlyScan.h"
#include "compiler/transforms/utils/SetProbes.h"
#include "dialect/core/Products.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_PROBEPRODUCTS
#include "compiler/transforms/Passes.h.inc"

namespace {

struct ProbeProducts : impl::ProbeProductsBase<ProbeProducts> {
  void runOnOperation() override {
    snn::ScanOp scan = expectOnlyScan(getOperation());
    if (!scan)
      return signalPassFailure();
    SmallVector<snn::Probe> probes = probesOf(scan);
    DenseSet<Value> visible = {scan.getInputFrames().front()};
    for (const snn::Probe &probe : probes)
      visible.insert(snn::withoutReshapes(probe.frame));
    for (snn::ProductOp product : scan.getOps<snn::ProductOp>())
      if (const Value input = snn::withoutReshapes(product.getInput());
          visible.insert(input).second)
        probes.push_back({input, snn::ProbeAttr::get(&getContext(), /*layer=*/{}, /*variable=*/{},
                                                     /*neurons=*/false, /*output=*/false,
                                                     /*divisor=*/1)});
    setProbes(scan, probes);
  }
};

} // namespace
} // namespace snncc
