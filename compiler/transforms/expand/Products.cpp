// The ops that become contractions, and the delays, which may come before one.
#include "compiler/transforms/expand/Core.h"

#include <cmath>

using namespace mlir;

namespace snncc {
namespace {

using namespace snn;

Value withBias(ContractOp product, Value bias) {
  if (bias)
    product.getBiasMutable().assign(bias);
  return product;
}

Value expandLinear(LinearOp linear, Core &core) {
  const FrameType input = linear.getInput().getType();
  const int64_t rank = input.getRank();
  const AffineExpr term = core.loop(rank);
  Read tokens{linear.getInput(), core.loops(0, rank)};
  tokens.indices.back() = term;
  const bool isOneToken = input.getSize() == input.getShape().back();
  return withBias(
      core.contract(linear.getType(), isOneToken ? Core::flat(linear.getInput(), term) : tokens,
                    {linear.getWeights(), {term, core.loop(rank - 1)}}, input.getShape().back()),
      linear.getBias());
}

Value expandConv(ConvOp conv, Core &core) {
  const Window window = conv.getWindow();
  const int64_t rank = conv.getType().getRank();
  // The sum runs over the kernel's axes, and then over the channels of a group.
  Shape over(conv.getWeights().getType().getShape().drop_front(2));
  over.push_back(window.inputsPerGroup());
  const AffineExpr output = core.loop(0);
  const AffineExpr inGroup = core.loop(2 * rank - 1);
  const AffineExpr input =
      window.groups == 1
          ? inGroup
          : output.floorDiv(window.outputsPerGroup()) * window.inputsPerGroup() + inGroup;

  Read image{conv.getInput(), {input}};
  image.indices.append(core.underWindow(window, rank, rank));
  Read weights{conv.getWeights(), {output, inGroup}};
  weights.indices.append(core.loops(rank, rank - 1));
  return withBias(core.contract(conv.getType(), image, weights, over), conv.getBias());
}

Value expandMatmul(MatmulOp matmul, Core &core) {
  const int64_t rank = matmul.getType().getRank();
  const auto matrices = [&](Value frame, AffineExpr row, AffineExpr column) {
    const ArrayRef<int64_t> shape = frameTypeOf(frame).getShape();
    Read read{frame, {}};
    for (const auto [axis, extent] : llvm::enumerate(shape.drop_back(2)))
      read.indices.push_back(extent == 1 ? core.getAffineConstantExpr(0)
                                         : core.loop(rank - shape.size() + axis));
    read.indices.append({row, column});
    return read;
  };
  const AffineExpr term = core.loop(rank);
  return core.contract(matmul.getType(), matrices(matmul.getLhs(), core.loop(rank - 2), term),
                       matrices(matmul.getRhs(), term, core.loop(rank - 1)),
                       matmul.getLhs().getType().getShape().back());
}

/// Creates the op's delays in whole steps, which the core calls ages. Returns null if one is out of
/// range.
template <typename Delaying> Value createAges(Delaying op) {
  const StringRef name = nameOfParameter(op.getSteps());
  const std::vector<float> delays = *parameterValues(op.getSteps());
  std::vector<int32_t> ages;
  for (const float delay : delays) {
    const float whole = std::nearbyint(delay);
    if (std::isnan(whole) || whole < 0 || whole > static_cast<float>(op.getLongest())) {
      op.emitOpError("takes delays of 0 to ") << op.getLongest() << " steps, but element "
                                              << ages.size() << " of '" << name << "' is " << delay;
      return nullptr;
    }
    ages.push_back(static_cast<int32_t>(whole));
  }
  return createArray(op, Twine(op.getStepsMutable().getOperandNumber()), name,
                     op.getSteps().getType().getShape(), ages);
}

Value expandDelay(DelayOp delay, Core &core) {
  const Value ages = createAges(delay);
  return ages ? core.history(delay.getInput(), delay.getLongest(), ages) : nullptr;
}

Value expandDelayedLinear(DelayedLinearOp linear, Core &core) {
  const Value ages = createAges(linear);
  if (!ages)
    return nullptr;
  const Value recent = core.history(linear.getInput(), linear.getLongest());
  ContractOp product = core.contract(linear.getType(), {recent, core.loops(1, 2)},
                                     {linear.getWeights(), {core.loop(2), core.loop(0)}},
                                     frameTypeOf(recent).getShape());
  product.getAgesMutable().assign(ages);
  return withBias(product, linear.getBias());
}

} // namespace

void addProductExpansions(Expansions &expansions) {
  expansions.add(expandConv);
  expansions.add(expandDelay);
  expansions.add(expandDelayedLinear);
  expansions.add(expandLinear);
  expansions.add(expandMatmul);
}

} // namespace snncc
