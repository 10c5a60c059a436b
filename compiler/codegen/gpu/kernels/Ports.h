// Code for the model's ports, which are its input and outputs. Both schedules share it.
//
// `sample` and `step` count within the pass, and `row` within the workspace's frames.
#pragma once

#include "compiler/codegen/gpu/kernels/Frames.h"

namespace snncc::gpu {

/// Returns the number of threads that unpack one step of the input.
int64_t inputGroupsOf(mlir::Value input);

void unpackInput(const Workspace &space, mlir::Value input, Expr sample, Expr step, Expr row,
                 Expr group);

/// Writes one value of a probed frame, in the place of the scan's `index`-th output.
void recordProbe(const Workspace &space, size_t index, Expr sample, Expr step, Expr row,
                 Expr neuron);

/// Whether the caller wants each step's output and probes.
Expr isRecording(const Workspace &space);

/// One element of one sample's output, with its summary in a thread's registers.
class Readout {
public:
  Readout(const Workspace &space, mlir::Value output, Expr sample, Expr neuron);

  /// Takes `steps` steps from `firstStep` on, the first of which is in `firstRow`.
  void take(Expr firstStep, Expr steps, Expr firstRow) const;

  void finish() const { stored().store(summary.get()); }

private:
  Array stored() const;
  int64_t size() const { return snn::frameTypeOf(output).getSize(); }

  Workspace space;
  mlir::Value output;
  Expr sample;
  Expr neuron;
  Variable summary;
};

} // namespace snncc::gpu
