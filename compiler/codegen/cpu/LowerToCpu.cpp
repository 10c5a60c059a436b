#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/Passes.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/common/State.h"
#include "compiler/codegen/cpu/Layers.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/Ports.h"
#include "compiler/codegen/cpu/Prepare.h"
#include "compiler/codegen/cpu/kernels/Synapses.h"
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
          target[vector * kLanes].store(
              buffers.perNeuron(cell, param, {vector, kLanes, kLanes}, 0));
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

/// Emits the layers that `encode` runs, or else all other stages.
void emitStages(snn::ScanOp scan, const Buffers &buffers, Expr steps, bool areEncoder) {
  if (hasEncoder(scan) == areEncoder)
    readInput(buffers, scan, steps);
  for (Operation &stage : scan.getBody()->without_terminator())
    if (auto layer = dyn_cast<snn::LayerOp>(stage); (layer && layer.getEncodes()) == areEncoder)
      emitStage(buffers, &stage, steps);
}

/// Returns the lowest code among the faults, or zero, and clears them.
Expr takeFault(const Buffers &buffers) {
  Code &code = buffers.state.code();
  const Slot &faults = buffers.storage.faults();
  const Variable lowest(code.int32(0));
  code.loop(faults.elements(), [&](Expr index) {
    const Array flag = faults.in(buffers.state)[index];
    const Expr isFirst = (lowest.get() == 0) & (flag.load() != 0);
    lowest.set(select(isFirst, index.to(code.i32()) + 1, lowest.get()));
    flag.store(code.constant(code.i8(), 0));
  });
  return lowest.get();
}

struct AdvanceArguments {
  Expr steps, output, summary, reduction;
};

Expr emitAdvance(snn::ScanOp scan, const Buffers &buffers, const AdvanceArguments &call) {
  emitStages(scan, buffers, call.steps, /*areEncoder=*/false);
  writeOutputs(buffers, scan, call.output, call.steps);
  summarizeOutput(buffers, scan.getYield().getOutputs().front(), call.summary, call.reduction,
                  call.steps);
  return takeFault(buffers);
}

SmallVector<snn::IntProductOp> productsWithLists(snn::ModelOp model) {
  SmallVector<snn::IntProductOp> products;
  model.walk([&](snn::IntProductOp product) {
    if (layerOf(product).getSynapses())
      products.push_back(product);
  });
  return products;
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

void defineKernels(snn::ModelOp model, const Storage &storage) {
  snn::ScanOp scan = model.getOnlyScan();
  Code code(model.getLoc(), model.getContext());
  const Type pointer = code.pointer();
  const auto define = [&](StringRef name, ArrayRef<Type> arguments,
                          function_ref<void(ArrayRef<Expr>)> body) {
    defineFunction(code, model->getParentOp(), name, arguments, [&](ArrayRef<Expr> values) {
      body(values);
      return Expr();
    });
  };
  const auto [prepare, reset, advance, encode, resume] = kCpuKernelNames;

  define(prepare, {pointer, pointer}, [&](ArrayRef<Expr> a) {
    emitPrepare(model, {.storage = storage, .prepared = a[1]}, a[0]);
  });
  define(reset, {pointer, pointer}, [&](ArrayRef<Expr> a) {
    emitReset(model, {.storage = storage, .prepared = a[0], .state = a[1]});
  });
  defineFunction(code, model->getParentOp(), advance,
                 {pointer, pointer, pointer, pointer, pointer, code.i64(), code.i64(), pointer,
                  pointer, code.i32()},
                 [&](ArrayRef<Expr> a) {
                   return emitAdvance(scan, {storage, a[0], a[1], a[2], a[3], a[4], a[5], {}},
                                      {a[6], a[7], a[8], a[9]});
                 });
  if (hasEncoder(scan))
    define(encode, {pointer, pointer, pointer, pointer, code.i64()}, [&](ArrayRef<Expr> a) {
      emitStages(
          scan,
          {.storage = storage, .prepared = a[0], .scratch = a[1], .team = a[2], .input = a[3]},
          a[4], /*areEncoder=*/true);
    });
  const auto delayed = llvm::filter_to_vector(
      productsWithLists(model), [](snn::IntProductOp product) { return product.getAges(); });
  if (!delayed.empty())
    define(resume, {pointer, pointer}, [&](ArrayRef<Expr> a) {
      for (const snn::IntProductOp product : delayed)
        SynapseLists(product).resume({.storage = storage, .prepared = a[0], .state = a[1]});
    });
}

void lower(snn::ModelOp model) {
  snn::ScanOp scan = model.getOnlyScan();
  const Storage storage(scan);
  defineKernels(model, storage);

  KernelSizes sizes{.preparedBytes = storage.prepared.bytes(),
                    .stateBytes = storage.state.bytes(),
                    .scratchBytes = scan.getScratchAttr().getInt(),
                    .blockSteps = scan.getBlockStepsAttr().getInt(),
                    .statePlaces = locateState(model, storage),
                    .bandBytes = storage.bandBytes,
                    .sharesSamples = sharesSamples(scan)};
  const ArrayIndices indices(model);
  for (snn::IntProductOp product : productsWithLists(model))
    sizes.listedArrays.push_back(static_cast<int32_t>(indices[product.getWeights()]));
  sizes.attachTo(model->getParentOfType<ModuleOp>());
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
