// Evaluates a model's parameters and the arithmetic on them.
#pragma once

#include "compiler/reference/Numbers.h"
#include "dialect/Ops.h"

namespace snncc::reference {

template <typename Real> class Parameters {
public:
  /// Fails, with a diagnostic, on a NaN anywhere and on an infinite weight or bias.
  mlir::LogicalResult evaluate(snn::ModelOp model);

  const Values<Real> &operator[](mlir::Value tensor) const { return tensors.at(tensor); }

  /// A literal or a parameter as a value for each neuron. Null gives no values.
  Values<Real> perNeuron(mlir::OpFoldResult source, snn::FrameType neurons) const;

private:
  Values<Real> compute(mlir::Operation *op) const;
  mlir::LogicalResult verifyFinite(snn::LinearOp linear, mlir::Value tensor,
                                   llvm::StringRef role) const;

  ValueTable<Real> tensors;
};

} // namespace snncc::reference
