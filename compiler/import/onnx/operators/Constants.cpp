// The operators that make constants.
#include "compiler/import/Limits.h"
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {
namespace {

Tensor vectorOf(const Call &call, const auto &numbers, Element element) {
  const std::vector<double> values(numbers.begin(), numbers.end());
  return Tensor::of(call.graph.constant(std::ssize(values), values, element != Element::Real),
                    element);
}

Tensor scalarOf(const Call &call, double value, Element element) {
  return Tensor::of(call.graph.constant({}, {value}, element != Element::Real), element);
}

Results constant(const Call &call) {
  if (const auto *value = call.attribute("value"))
    return call.file.read(value->t(), call.graph, /*keepsName=*/false);
  if (const auto *value = call.attribute("value_float"))
    return scalarOf(call, value->f(), Element::Real);
  if (const auto *value = call.attribute("value_int"))
    return scalarOf(call, static_cast<double>(value->i()), Element::Integer);
  if (const auto *value = call.attribute("value_floats"))
    return vectorOf(call, value->floats(), Element::Real);
  if (const auto *value = call.attribute("value_ints"))
    return vectorOf(call, value->ints(), Element::Integer);
  refuse("it holds no numbers");
}

Results constantOfShape(const Call &call) {
  const auto *value = call.attribute("value");
  const Tensor fill = value ? call.file.read(value->t(), call.graph, /*keepsName=*/false)
                            : scalarOf(call, 0, Element::Real);
  return call.tensors.broadcast(call.tensors.reshape(fill, {}), call.integers(0));
}

Results shape(const Call &call) {
  const ArrayRef<int64_t> extents = call.input().shape;
  const auto bound = [&](std::string_view name, int64_t otherwise) {
    const int64_t rank = std::ssize(extents);
    return snn::axisFromFront(std::clamp(call.integer(name, otherwise), -rank, rank), rank);
  };
  const ArrayRef<int64_t> front = extents.take_front(bound("end", std::ssize(extents)));
  return vectorOf(call, front.drop_front(std::min(bound("start", 0), std::ssize(front))),
                  Element::Integer);
}

Results range(const Call &call) {
  const double start = call.number(0);
  const double step = call.number(2);
  const double count = std::ceil((call.number(1) - start) / step);
  require(count <= kMostValues, "its range is too long");
  const Element element = call.input().element;
  std::vector<double> values(static_cast<size_t>(std::max(count, 0.0)));
  for (const auto [index, value] : llvm::enumerate(values)) {
    value = start + static_cast<double>(index) * step;
    if (element == Element::Real)
      value = static_cast<float>(value);
  }
  return vectorOf(call, values, element);
}

} // namespace

void addConstantRules(Rules &rules) {
  rules["Constant"] = constant;
  rules["ConstantOfShape"] = constantOfShape;
  rules["Range"] = range;
  rules["Shape"] = shape;
  rules["Size"] = [](const Call &call) {
    return scalarOf(call, static_cast<double>(sizeOf(call.input().shape)), Element::Integer);
  };
}

} // namespace snncc::onnx
