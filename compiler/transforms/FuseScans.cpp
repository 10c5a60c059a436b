#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/Parameters.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_FUSESCANS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// Returns the frames that `output` depends on, in this step or through carries.
DenseSet<Value> liveFrames(Value output, const DenseMap<Value, Value> &carrySources) {
  DenseSet<Value> live;
  SmallVector<Value> worklist = {output};
  while (!worklist.empty()) {
    const Value frame = worklist.pop_back_val();
    if (!isa<FrameType>(frame.getType()) || !live.insert(frame).second)
      continue;
    if (Operation *op = frame.getDefiningOp())
      llvm::append_range(worklist, op->getOperands());
    else if (const Value source = carrySources.lookup(frame))
      worklist.push_back(source);
  }
  return live;
}

/// Builds one scan out of the steps of several. That is always possible, because a scan's output
/// at a step depends on no later input.
class ScanFuser {
public:
  explicit ScanFuser(ModelOp model) : result(cast<ReturnOp>(model.getBody()->getTerminator())) {
    fused =
        OpBuilder(result).create<ScanOp>(model.getLoc(), model.getOutputType(), model.getInput());
    frames.map(model.getInput(), fused.getInputFrames().front());
  }

  void append(ScanOp scan) {
    for (const auto [frame, sequence] : llvm::zip_equal(scan.getInputFrames(), scan.getInputs()))
      frames.map(frame, frames.lookup(sequence));
    for (const Value carried : scan.getCarriedFrames())
      frames.map(carried, fused.getBody()->addArgument(carried.getType(), carried.getLoc()));
    for (Operation &op : scan.getBody()->without_terminator())
      fused.getBody()->push_back(op.clone(frames));
    for (const Value carried : scan.getCarriedFrames())
      carrySources[frames.lookup(carried)] = frames.lookup(scan.getCarrySource(carried));
    for (const auto [sequence, frame] :
         llvm::zip_equal(scan.getOutputs(), scan.getYield().getOutputs()))
      frames.map(sequence, frames.lookup(frame));
  }

  void finish() {
    Block *body = fused.getBody();
    const Value output = frames.lookup(result.getOutput());
    const DenseSet<Value> live = liveFrames(output, carrySources);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body)))
      if (!live.contains(op.getResult(0)))
        op.erase();
    body->eraseArguments(
        [&](Value frame) { return carrySources.contains(frame) && !live.contains(frame); });

    const SmallVector<Value> carried = llvm::map_to_vector(
        fused.getCarriedFrames(), [&](Value frame) { return carrySources.lookup(frame); });
    OpBuilder::atBlockEnd(body).create<YieldOp>(result.getLoc(), output, carried);
    result.getOutputMutable().assign(fused.getResult(0));
  }

private:
  ReturnOp result;
  ScanOp fused;
  IRMapping frames; // This maps the old sequences and frames to the fused scan's frames.
  DenseMap<Value, Value> carrySources;
};

struct FuseScans : impl::FuseScansBase<FuseScans> {
  void runOnOperation() override {
    const SmallVector<ScanOp> scans(getOperation().getOps<ScanOp>());
    ScanFuser fuser(getOperation());
    for (const ScanOp scan : scans)
      fuser.append(scan);
    fuser.finish();
    for (ScanOp scan : llvm::reverse(scans))
      scan.erase();
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
