// Code for convolutions, which scatter from their inputs into an image of sums.
#pragma once

#include "compiler/codegen/cpu/kernels/Events.h"
#include "compiler/codegen/cpu/kernels/Stamps.h"

namespace snncc::cpu {

/// The sums of a product with a window at one step, in scratch memory.
class Convolution {
public:
  /// Emits the summation.
  Convolution(const Buffers &buffers, mlir::Operation *product, Expr step);

  /// Returns the op's result for one of a tile's vectors, and clears its sums for the next step. So
  /// each vector that an input has reached must be taken exactly once.
  Expr take(Tile tile, int64_t vector) const;

private:
  /// Adds the stamp, times `factor` unless that is null, to the image, and wakes its pixels.
  void scatter(const Placement &at, Expr factor) const;
  void addSlot(const Array &image, const Placement &at, Expr row, Expr column, Expr factor) const;
  void sumReals(const FrameRow &frame) const;
  void sumEvents(snn::IntProductOp exact, const Events &events);
  void sumInInt64(const Events &events) const;
  void flatten() const;
  Array pixelOf(const Slot &image, Expr pixel) const {
    return stamps.pixelOf(image.in(buffers.scratch), pixel);
  }

  Code &code;
  const Buffers &buffers;
  mlir::Operation *product;
  Stamps stamps;
  const ImageSlots &slots;
  /// Whether this step's sums needed 64 bits, and so are stored as f32. It is null if they never
  /// do.
  Expr wasWide;
};

/// Zeroes the border of a convolution's image, so that the next one can reuse the memory.
void clearBorder(const Buffers &buffers, mlir::Operation *product);

} // namespace snncc::cpu
