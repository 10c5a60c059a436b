// Decides which elementwise signals share a cell.
#pragma once

#include "compiler/import/onnx/roll/Step.h"

#include "llvm/ADT/SetVector.h"

namespace snncc::onnx {

/// What one cell computes.
struct Neuron {
  const Signal *output;
  llvm::SetVector<const Signal *> members;
  /// The members that the cell keeps for a step.
  llvm::SetVector<const Signal *> states;
  /// The reads by members that take a frame or a constant from outside, and who makes them.
  SmallVector<std::pair<const Signal *, const Read *>> outside;
};

class Neurons {
public:
  explicit Neurons(Step &step);

  /// Whether the signal is a frame of the model, and not just a value inside cells.
  bool isFrame(const Signal &signal) const { return frames[signal.index]; }

  /// Returns the spikes that lie on a cycle with the signal, if another signal holds them.
  const Signal *spikesOf(const Signal &signal) const;

  /// Returns the cell for a signal. `waiting` are the signals whose cells will come after it, so it
  /// leaves out any state that needs one of them. Returns nothing if the signal itself does.
  std::optional<Neuron> plan(const Signal &output, const llvm::BitVector &waiting) const;

private:
  bool shareCycle(const Signal &first, const Signal &second) const;
  bool mayBeMember(const Neuron &neuron, const Signal &source) const;
  /// Adds all that the signal needs in the same step. Returns false if that is still waiting.
  bool addMember(Neuron &neuron, const Signal &signal, const llvm::BitVector &waiting) const;

  const Step &step;
  /// For each signal, those that reach it through elementwise signals of its size alone.
  std::vector<llvm::BitVector> upstream;
  llvm::BitVector frames;
};

} // namespace snncc::onnx
