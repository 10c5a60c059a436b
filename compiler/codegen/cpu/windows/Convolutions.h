// Code for convolutions, which compute an image of sums. Few events are scattered into it; where a
// band has many, its pixels gather them instead.
#pragma once

#include "compiler/codegen/cpu/kernels/Events.h"
#include "compiler/codegen/cpu/windows/Stamps.h"

namespace snncc::cpu {

/// The sums of a product with a window, for one band at one step.
class Convolution {
public:
  /// Emits the summation.
  Convolution(const Buffers &buffers, mlir::Operation *product, Expr bandIndex, Expr step);

  /// Returns the op's result for one of a tile's vectors, and clears its sums for the next step. So
  /// each vector that an input has reached must be taken exactly once.
  Expr take(Tile tile, int64_t vector) const;
  /// Does the same for the tile that is `index` tiles into `sums`, if tiles lie in pixels.
  Expr take(const Array &sums, Expr index, Tile tile, int64_t vector) const;
  Array sumsOf(Expr pixel) const { return pixelOf(slots.sums, pixel); }
  /// Returns what `cell` takes as the result for a vector that no input has reached.
  Expr unreached(snn::MapOp cell, Tile tile, int64_t vector) const;

  const Stamps stamps;
  const Band band;

private:
  void sumBand(const FrameRow &input);
  Events listEventsUnderBand(const FrameRow &input) const;
  /// Adds the stamp, times `factor` unless that is null, to the image, and wakes its pixels.
  void scatter(Event event) const;
  void addSlot(const Array &image, const Placement &at, Expr row, Expr column, Expr factor) const;
  void sumEvents(const Events &events);
  void sumInInt64(const Events &events) const;
  void flatten() const;
  Expr finish(Expr sums, Tile tile, int64_t vector) const;
  Expr headroom() const;
  Array pixelOf(const Slot &image, Expr pixel) const {
    return stamps.pixelOf(image.in(buffers.work), pixel);
  }

  Code &code;
  const Buffers &buffers;
  mlir::Operation *product;
  const ImageSlots &slots;
  /// Whether this step's integer sums are stored as f32, as they are if they may have needed 64
  /// bits. It is null if they never are.
  Expr holdsReals;
};

/// Must precede a thread's bands, since its memory may hold anything.
void clearImage(const Buffers &buffers, mlir::Operation *product);

/// Zeroes the border of an image in `scratch`, so that the next one can reuse the memory.
void clearBorder(const Buffers &buffers, mlir::Operation *product);

} // namespace snncc::cpu
