#include "compiler/codegen/gpu/kernels/Multiplier.h"

#include "compiler/codegen/gpu/Target.h"
#include "compiler/codegen/gpu/kernels/Frames.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

Fragment wordsOf(Expr vector) {
  return llvm::map_to_vector<8>(llvm::seq(vector.lanes()),
                                [&](int64_t word) { return vector[word]; });
}

Expr asHalves(Expr word) { return word.bitcast(Code::vector(2, word.code().getF16Type())); }

/// Converts two bytes to two f16. From 1024 to 2047 an f16's low bits count in ones, so each byte
/// is put in those bits, and 1024 is subtracted.
Expr widenToHalves(Expr bytes) {
  constexpr int64_t kBitsOf1024Twice = 0x64006400;
  const Expr biased = asHalves((bytes & 0xff) | (bytes & 0xff00) << 8 | kBitsOf1024Twice);
  return biased - 1024;
}

} // namespace

std::pair<Expr, Expr> placeOfWeight(snn::IntProductOp product, Expr neuron, Expr input) {
  constexpr int64_t kRowsApart = kTileNeurons / 2;
  const int64_t perWord = multipliesHalves(product) ? 2 : 4;
  const int64_t wordsPerRow = kLaneDepth / perWord;
  const Expr which = neuron / kRowsApart % 2;
  const Expr word = input / perWord % wordsPerRow;
  const Expr turn = word * 2 + which;
  return {neuron + (turn / wordsPerRow - which) * kRowsApart,
          input + (turn % wordsPerRow - word) * perWord};
}

Multiplier::Multiplier(snn::IntProductOp product, Expr lane)
    : code(lane.code()), lane(lane), halves(multipliesHalves(product)), hasDp4a(product.getDp4a()) {
  if (product.getMma()) {
    const Mma *mma = findMma(gpuTargets().back(), product.getMmaAttr());
    m = mma->m;
    k = mma->k;
  }
}

SmallVector<Expr> Multiplier::inputRows() const {
  if (usesMma())
    return {lane / 4};
  return {firstRow(), firstRow() + 1};
}

WeightFragments Multiplier::loadWeights(const Array &upper, const Array &lower) const {
  Fragment words;
  for (const Array &row : {upper, lower})
    for (int64_t vector = 0; vector < (halves ? 2 : 1); ++vector)
      words.append(wordsOf(loadVector(row, code.int32(vector))));
  WeightFragments fragments;
  for (const auto [turn, word] : llvm::enumerate(words))
    fragments[turn % 2].push_back(halves ? asHalves(word) : word);
  return fragments;
}

Fragment Multiplier::toInputs(Expr bytes) const {
  Fragment words = wordsOf(bytes);
  if (!halves)
    return words;
  Fragment pairs;
  for (const Expr word : words)
    pairs.append({widenToHalves(word), widenToHalves(word >> 16)});
  return pairs;
}

Type Multiplier::sumType() const { return halves ? code.f32() : code.i32(); }

LaneSums Multiplier::accumulate(LaneSums sums, const WeightFragments &weights,
                                ArrayRef<Fragment> inputs) const {
  if (usesMma())
    return accumulateWithMma(sums, weights, inputs.front());
  for (const auto [index, sum] : llvm::enumerate(sums))
    for (const auto [weight, input] : llvm::zip_equal(weights[index / 2], inputs[index % 2]))
      sum = dot(weight, input, sum);
  return sums;
}

LaneSums Multiplier::accumulateWithMma(LaneSums sums, const WeightFragments &weights,
                                       const Fragment &inputs) const {
  // An instruction with 8 rows of weights takes the lane's two neurons in turn.
  const int64_t neuronsAtOnce = m / 8;
  const int64_t wordsAtOnce = std::ssize(inputs) * k / kTileDepth;
  for (int64_t word = 0; word < std::ssize(inputs); word += wordsAtOnce)
    for (int64_t neuron = 0; neuron < 2; neuron += neuronsAtOnce) {
      SmallVector<Expr> registers;
      for (int64_t next = word; next < word + wordsAtOnce; ++next)
        for (const Fragment &fragment : ArrayRef(weights).slice(neuron, neuronsAtOnce))
          registers.push_back(fragment[next]);
      const auto part = MutableArrayRef(sums).slice(2 * neuron, 2 * neuronsAtOnce);
      llvm::copy(
          mmaSync({m, kTileRows, k}, registers, ArrayRef(inputs).slice(word, wordsAtOnce), part),
          part.begin());
    }
  return sums;
}

Expr Multiplier::dot(Expr weights, Expr inputs, Expr sum) const {
  if (hasDp4a)
    return dp4a(weights, inputs, sum);
  for (int64_t bit = 0; bit < 32; bit += 8)
    sum = sum + (weights >> bit).to(code.i8()).signedTo(code.i32()) * ((inputs >> bit) & 0xff);
  return sum;
}

} // namespace snncc::gpu
