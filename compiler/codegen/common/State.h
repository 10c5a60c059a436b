// What a sample keeps between steps. Each back end says where it keeps that, so that the runtime
// can move a state from one to another.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/core/Products.h"
#include "runtime/abi/gpu_generated.h"

namespace snncc {

struct StateVisitor {
  llvm::function_ref<void(snn::MapOp, size_t variable)> variable;
  llvm::function_ref<void(mlir::Value carried)> carried;
  llvm::function_ref<void(snn::HistoryOp)> delayLine;
};

/// Visits the state in the order of the descriptor's state parts.
void visitState(snn::ModelOp model, const StateVisitor &visitor);

struct StateLocator {
  /// Returns a cell's variables, laid out as [variable][neuron].
  llvm::function_ref<Slot(snn::MapOp)> variables;
  llvm::function_ref<abi::StatePlace(mlir::Value carried)> carried;
  llvm::function_ref<abi::StatePlace(snn::HistoryOp)> delayLine;
};

std::vector<abi::StatePlace> statePlaces(snn::ModelOp model, const StateLocator &locator);

/// Describes contiguous values.
inline abi::StatePlace plainPlace(int64_t offset, uint32_t bits) {
  return {static_cast<uint64_t>(offset), bits, abi::Ring::None, 0, 0};
}

/// Describes a ring buffer of 32-bit values, whose cursor is stored at element `cursor`.
inline abi::StatePlace ringPlace(const Slot &slot, abi::Ring ring, int64_t cursor) {
  return {static_cast<uint64_t>(slot.offset), 32, ring, slot.offset + cursor * sizeof(int32_t), 0};
}

} // namespace snncc
