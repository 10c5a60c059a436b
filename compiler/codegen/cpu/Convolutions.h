// Code for convolutions, which scatter from their inputs into an image of sums.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// The sums of a product with a window at one step, in scratch memory.
class Convolution {
public:
  /// Emits the summation.
  Convolution(const Buffers &buffers, mlir::Operation *product, Expr step);

  /// A vector of the sums, as f32.
  Expr load(Expr neuron) const;

private:
  /// Adds an input's weights, times `factor` unless that is null, to each output that reads it.
  void scatter(const Array &to, Expr input, Expr factor) const;
  void scatterEvents(const Array &to) const;
  void sumInInt64() const;
  Array tapsOf(const snn::WindowAxis &axis, llvm::StringRef name, int64_t weightStride,
               int64_t sumStride) const;
  int64_t neurons() const { return window.outputPixels() * window.outputChannels; }

  Code &code;
  const Buffers &buffers;
  mlir::Operation *product;
  snn::Window window;
  FrameRow frame;
  Array sums;
  /// Whether the step's integers needed 64 bits, and were left as f32. Null if they never do.
  Expr wasWide;
};

} // namespace snncc::cpu
