// Host code that lays the weight file's arrays out as the kernels read them.
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/gpu/Products.h"
#include "compiler/codegen/gpu/Schedules.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

/// The f16 of `weight * 2^-kHalfWeightShift`, which is zero or normal, and exact. Shifting the bits
/// of its f32 spares the host an instruction or a library routine for f16.
Expr halfBitsOf(Expr weight) {
  constexpr int64_t kDroppedBits = 23 - 10;
  constexpr int64_t kExponentChange = (127 - 15 + kHalfWeightShift) << 10;
  Code &code = weight.code();
  const Expr bits = weight.signedTo(code.f32()).bitcast(code.i32());
  const Expr half = (((bits & INT32_MAX) >> kDroppedBits) - kExponentChange) | bits >> 31 << 15;
  return select(weight == 0, weight, half).to(code.i16());
}

/// Each group of a convolution starts a new tile.
Expr paddedNeuron(snn::IntLinearOp product, Expr neuron) {
  if (!product.getWindow())
    return neuron;
  const int64_t perGroup = product.getWindow()->getValue().outputsPerGroup();
  return neuron / perGroup * paddedGroupOf(product) + neuron % perGroup;
}

void storeIntWeight(snn::IntLinearOp product, const Array &limbs, Expr neuron, Expr input,
                    Expr weight) {
  if (multipliesHalves(product))
    return limbs[0][neuron][input].store(halfBitsOf(weight));
  // Each limb is signed, so one that reads as negative borrows from those above it.
  for (uint64_t limb = 0; limb < product.getLimbs(); ++limb) {
    limbs[limb][neuron][input].store(weight.to(weight.code().i8()));
    weight = (weight + 0x80) >> 8;
  }
}

} // namespace

void emitPrepare(snn::ModelOp model, const Storage &storage, Expr arrays, Expr prepared) {
  Code &code = arrays.code();
  const DenseMap<Value, Array> sources = weightArrays(model, arrays);
  for (const auto &[param, slot] : storage.allParameters())
    slot.in(prepared).copyFrom(sources.at(param),
                               cast<RankedTensorType>(param.getType()).getNumElements());

  for (const auto &[op, slot] : storage.allWeights()) {
    const Value weights = op->getOperand(1);
    const ArrayRef<int64_t> shape = cast<RankedTensorType>(weights.getType()).getShape();
    const Array target = slot.in(prepared);
    code.loop(shape[0], [&](Expr input) {
      const Array row = sources.at(weights)[input * shape[1]];
      const auto product = dyn_cast<snn::IntLinearOp>(op);
      if (!product)
        return target[input].copyFrom(row, shape[1]);
      code.loop(shape[1], [&](Expr neuron) {
        const auto [line, column] = placeOfWeight(product, paddedNeuron(product, neuron), input);
        storeIntWeight(product, target, line, column, row[neuron].load());
      });
    });
  }
}

} // namespace snncc::gpu
