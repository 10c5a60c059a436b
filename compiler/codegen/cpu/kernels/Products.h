// Code for the weighted sums of one tile of neurons at one step.
#pragma once

#include "compiler/codegen/cpu/kernels/Events.h"

namespace snncc::cpu {

/// Turns a vector of f32 sums into the product's result.
Expr scaleAndBias(const Buffers &buffers, mlir::Operation *product, Tile tile, int64_t vector,
                  Expr sums);

/// The sums of a product without a window, in registers.
class Product {
public:
  /// Emits the summation.
  Product(const Buffers &buffers, mlir::Operation *op, Tile tile, Expr step);

  Expr result(int64_t vector) const;

private:
  using Sums = llvm::SmallVector<Variable>;

  Sums zeros(mlir::Type element) const;
  void sumReals();
  void sumEvents(snn::IntProductOp product);
  void sumInInt32(const Events &events, const Sums &to) const;
  void sumInInt64(const Events &events, Expr headroom, const Sums &to) const;
  void lookUp(const Slot &tables, const Sums &to) const;
  Array weightsOf(Expr row) const { return buffers.matrixRow(op, op->getOperand(1), tile, row); }
  FrameRow input() const { return FrameRow::at(buffers, op->getOperand(0), step); }

  Code &code;
  const Buffers &buffers;
  mlir::Operation *op;
  Tile tile;
  Expr step;
  Sums sums;
};

} // namespace snncc::cpu
