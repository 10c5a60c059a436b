// Code that reads and writes stored frames.
#pragma once

#include "compiler/codegen/gpu/Storage.h"
#include "compiler/codegen/gpu/kernels/Intrinsics.h"

namespace snncc::gpu {

/// A frame's rows. That of a step and a sample is `step * samples + sample`.
class FrameRows {
public:
  FrameRows(const FrameLayout &layout, Array rows) : layout(layout), rows(std::move(rows)) {}

  Array bytes(Expr row) const { return rows[row]; }
  Array floats(Expr row) const { return rows[row].as(row.code().f32()); }
  Expr load(Expr row, Expr neuron) const;
  void store(Expr row, Expr neuron, Expr value) const;

  const FrameLayout &layout;

private:
  Array rows;
};

/// What the code of a kernel works on: its arguments, and the frames of `samples` samples, which
/// are those of the whole pass, or in a fused kernel those of the block.
struct Workspace {
  const Storage &storage;
  Arguments arguments;
  Expr frameMemory;
  Expr samples;
  /// The steps that the frames have room for.
  Expr steps;

  Code &code() const { return samples.code(); }
  Expr row(Expr step, Expr sample) const { return step * samples + sample; }

  /// `frame` as ops see it: if it is carried, a step late.
  FrameRows rowsOf(mlir::Value frame) const;
  /// Those of the layer whose only op is `op`.
  FrameRows resultOf(mlir::Operation *op) const { return rowsOf(op->getParentOp()->getResult(0)); }
  /// From the step before the first.
  FrameRows allRowsOf(const FrameLayout &layout) const;

  /// These take a sample of the pass.
  Expr stateOf(Expr sample) const;
  Expr isResumed(Expr sample) const { return sample < arguments.resumedSamples; }

  Array parameter(mlir::Operation *user, mlir::Value param) const {
    return storage.parameter(user, param).in(arguments.prepared);
  }
  /// A parameter's value for one position of `user`'s result.
  Expr perNeuron(mlir::Operation *user, mlir::Value param, Expr neuron) const;
};

/// The `index`-th vector of the bytes at `row`.
Expr loadVector(const Array &row, Expr index);
void storeVector(const Array &row, Expr index, Expr words);

/// A carried row moves in this many vectors.
inline int64_t vectorsOf(const FrameLayout &layout) { return layout.rowBytes / kVectorBytes; }

/// One vector of the row that `sample` carried out of the last pass, or zero if it starts afresh.
Expr loadCarried(const Workspace &space, const FrameLayout &layout, Expr sample, Expr index);
void storeCarried(const Workspace &space, const FrameLayout &layout, Expr sample, Expr index,
                  Expr words);

} // namespace snncc::gpu
