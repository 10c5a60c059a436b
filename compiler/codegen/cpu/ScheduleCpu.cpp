#include "compiler/codegen/Passes.h"
#include "compiler/codegen/cpu/Storage.h"
#include "compiler/target/Cpu.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_SCHEDULECPU
#include "compiler/codegen/Passes.h.inc"

namespace {

/// A block's frames get this much of the level 2 cache; a tile of weights needs the rest.
constexpr int64_t kFrameCacheBytes = int64_t{256} << 10;

/// Below the fewest steps, bringing in a tile of weights costs more than its use. Beyond the most,
/// that cost no longer shows.
constexpr int64_t kFewestBlockSteps = 16;
constexpr int64_t kMostBlockSteps = 256;

/// Sums take up to half of the registers. The tiles are equal, so that one loop body serves all,
/// and no wider than their number requires, so that little is padding.
int64_t chooseTile(int64_t neurons, const CpuIsa &isa) {
  const int64_t widest = isa.vectorRegisters / 2 * isa.lanesPerRegister;
  const int64_t tiles = llvm::divideCeil(neurons, widest);
  return llvm::alignTo(llvm::divideCeil(neurons, tiles), cpu::kLanes);
}

/// What one step of a frame brings into the cache, with events at a tenth of the neurons.
int64_t bytesPerStep(snn::FrameType frame) {
  const int64_t events = frame.getSize() / 10 * sizeof(uint16_t);
  switch (frame.getKind()) {
  case snn::ValueKind::Spikes:
    return frame.getSize() / 8 + events;
  case snn::ValueKind::Counts:
    return frame.getSize() * sizeof(uint16_t) + events;
  case snn::ValueKind::Real:
    return frame.getSize() * sizeof(float);
  }
  llvm_unreachable("unknown kind");
}

void explain(snn::ScanOp scan) {
  emitRemark(scan.getLoc(), "blocks of ") << *scan.getBlockSteps() << " steps";
  scan.walk([](Operation *op) {
    if (snn::windowOf(op))
      emitRemark(op->getLoc(), snn::nameOfProduct(op))
          << ": scatters from " << (isa<snn::IntLinearOp>(op) ? "events" : "every input");
    else if (snn::isProduct(op))
      emitRemark(op->getLoc(), snn::nameOfProduct(op))
          << (isa<snn::IntLinearOp>(op) ? ": event-driven" : ": dense") << ", in tiles of "
          << *op->getParentOfType<snn::LayerOp>().getTile() << " neurons, "
          << (op->getParentOfType<snn::LoopOp>() ? "step by step" : "a block at a time");
  });
}

struct ScheduleCpu : impl::ScheduleCpuBase<ScheduleCpu> {
  using ScheduleCpuBase::ScheduleCpuBase;

  void runOnOperation() override {
    const CpuIsa *target = findCpuIsa(isa);
    if (!target) {
      getOperation().emitError("there is no instruction set '") << isa << "'";
      return signalPassFailure();
    }
    snn::ScanOp scan = getOperation().getOnlyScan();
    if (!scan || !llvm::all_of(*scan.getBody(), [](Operation &op) {
          return isa_and_present<snn::LayerOp, snn::LoopOp, snn::YieldOp>(&op);
        })) {
      getOperation().emitOpError("is not divided into layers; run snn-form-layers first");
      return signalPassFailure();
    }

    int64_t bytes = 1 + bytesPerStep(getOperation().getInput().getType().getFrameType());
    scan.walk([&](snn::LayerOp layer) {
      layer.setTile(chooseTile(layer.getType().getSize(), *target));
      bytes += bytesPerStep(layer.getType());
    });
    scan.setBlockSteps(std::clamp(kFrameCacheBytes / bytes, kFewestBlockSteps, kMostBlockSteps));
    explain(scan);
  }
};

} // namespace
} // namespace snncc
