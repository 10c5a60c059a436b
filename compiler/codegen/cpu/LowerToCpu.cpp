#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/Passes.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/common/State.h"
#include "compiler/codegen/cpu/Layers.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/Ports.h"
#include "compiler/codegen/cpu/Prepare.h"
#include "runtime/abi/Program.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_LOWERTOCPU
#include "compiler/codegen/Passes.h.inc"

namespace cpu {
namespace {

void emitReset(snn::ModelOp model, const Buffers &buffers) {
  Code &code = buffers.state.code();
  Array(buffers.state, code.i8()).clear(buffers.storage.state.bytes());
  model.walk([&](snn::MapOp cell) {
    const Slot &slot = buffers.storage.variables(cell);
    for (const auto [index, variable] : llvm::enumerate(cell.getStateVariables())) {
      const Array target = slot.in(buffers.state)[index];
      if (auto param = dyn_cast<Value>(variable.initial)) {
        code.loop(slot.shape.back() / kLanes, [&](Expr vector) {
          target[vector * kLanes].store(buffers.perNeuron(cell, param, {vector, kLanes}, 0));
        });
        continue;
      }
      const auto literal = cast<FloatAttr>(cast<Attribute>(variable.initial));
      if (!literal.getValue().isPosZero())
        code.loopInStrips(slot.shape.back(), kLanes, [&](Expr neuron, int64_t lanes) {
          target[neuron].store(code.constant(literal, lanes));
        });
    }
  });
}

struct AdvanceArguments {
  Expr input, steps, output, summary, reduction;
};

Expr emitAdvance(snn::ModelOp model, const Buffers &buffers, const AdvanceArguments &call) {
  snn::ScanOp scan = model.getOnlyScan();
  const Value input = scan.getInputFrames().front();
  openFrame(buffers, input);
  const Expr badInput = readInput(buffers, input, call.input, call.steps);
  closeFrame(buffers, input, call.steps);

  LayerEmitter layers(buffers, model, call.steps);
  for (Operation &stage : scan.getBody()->without_terminator())
    layers.emit(&stage);

  const Value output = scan.getYield().getOutputs().front();
  writeOutputs(buffers, scan, call.output, call.steps);
  summarizeOutput(buffers, output, call.summary, call.reduction, call.steps);
  const Expr fault = layers.fault();
  return select(badInput, fault.like(abi::kFaultBadInput), fault);
}

LogicalResult checkScheduled(snn::ModelOp model) {
  snn::ScanOp scan = model.getOnlyScan();
  if (!scan || !scan.getBlockSteps())
    return model.emitOpError("has no schedule; run snn-schedule-cpu first");
  if (failed(verifySchedule(scan)))
    return failure();
  if (!scan.getScratch())
    return model.emitOpError("has no buffers; run snn-assign-buffers first");
  return success();
}

std::vector<abi::StatePlace> locateState(snn::ModelOp model, const Storage &storage) {
  const auto carried = [&](Value frame) {
    const Slot &kept = storage.frame(frame).slots->kept;
    const bool isMask = snn::frameTypeOf(frame).getKind() == snn::ValueKind::Spikes;
    return plainPlace(kept.offset, isMask ? 1 : kept.element.getIntOrFloatBitWidth());
  };
  const auto delayLine = [&](snn::HistoryOp history) {
    const Slot &values = storage.ring(history);
    return ringPlace(values, abi::Ring::Backward, values.shape.front() - 1);
  };
  return statePlaces(
      model, {[&](snn::MapOp cell) { return storage.variables(cell); }, carried, delayLine});
}

void lower(snn::ModelOp model) {
  auto module = model->getParentOfType<ModuleOp>();
  const Storage storage(model.getOnlyScan());
  Code code(model.getLoc(), model.getContext());
  const Type pointer = code.pointer();
  const auto [prepare, reset, advance] = kCpuKernelNames;

  defineFunction(code, module, prepare, {pointer, pointer}, [&](ArrayRef<Expr> arguments) {
    emitPrepare(model, {.storage = storage, .prepared = arguments[1]}, arguments[0]);
    return Expr();
  });
  defineFunction(code, module, reset, {pointer, pointer}, [&](ArrayRef<Expr> arguments) {
    emitReset(model, {.storage = storage, .prepared = arguments[0], .state = arguments[1]});
    return Expr();
  });
  defineFunction(code, module, advance,
                 {pointer, pointer, pointer, pointer, code.i64(), pointer, pointer, code.i32()},
                 [&](ArrayRef<Expr> a) {
                   return emitAdvance(model, {storage, a[0], a[1], a[2]},
                                      {a[3], a[4], a[5], a[6], a[7]});
                 });

  KernelSizes{storage.prepared.bytes(), storage.state.bytes(),
              model.getOnlyScan().getScratchAttr().getInt(),
              static_cast<int64_t>(*model.getOnlyScan().getBlockSteps()),
              locateState(model, storage)}
      .attachTo(module);
  model.erase();
}

} // namespace

} // namespace cpu

namespace {

struct LowerToCpu : impl::LowerToCpuBase<LowerToCpu> {
  void runOnOperation() override {
    for (const snn::ModelOp model :
         llvm::make_early_inc_range(getOperation().getOps<snn::ModelOp>())) {
      if (failed(cpu::checkScheduled(model)))
        return signalPassFailure();
      cpu::lower(model);
    }
  }
};

} // namespace
} // namespace snncc
