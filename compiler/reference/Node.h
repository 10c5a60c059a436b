// The ops of a scan's body, ready to run.
#pragma once

#include "compiler/reference/Parameters.h"

#include <memory>

namespace snncc::reference {

/// An op with its parameters and its state.
template <typename Real> class Node {
public:
  /// The op's frame operands, in order.
  using Inputs = llvm::ArrayRef<llvm::ArrayRef<Real>>;
  using Output = llvm::MutableArrayRef<Real>;

  virtual ~Node() = default;

  /// Puts the state as it is before the first step.
  virtual void reset() {}

  virtual void step(Inputs inputs, Output output) = 0;
};

template <typename Real> using NodePtr = std::unique_ptr<Node<Real>>;

template <typename Real> NodePtr<Real> makeAdd();

template <typename Real>
NodePtr<Real> makeLinear(snn::LinearOp op, const Parameters<Real> &parameters);

template <typename Real>
NodePtr<Real> makeNeuron(snn::NeuronOpInterface op, const Parameters<Real> &parameters);

template <typename Real> NodePtr<Real> makeCell(snn::CellOp op, const Parameters<Real> &parameters);

} // namespace snncc::reference
