#include "compiler/codegen/Passes.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/Storage.h"
#include "compiler/codegen/cpu/kernels/Routes.h"
#include "compiler/target/Cpu.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_SCHEDULECPU
#include "compiler/codegen/Passes.h.inc"

namespace {

/// A block's frames get this much of the level 2 cache; a tile of weights needs the rest.
constexpr int64_t kFrameCacheBytes = int64_t{256} << 10;

/// In a shorter block, fetching a tile of weights costs more than using it. In a longer one, that
/// cost no longer shows.
constexpr int64_t kFewestBlockSteps = 16;
constexpr int64_t kMostBlockSteps = 256;

/// The schedule assumes that one in this many neurons fires at each step.
constexpr int64_t kNeuronsPerEvent = 10;

/// This limits all lookup tables together, since every start of the program must fill them.
constexpr int64_t kLookupBytes = int64_t{4} << 20;

/// Below the minimums, a lookup replaces too few rows to pay. Above the maximum, the tables outgrow
/// the cache.
constexpr int64_t kFewestLookupBits = 4;
constexpr int64_t kMostLookupBits = 6;
constexpr int64_t kFewestLookupInputs = 32;

std::optional<snn::Window> windowIn(snn::LayerOp layer) {
  for (Operation &op : *layer.getBody())
    if (const std::optional<snn::Window> window = snn::windowOf(&op))
      return window;
  return std::nullopt;
}

/// Sums take up to half of the registers. The tiles are equal, so that one loop body serves all,
/// and no wider than their number requires, so that little is padding. After a convolution, they
/// divide its channels if they can. An op that gathers has long code and no weights to reuse.
int64_t chooseTile(snn::LayerOp layer, const CpuIsa &isa) {
  if (layer.getGathering())
    return cpu::kLanes;
  const int64_t widest = isa.vectorRegisters / 2 * isa.lanesPerRegister;
  if (const std::optional<snn::Window> window = windowIn(layer))
    for (int64_t tile = widest / 2; tile >= cpu::kLanes; tile -= cpu::kLanes)
      if (window->outputChannels % tile == 0)
        return tile;
  const int64_t neurons = layer.getType().getSize();
  const int64_t tiles = llvm::divideCeil(neurons, widest);
  return llvm::alignTo(llvm::divideCeil(neurons, tiles), cpu::kLanes);
}

/// Whether a cell scales a real state, as a decay does. It then takes long to come to rest.
bool leaks(snn::MapOp cell) {
  for (auto [before, after] : llvm::zip_equal(cell.getStateArguments(), cell.getNext().getState()))
    if (!isa_and_present<arith::UIToFPOp, arith::SIToFPOp>(after.getDefiningOp()) &&
        llvm::any_of(before.getUsers(), llvm::IsaPred<arith::MulFOp, arith::DivFOp>))
      return true;
  return false;
}

bool restsWithoutInput(snn::LayerOp layer) {
  const snn::MapOp cell = cpu::cellOfSparseLayer(layer);
  return cell && !leaks(cell);
}

int64_t lookupInputsOf(snn::LayerOp layer) {
  int64_t inputs = 0;
  for (Operation &op : *layer.getBody())
    if (cpu::canLookUp(&op))
      inputs += snn::frameTypeOf(op.getOperand(0)).getSize();
  return inputs;
}

/// Gives all layers the widest lookup that fits the budget. If none fits, drops the largest layer
/// and tries again.
void chooseLookups(SmallVector<snn::LayerOp> layers) {
  const auto weightBytes = [](snn::LayerOp layer) {
    return lookupInputsOf(layer) * cpu::paddedSizeOf(layer) * int64_t{sizeof(int32_t)};
  };
  llvm::erase_if(layers, [](auto layer) { return lookupInputsOf(layer) < kFewestLookupInputs; });
  llvm::stable_sort(layers, [&](auto a, auto b) { return weightBytes(a) < weightBytes(b); });
  for (; !layers.empty(); layers.pop_back()) {
    int64_t bytes = 0;
    for (const snn::LayerOp layer : layers)
      bytes += weightBytes(layer);
    for (int64_t bits = kMostLookupBits; bits >= kFewestLookupBits; --bits) {
      if ((bytes << bits) / bits > kLookupBytes)
        continue;
      for (snn::LayerOp layer : layers)
        layer.setLookup(bits);
      return;
    }
  }
}

/// Estimates the bytes that one step of a frame brings into the cache.
int64_t bytesPerStep(snn::FrameType frame) {
  const int64_t events = frame.getSize() / kNeuronsPerEvent * sizeof(uint16_t);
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

int64_t chooseBlock(snn::ScanOp scan, ArrayRef<snn::LayerOp> layers) {
  int64_t bytes = 1 + bytesPerStep(snn::frameTypeOf(scan.getInputFrames().front()));
  for (snn::LayerOp layer : layers)
    bytes += bytesPerStep(layer.getType()) / (layer.getSparse() ? kNeuronsPerEvent : 1);
  return std::clamp(kFrameCacheBytes / bytes, kFewestBlockSteps, kMostBlockSteps);
}

void explain(snn::ProductOp product) {
  auto layer = product->getParentOfType<snn::LayerOp>();
  const bool isExact = isa<snn::IntProductOp>(*product);
  InFlightDiagnostic remark = emitRemark(product->getLoc(), product.getReadableName());
  if (snn::windowOf(product))
    remark << ": scatters from " << (isExact ? "events" : "every input that is not zero");
  else
    remark << (isExact ? ": event-driven" : ": dense") << ", in tiles of " << *layer.getTile()
           << " neurons, "
           << (layer->getParentOfType<snn::LoopOp>() ? "step by step" : "a block at a time");
  const Value input = product->getParentOfType<snn::ScanOp>().getStored(product->getOperand(0));
  if (auto source = input.getDefiningOp<snn::LayerOp>(); source && source.getRouted())
    remark << "; events are routed to it";
  if (layer.getSparse())
    remark << "; pixels at rest are skipped";
  if (layer.getLookup() && cpu::canLookUp(product))
    remark << "; dense steps look up " << *layer.getLookup() << " inputs at a time";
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
          return llvm::isa<snn::LayerOp, snn::LoopOp, snn::YieldOp>(op) || snn::isViewInPlace(&op);
        })) {
      getOperation().emitOpError("is not divided into layers; run snn-form-layers first");
      return signalPassFailure();
    }

    SmallVector<snn::LayerOp> layers;
    scan.walk([&](snn::LayerOp layer) {
      layer.setTile(chooseTile(layer, *target));
      layer.setRouted(cpu::canBeRouted(layer));
      layer.setSparse(restsWithoutInput(layer));
      layers.push_back(layer);
    });
    chooseLookups(layers);
    scan.setBlockSteps(chooseBlock(scan, layers));
    if (failed(cpu::verifySchedule(scan)))
      return signalPassFailure();
    cpu::Storage(scan).askForBuffers();

    emitRemark(scan.getLoc(), "blocks of ") << *scan.getBlockSteps() << " steps";
    scan.walk(explain);
  }
};

} // namespace
} // namespace snncc
