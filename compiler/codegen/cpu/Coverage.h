// Code that finds how much of a step's input each pixel of a convolution's output sees.
#pragma once

#include "compiler/codegen/cpu/Stamps.h"
#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

class Coverage {
public:
  /// Emits the clearing.
  Coverage(const Buffers &buffers, mlir::Operation *product);

  void add(Expr anchorRow, Expr anchorColumn, Expr count) const;

  /// Emits body(pixel, width, totals) for strips of the output, with a vector of the total count in
  /// each pixel's window. Its lanes past the width are zero.
  void forEachStrip(llvm::function_ref<void(Expr, int64_t, Expr)> body) const;
  /// Whether the total count in any window is above an i32.
  Expr exceeds(Expr limit) const;

private:
  Code &code;
  Stamps stamps;
  Array anchored;
};

} // namespace snncc::cpu
