// The base of the ops that work along a frame's last axis.
#pragma once

#include "compiler/reference/Node.h"

namespace snncc::reference {

/// Each row of the output is made from the same row of the input alone.
template <typename Real> class RowByRow : public Node<Real> {
public:
  explicit RowByRow(auto op)
      : inputWidth(op.getInput().getType().getShape().back()),
        outputWidth(op.getType().getShape().back()) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) final {
    for (size_t row = 0; row < output.size() / outputWidth; ++row)
      stepRow(inputs.front().slice(row * inputWidth, inputWidth),
              output.slice(row * outputWidth, outputWidth));
  }

private:
  virtual void stepRow(llvm::ArrayRef<Real> input, Node<Real>::Output output) = 0;

  size_t inputWidth;
  size_t outputWidth;
};

} // namespace snncc::reference
