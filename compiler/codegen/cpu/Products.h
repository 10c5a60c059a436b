// Code for the weighted sums of one tile of neurons at one step.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// Neurons that are computed together, as a few vectors.
struct Tile {
  Expr index;
  int64_t width;

  int64_t vectors() const { return width / kLanes; }
  Expr firstNeuronOf(int64_t vector) const { return index * width + vector * kLanes; }
};

/// A product's result for a vector of neurons, from their sums as f32.
Expr scaleAndBias(const Buffers &buffers, mlir::Operation *product, Expr neuron, Expr sums);

/// The sums of a product without a window, in registers.
class Product {
public:
  /// Emits the summation.
  Product(const Buffers &buffers, mlir::Operation *op, Tile tile, Expr step);

  /// The op's result for one of the tile's vectors.
  Expr result(int64_t vector) const;

private:
  using Sums = llvm::SmallVector<Variable>;

  Sums zeros(mlir::Type element) const;
  void addRow(const Sums &to, Expr input, Expr factor) const;
  void sumReals();
  void sumEvents(snn::IntLinearOp product);
  void sumEventsInInt32(const Sums &to) const;
  void sumEventsInInt64(const Sums &to) const;
  Expr countOf(Expr input) const { return frame.elements()[input].load(); }
  bool takesCounts() const { return frame.type().getKind() == snn::ValueKind::Counts; }

  Code &code;
  const Buffers &buffers;
  mlir::Operation *op;
  Tile tile;
  FrameRow frame;
  Array weights; // [in][neuron of the tile]
  Sums sums;
};

} // namespace snncc::cpu
