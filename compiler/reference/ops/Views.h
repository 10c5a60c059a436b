// The ops that only move values about.
#pragma once

#include "compiler/reference/Indexing.h"
#include "compiler/reference/Node.h"

namespace snncc::reference {

/// A reshape is the slice of everything.
template <typename Real> class Slice final : public Node<Real> {
public:
  explicit Slice(size_t first) : first(first) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    llvm::copy(inputs.front().slice(first, output.size()), output.begin());
  }

private:
  size_t first;
};

template <typename Real> class Concat final : public Node<Real> {
public:
  void step(Node<Real>::Inputs parts, Node<Real>::Output output) override {
    Real *next = output.begin();
    for (const llvm::ArrayRef<Real> part : parts)
      next = llvm::copy(part, next);
  }
};

template <typename Real> class Permute final : public Node<Real> {
public:
  explicit Permute(snn::PermuteOp op)
      : sources(permutedSources(op.getInput().getType().getShape(), op.getAxes())) {}

  /// Moving the first axis to the end transposes [channels][pixels].
  explicit Permute(snn::ChannelsLastOp op) {
    const int64_t channels = op.getType().getShape().back();
    sources = permutedSources({channels, op.getType().getSize() / channels}, {1, 0});
  }

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    for (size_t n = 0; n < output.size(); ++n)
      output[n] = inputs.front()[sources[n]];
  }

private:
  Sources sources;
};

} // namespace snncc::reference
