#include "compiler/transforms/Parameters.h"
#include "compiler/transforms/Passes.h"

#include <cmath>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_CHOOSEFORMATS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

constexpr int64_t kUsualLimbs = 3;

/// A weight this many times its neuron's median leaves the others too few of 24 bits.
constexpr double kOutlierRatio = 256;

/// Keeps each scale a normal f32, so that multiplying by it is exact.
constexpr int kLargestShift = 126;

/// A matrix [in, out], seen neuron by neuron.
template <typename T> struct Matrix {
  std::vector<T> elements;
  int64_t neurons;

  std::vector<T> column(int64_t neuron) const {
    std::vector<T> weights(elements.size() / neurons);
    for (size_t input = 0; input < weights.size(); ++input)
      weights[input] = elements[input * neurons + neuron];
    return weights;
  }
};

/// The sizes of one neuron's non-zero weights.
struct Spread {
  double largest = 0;
  double median = 0;

  explicit Spread(std::vector<float> weights) {
    std::erase(weights, 0.0F);
    if (weights.empty())
      return;
    for (float &weight : weights)
      weight = std::abs(weight);
    const auto ranked = [&](size_t rank) -> double {
      std::ranges::nth_element(weights, weights.begin() + rank);
      return weights[rank];
    };
    largest = std::ranges::max(weights);
    median = (ranked((weights.size() - 1) / 2) + ranked(weights.size() / 2)) / 2;
  }

  bool hasOutlier() const { return largest > kOutlierRatio * median; }

  /// The largest shift after which the weights are within `limit`.
  int shiftToFit(double limit) const {
    if (largest == 0)
      return 0;
    const int shift = std::ilogb(limit) - std::ilogb(largest);
    return std::min(kLargestShift, std::ldexp(largest, shift) <= limit ? shift : shift - 1);
  }
};

struct IntWeights {
  int64_t limbs;
  Matrix<int32_t> matrix;
  std::vector<float> scales;
};

IntWeights roundWeights(const Matrix<float> &weights) {
  std::vector<Spread> spreads;
  spreads.reserve(weights.neurons);
  for (int64_t neuron = 0; neuron < weights.neurons; ++neuron)
    spreads.emplace_back(weights.column(neuron));
  const int64_t limbs = kUsualLimbs + llvm::any_of(spreads, std::mem_fn(&Spread::hasOutlier));

  IntWeights rounded{limbs, {std::vector<int32_t>(weights.elements.size()), weights.neurons}, {}};
  for (const Spread &spread : spreads)
    rounded.scales.push_back(
        std::ldexp(1.0F, -spread.shiftToFit(IntLinearOp::largestWeight(limbs))));
  for (const auto [index, weight] : llvm::enumerate(weights.elements))
    rounded.matrix.elements[index] = static_cast<int32_t>(
        std::nearbyint(static_cast<double>(weight) / rounded.scales[index % weights.neurons]));
  return rounded;
}

/// The largest total count under which the positive `weights` cannot take a sum past an int32.
/// At worst, the counts fall on the largest weights, `inputBound` on each.
int64_t headroomOfPositive(std::vector<int32_t> weights, int64_t inputBound) {
  std::erase_if(weights, [](int32_t weight) { return weight <= 0; });
  std::ranges::sort(weights, std::greater());
  int64_t room = INT32_MAX;
  int64_t total = 0;
  for (const int64_t weight : weights) {
    if (weight * inputBound > room)
      return total + room / weight;
    room -= weight * inputBound;
    total += inputBound;
  }
  return INT32_MAX;
}

int32_t headroomOf(const Matrix<int32_t> &weights, int64_t inputBound) {
  int64_t headroom = INT32_MAX;
  for (int64_t neuron = 0; neuron < weights.neurons; ++neuron) {
    std::vector<int32_t> column = weights.column(neuron);
    headroom = std::min(headroom, headroomOfPositive(column, inputBound));
    llvm::transform(column, column.begin(), std::negate());
    headroom = std::min(headroom, headroomOfPositive(std::move(column), inputBound));
  }
  return static_cast<int32_t>(headroom);
}

FailureOr<std::vector<float>> finiteValues(LinearOp linear, Value tensor) {
  FailureOr<std::vector<float>> values = parameterValues(tensor);
  if (failed(values))
    return failure();
  const auto bad = llvm::find_if_not(*values, [](float value) { return std::isfinite(value); });
  if (bad != values->end())
    return linear.emitOpError("needs finite weights, but element ")
           << bad - values->begin() << " of '" << tensor.getDefiningOp<ParamOp>().getName()
           << "' is not";
  return values;
}

void replaceWithIntLinear(LinearOp linear, const IntWeights &weights) {
  auto source = linear.getWeights().getDefiningOp<ParamOp>();
  ImplicitLocOpBuilder builder(source.getLoc(), source);
  const auto createParam = [&](StringRef suffix, ArrayRef<int64_t> shape, Type element,
                               auto values) -> Value {
    return builder.create<ParamOp>(
        source.getName() + suffix,
        DenseElementsAttr::get(RankedTensorType::get(shape, element), values));
  };
  const Value matrix = createParam("", source.getType().getShape(), builder.getI32Type(),
                                   ArrayRef(weights.matrix.elements));
  const Value scale = createParam(".scale", linear.getType().getShape(), builder.getF32Type(),
                                  ArrayRef(weights.scales));

  // Whether there is a check depends on shapes alone, so that retrained weights fit the same code.
  const int64_t bound = *linear.getInputBound();
  Value headroom;
  if (!IntLinearOp::alwaysFitsInt32(linear.getInput().getType().getSize(), bound, weights.limbs))
    headroom =
        createParam(".headroom", {1}, builder.getI32Type(), headroomOf(weights.matrix, bound));

  linear->replaceAllUsesWith(OpBuilder(linear).create<IntLinearOp>(
      linear.getLoc(), linear.getType(), linear.getNameAttr(), linear.getInput(), matrix, scale,
      linear.getBias(), headroom, weights.limbs, bound));
  linear.erase();
}

LogicalResult chooseFormat(LinearOp linear) {
  FailureOr<std::vector<float>> weights = finiteValues(linear, linear.getWeights());
  if (failed(weights) || (linear.getBias() && failed(finiteValues(linear, linear.getBias()))))
    return failure();
  if (linear.getInput().getType().isReal())
    return success();
  if (!linear.getInputBound())
    return linear.emitOpError("has no bound; run snn-infer-bounds first");
  replaceWithIntLinear(linear, roundWeights({std::move(*weights), linear.getType().getSize()}));
  return success();
}

struct ChooseFormats : impl::ChooseFormatsBase<ChooseFormats> {
  void runOnOperation() override {
    getOperation().walk([&](LinearOp linear) {
      if (failed(chooseFormat(linear)))
        signalPassFailure();
    });
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
