// The ops that only move values about.
#pragma once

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

template <typename Real> class ChannelsLast final : public Node<Real> {
public:
  explicit ChannelsLast(size_t channels) : channels(channels) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    const size_t pixels = output.size() / channels;
    for (size_t pixel = 0; pixel < pixels; ++pixel)
      for (size_t channel = 0; channel < channels; ++channel)
        output[pixel * channels + channel] = inputs.front()[channel * pixels + pixel];
  }

private:
  size_t channels;
};

} // namespace snncc::reference
