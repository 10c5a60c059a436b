#include "compiler/import/onnx/frames/Evaluate.h"

#include <cmath>
#include <numeric>

namespace snncc::onnx {
namespace {

using Values = std::vector<double>;

/// Returns, for each index of `shape` in row-major order, its product with `strides`.
std::vector<int64_t> offsetsOf(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  std::vector<int64_t> offsets{0};
  for (const auto [extent, stride] : llvm::zip_equal(shape, strides)) {
    std::vector<int64_t> longer;
    longer.reserve(offsets.size() * extent);
    for (const int64_t offset : offsets)
      for (int64_t index = 0; index < extent; ++index)
        longer.push_back(offset + index * stride);
    offsets = std::move(longer);
  }
  return offsets;
}

std::vector<int64_t> broadcastOffsets(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  Shape strides(to.size() - from.size(), 0);
  for (const auto [extent, stride] : llvm::zip_equal(from, snn::rowMajorStrides(from)))
    strides.push_back(extent == 1 ? 0 : stride);
  return offsetsOf(to, strides);
}

Values pick(const Values &values, ArrayRef<int64_t> offsets) {
  Values picked(offsets.size());
  llvm::transform(offsets, picked.begin(), [&](int64_t offset) { return values[offset]; });
  return picked;
}

double apply(Op op, double a, double b, double c) {
  // clang-format off
  switch (op) {
  case Op::Neg:            return -a;
  case Op::Abs:            return std::abs(a);
  case Op::Sqrt:           return std::sqrt(a);
  case Op::Exp:            return std::exp(a);
  case Op::Log:            return std::log(a);
  case Op::Tanh:           return std::tanh(a);
  case Op::Erf:            return std::erf(a);
  case Op::Sin:            return std::sin(a);
  case Op::Cos:            return std::cos(a);
  case Op::Sigmoid:        return 1 / (1 + std::exp(-a));
  case Op::Floor:          return std::floor(a);
  case Op::Ceil:           return std::ceil(a);
  case Op::Round:          return std::nearbyint(a);
  case Op::Trunc:          return std::trunc(a);
  case Op::Add:            return a + b;
  case Op::Sub:            return a - b;
  case Op::Mul:            return a * b;
  case Op::Div:            return a / b;
  case Op::Pow:            return std::pow(a, b);
  case Op::Min:            return a < b ? a : b;
  case Op::Max:            return a > b ? a : b;
  case Op::Greater:        return a > b;
  case Op::GreaterOrEqual: return a >= b;
  case Op::Equal:          return a == b;
  case Op::And:            return a != 0 && b != 0;
  case Op::Or:             return a != 0 || b != 0;
  case Op::Xor:            return (a != 0) != (b != 0);
  case Op::Select:         return a != 0 ? b : c;
  default:                 return a;
  }
  // clang-format on
}

Values elementwise(const Node &node) {
  const auto operands = llvm::map_to_vector(
      node.operands, [&](const Frame &operand) { return broadcastValues(operand, node.shape); });
  Values result(sizeOf(node.shape));
  for (size_t index = 0; index < result.size(); ++index) {
    const auto at = [&](size_t which) {
      return which < operands.size() ? operands[which][index] : 0;
    };
    result[index] = apply(node.op, at(0), at(1), at(2));
  }
  return result;
}

Values permute(const Node &node) {
  const Shape strides = snn::rowMajorStrides(node.operands[0].shape);
  const auto permuted =
      llvm::map_to_vector(node.numbers, [&](int64_t axis) { return strides[axis]; });
  return pick(node.operands[0].node->values, offsetsOf(node.shape, permuted));
}

Values matMul(const Node &node) {
  const Frame &lhs = node.operands[0];
  const Frame &rhs = node.operands[1];
  const auto stack = [](ArrayRef<int64_t> shape) { return shape.drop_back(2); };
  const int64_t rows = node.shape.end()[-2];
  const int64_t columns = node.shape.back();
  const int64_t terms = lhs.shape.back();
  Values result(sizeOf(node.shape));
  double *sums = result.data();
  for (const auto [left, right] :
       llvm::zip_equal(broadcastOffsets(stack(lhs.shape), stack(node.shape)),
                       broadcastOffsets(stack(rhs.shape), stack(node.shape))))
    for (int64_t row = 0; row < rows; ++row, sums += columns)
      for (int64_t term = 0; term < terms; ++term)
        for (int64_t column = 0; column < columns; ++column)
          sums[column] += lhs.node->values[(left * rows + row) * terms + term] *
                          rhs.node->values[(right * terms + term) * columns + column];
  return result;
}

/// Calls `visit(output pixel, tap, input pixel)` for each tap that lies outside the padding.
void forEachTap(const Node &node, llvm::function_ref<void(int64_t, int64_t, int64_t)> visit) {
  const Sliding sliding = Sliding::fromNumbers(node.numbers);
  const auto axisAt = [&](int64_t axis) {
    return snn::WindowAxis{node.operands[0].shape[axis + 1],
                           node.shape[axis + 1],
                           sliding.kernel[axis],
                           sliding.stride[axis],
                           sliding.dilation[axis],
                           sliding.before[axis]};
  };
  const snn::WindowAxis rows = sliding.rank() == 2 ? axisAt(0) : snn::WindowAxis();
  const snn::WindowAxis columns = axisAt(sliding.rank() - 1);
  for (int64_t pixel = 0; pixel < rows.output * columns.output; ++pixel)
    for (int64_t tap = 0; tap < rows.kernel * columns.kernel; ++tap) {
      const int64_t row = rows.source(pixel / columns.output, tap / columns.kernel);
      const int64_t column = columns.source(pixel % columns.output, tap % columns.kernel);
      if (rows.contains(row) && columns.contains(column))
        visit(pixel, tap, row * columns.input + column);
    }
}

Values convolve(const Node &node) {
  const Frame &image = node.operands[0];
  const Frame &weights = node.operands[1];
  const int64_t outputs = node.shape[0];
  const int64_t inputs = weights.shape[1];
  const int64_t outputsPerGroup = outputs / (image.shape[0] / inputs);
  const int64_t taps = weights.size() / outputs / inputs;
  const int64_t inputPixels = image.size() / image.shape[0];
  const int64_t outputPixels = sizeOf(node.shape) / outputs;
  Values result(sizeOf(node.shape));
  for (size_t index = 0; node.operands.size() > 2 && index < result.size(); ++index)
    result[index] = node.operands[2].node->values[index / outputPixels];
  if (image.node->literal() == 0) // Neurons at rest are silent, and their frames may be large.
    return result;
  forEachTap(node, [&](int64_t pixel, int64_t tap, int64_t source) {
    for (int64_t output = 0; output < outputs; ++output)
      for (int64_t input = 0; input < inputs; ++input)
        result[output * outputPixels + pixel] +=
            image.node->values[(output / outputsPerGroup * inputs + input) * inputPixels + source] *
            weights.node->values[(output * inputs + input) * taps + tap];
  });
  return result;
}

Op combinerOf(Op op) { return op == Op::MaxPool || op == Op::Largest ? Op::Max : Op::Add; }

Values emptyTotals(const Node &node) {
  return Values(sizeOf(node.shape), combinerOf(node.op) == Op::Max ? -INFINITY : 0);
}

Values pool(const Node &node) {
  const Values &image = node.operands[0].node->values;
  const int64_t channels = node.shape[0];
  Values result = emptyTotals(node);
  forEachTap(node, [&](int64_t pixel, int64_t /*tap*/, int64_t source) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      double &total = result[channel * (result.size() / channels) + pixel];
      total =
          apply(combinerOf(node.op), total, image[channel * (image.size() / channels) + source], 0);
    }
  });
  return result;
}

Values reduce(const Node &node) {
  const Frame &input = node.operands[0];
  Shape kept = input.shape;
  for (const int64_t axis : node.numbers)
    kept[axis] = 1;
  Values result = emptyTotals(node);
  for (const auto [value, offset] :
       llvm::zip_equal(input.node->values, broadcastOffsets(kept, input.shape)))
    result[offset] = apply(combinerOf(node.op), result[offset], value, 0);
  return result;
}

Values eachRow(const Node &node, llvm::function_ref<void(llvm::MutableArrayRef<double>)> change) {
  Values result = node.operands[0].node->values;
  for (size_t first = 0; first < result.size(); first += node.shape.back())
    change(llvm::MutableArrayRef(result).slice(first, node.shape.back()));
  return result;
}

void softmax(llvm::MutableArrayRef<double> row) {
  const double largest = *llvm::max_element(row);
  double total = 0;
  for (double &value : row)
    total += value = std::exp(value - largest);
  for (double &value : row)
    value /= total;
}

double normalised(const Node &node, double value, double mean, double variance, int64_t channel) {
  const auto of = [&](size_t operand) -> const Values & {
    return node.operands[operand].node->values;
  };
  return (value - mean) / std::sqrt(variance + of(1)[0]) * of(2)[channel] + of(3)[channel];
}

Values layerNorm(const Node &node) {
  return eachRow(node, [&](llvm::MutableArrayRef<double> row) {
    const auto count = static_cast<double>(row.size());
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / count;
    double variance = 0;
    for (const double value : row)
      variance += (value - mean) * (value - mean) / count;
    for (const auto [index, value] : llvm::enumerate(row))
      value = normalised(node, value, mean, variance, index);
  });
}

Values batchNorm(const Node &node) {
  const int64_t axis = node.numbers[0];
  const int64_t stride = sizeOf(ArrayRef(node.shape).drop_front(axis + 1));
  Values result = node.operands[0].node->values;
  for (const auto [index, value] : llvm::enumerate(result)) {
    const int64_t channel = index / stride % node.shape[axis];
    value = normalised(node, value, node.operands[4].node->values[channel],
                       node.operands[5].node->values[channel], channel);
  }
  return result;
}

} // namespace

Values evaluate(const Node &node) {
  switch (node.op) {
  case Op::Permute:
    return permute(node);
  case Op::Slice:
    return ArrayRef(node.operands[0].node->values).slice(node.numbers[0], sizeOf(node.shape));
  case Op::Concat: {
    Values all;
    for (const Frame &part : node.operands)
      llvm::append_range(all, part.node->values);
    return all;
  }
  case Op::MatMul:
    return matMul(node);
  case Op::Conv:
    return convolve(node);
  case Op::SumPool:
  case Op::MaxPool:
    return pool(node);
  case Op::Sum:
  case Op::Largest:
    return reduce(node);
  case Op::Softmax:
    return eachRow(node, softmax);
  case Op::BatchNorm:
    return batchNorm(node);
  case Op::LayerNorm:
    return layerNorm(node);
  default:
    assert(isElementwise(node.op) && "the other ops have no operands, or are made after folding");
    return elementwise(node);
  }
}

double costOf(const Node &node) {
  int64_t terms = 1;
  if (node.op == Op::MatMul)
    terms = node.operands[0].shape.back();
  else if (node.op == Op::Conv && node.operands[0].node->literal() != 0)
    terms = node.operands[1].size() / node.shape[0];
  else if (node.op == Op::SumPool || node.op == Op::MaxPool)
    terms = sizeOf(Sliding::fromNumbers(node.numbers).kernel);
  return static_cast<double>(sizeOf(node.shape)) * static_cast<double>(terms) +
         static_cast<double>(node.op == Op::Slice ? 0 : node.operands[0].size());
}

Values broadcastValues(const Frame &constant, ArrayRef<int64_t> shape) {
  const Values &values = constant.node->values;
  if (std::ssize(values) == sizeOf(shape))
    return values;
  if (values.size() == 1)
    return Values(sizeOf(shape), values.front());
  return pick(values, broadcastOffsets(constant.shape, shape));
}

bool agree(const Node &first, const Node &second, double tolerance) {
  if (&first == &second)
    return true;
  const Values &a = first.values;
  const Values &b = second.values;
  if (a.empty() || b.empty() || (a.size() != b.size() && a.size() != 1 && b.size() != 1))
    return false;
  for (size_t index = 0; index < std::max(a.size(), b.size()); ++index) {
    const double x = a[a.size() == 1 ? 0 : index];
    const double y = b[b.size() == 1 ? 0 : index];
    const bool isClose =
        std::isfinite(x) && std::abs(x - y) <= tolerance * std::max(1.0, std::abs(x));
    if (x != y && !isClose && !(std::isnan(x) && std::isnan(y)))
      return false;
  }
  return true;
}

} // namespace snncc::onnx
