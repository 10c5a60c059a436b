#include "compiler/codegen/gpu/Products.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

/// One limb's sum over this many bytes of input always fits an int32.
constexpr int64_t kSlabDepth = 65536;

/// Up to this many turns, a loop over the inputs is written out.
constexpr int64_t kMostUnrolledTurns = 2;

constexpr int64_t kSumsPerLane = std::tuple_size_v<LaneSums>;

FrameRows resultRows(const Workspace &space, Operation *product) {
  return space.rowsOf(product->getParentOp()->getResult(0));
}

} // namespace

/// For each tile of rows, the rows from which the lane loads inputs.
struct IntProductTile::Rows : SmallVector<SmallVector<Array, 2>> {};

/// A lane's sums, for each tile of rows and each limb.
class IntProductTile::Sums {
public:
  Sums(Expr zero, int64_t tiles, int64_t limbs) : limbs(limbs) {
    while (std::ssize(variables) < tiles * limbs * kSumsPerLane)
      variables.emplace_back(zero);
  }

  const Variable &at(int64_t tile, int64_t limb, int64_t index) const {
    return variables[(tile * limbs + limb) * kSumsPerLane + index];
  }

private:
  int64_t limbs;
  SmallVector<Variable, 0> variables;
};

IntProductTile::IntProductTile(const Workspace &space, snn::IntLinearOp product,
                               const Array &weights, Expr tile, Expr lane)
    : code(space.code()), space(space), product(product), multiplier(product, lane),
      matrix(weights), limbs(space.storage.weights(product).shape.front()),
      neuron(tile * kTileNeurons + multiplier.firstNeuron()) {}

void IntProductTile::holdWeightsInRegisters() {
  for (int64_t input = 0; input < paddedInputsOf(product); input += multiplier.depth())
    held.push_back(loadWeights(code.int32(input)));
}

void IntProductTile::compute(Expr first, int64_t tiles, Expr end) const {
  const FrameRows frame = space.rowsOf(product.getInput());
  const Sums totals(code.constant(totalType(), 0), tiles, 1);

  // The sum is that of each limb of the weights times each byte of the counts, shifted.
  const int64_t planes = product.getInputBound() > snn::kLargestCount ? 2 : 1;
  for (int64_t plane = 0; plane < planes; ++plane) {
    Rows rows;
    for (int64_t tile = 0; tile < tiles; ++tile)
      rows.push_back(llvm::map_to_vector<2>(multiplier.inputRows(), [&](Expr row) {
        return frame.bytes(
            min(first + tile * kTileRows + row, end - 1))[plane * frame.layout.planeBytes];
      }));

    code.loopInStrips(paddedInputsOf(product), kSlabDepth, [&](Expr begin, int64_t size) {
      const Sums sums(code.constant(multiplier.sumType(), 0), tiles, limbs);
      accumulateRange(sums, rows, begin.to(code.i32()), size);
      const int64_t shift = 8 * plane + (multipliesHalves(product) ? kHalfWeightShift : 0);
      for (int64_t tile = 0; tile < tiles; ++tile)
        for (int64_t limb = 0; limb < limbs; ++limb)
          for (int64_t index = 0; index < kSumsPerLane; ++index)
            totals.at(tile, 0, index) += sums.at(tile, limb, index).get().signedTo(totalType()) *
                                         (int64_t{1} << (shift + 8 * limb));
    });
  }

  for (int64_t tile = 0; tile < tiles; ++tile)
    for (int64_t which = 0; which < 2; ++which) {
      const Expr row = first + multiplier.firstRow() + (tile * kTileRows + which);
      code.when(row < end, [&] {
        store(totals.at(tile, 0, which).get(), neuron, row);
        store(totals.at(tile, 0, 2 + which).get(), neuron + kTileNeurons / 2, row);
      });
    }
}

IntProductTile::LimbFragments IntProductTile::loadWeights(Expr input) const {
  LimbFragments fragments;
  for (int64_t limb = 0; limb < limbs; ++limb) {
    const auto load = [&](Expr of) {
      return multiplier.loadWeights(matrix[limb][of][multiplier.firstInput()][input]);
    };
    fragments.push_back({load(neuron), load(neuron + kTileNeurons / 2)});
  }
  return fragments;
}

void IntProductTile::accumulate(const Sums &sums, const Rows &rows, const LimbFragments &weights,
                                Expr input) const {
  for (const auto [tile, tileRows] : llvm::enumerate(rows)) {
    const SmallVector<Fragment, 2> inputs = llvm::map_to_vector<2>(tileRows, [&](const Array &row) {
      return multiplier.loadInputs(row[multiplier.firstInput()][input]);
    });
    for (int64_t limb = 0; limb < limbs; ++limb) {
      LaneSums values;
      for (const auto [index, value] : llvm::enumerate(values))
        value = sums.at(tile, limb, index).get();
      values = multiplier.accumulate(values, weights[limb], inputs);
      for (const auto [index, value] : llvm::enumerate(values))
        sums.at(tile, limb, index).set(value);
    }
  }
}

void IntProductTile::accumulateRange(const Sums &sums, const Rows &rows, Expr begin,
                                     int64_t size) const {
  const int64_t depth = multiplier.depth();
  if (held.empty() && size > kMostUnrolledTurns * depth) {
    code.loop(begin, begin + size, depth,
              [&](Expr input) { accumulate(sums, rows, loadWeights(input), input); });
    return;
  }
  for (int64_t turn = 0; turn < size / depth; ++turn) {
    const Expr input = begin + turn * depth;
    accumulate(sums, rows, held.empty() ? loadWeights(input) : held[turn], input);
  }
}

/// An int32 may wrap on the way, but ends right if the whole sum fits it.
Type IntProductTile::totalType() const {
  if (multipliesHalves(product))
    return code.f32();
  return product.getHeadroom() ? code.i64() : code.i32();
}

void IntProductTile::store(Expr total, Expr of, Expr row) const {
  Expr value = total.signedTo(code.f32()) * space.parameter(product.getScale())[of].load();
  if (product.getBias())
    value = value + space.parameter(product.getBias())[of].load();
  resultRows(space, product).store(row, of, value);
}

void computeRealProduct(const Workspace &space, snn::LinearOp product, const Array &weights,
                        Expr row, Expr thread) {
  Code &code = space.code();
  const Expr first = thread * kRealNeuronsPerThread;
  const Array inputs = space.rowsOf(product.getInput()).floats(row);
  SmallVector<Variable, 0> sums;
  while (std::ssize(sums) < kRealNeuronsPerThread)
    sums.emplace_back(code.constant(code.f32(), 0));

  code.loop(code.int32(product.getInput().getType().getSize()), [&](Expr input) {
    const Expr x = inputs[input].load();
    const Expr factors = weights[input][first].load(kRealNeuronsPerThread);
    for (const auto [index, sum] : llvm::enumerate(sums))
      sum += x * factors[index];
  });

  SmallVector<Expr> results;
  for (const auto [index, sum] : llvm::enumerate(sums))
    results.push_back(product.getBias()
                          ? sum.get() + space.parameter(product.getBias())[first][index].load()
                          : sum.get());
  resultRows(space, product).floats(row)[first].store(vectorOf(results));
}

} // namespace snncc::gpu
