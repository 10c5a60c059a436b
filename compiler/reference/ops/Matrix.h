// The weighted sum that all products come down to.
#pragma once

#include "compiler/reference/Node.h"
#include "compiler/reference/Rounding.h"

#include <type_traits>

namespace snncc::reference {

/// A product's weights, [in][neurons], and its bias.
template <typename Real> class Matrix {
public:
  /// `arrange` turns the values of the op's weights into the matrix, at either width of float.
  Matrix(auto product, size_t neurons, const Context<Real> &context, auto arrange)
      : neurons(neurons) {
    if (product.getBias())
      bias = context.parameters[product.getBias()];
    const bool rounds = std::is_same_v<Real, float> || context.precision != Precision::Exact;
    if (rounds && !product.getInput().getType().isReal())
      rounded =
          roundWeights(arrange(context.compiled[product.getWeights()]), neurons, context.precision);
    else
      reals = arrange(context.parameters[product.getWeights()]);
  }

  /// Computes `output.size()` neurons, from `first` on.
  void multiply(llvm::ArrayRef<Real> input, llvm::MutableArrayRef<Real> output, size_t first = 0) {
    if (reals.empty()) {
      integerSums.resize(output.size());
      accumulate<int64_t>(input, rounded.integers, first, integerSums);
      for (size_t n = 0; n < output.size(); ++n)
        output[n] = static_cast<Real>(integerSums[n]) * rounded.scales[first + n];
    } else {
      accumulate<Real>(input, reals, first, output);
    }
    if (!bias.empty())
      for (size_t n = 0; n < output.size(); ++n)
        output[n] += bias[first + n];
  }

private:
  /// Sums start at zero, and take their terms in the order of the inputs.
  template <typename Sum>
  void accumulate(llvm::ArrayRef<Real> input, llvm::ArrayRef<Sum> weights, size_t first,
                  llvm::MutableArrayRef<Sum> sums) const {
    llvm::fill(sums, 0);
    for (size_t row = 0; row < input.size(); ++row) {
      if (input[row] == 0) // Weights are finite, so this adds zeros to sums that are never -0.
        continue;
      for (size_t n = 0; n < sums.size(); ++n)
        sums[n] += static_cast<Sum>(input[row]) * weights[row * neurons + first + n];
    }
  }

  size_t neurons;
  Values<Real> reals; // This is empty if the weights are rounded.
  RoundedWeights rounded;
  Values<Real> bias;
  std::vector<int64_t> integerSums;
};

} // namespace snncc::reference
