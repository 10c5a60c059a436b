#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {

const Tensor &Call::input(size_t index) const {
  if (!has(index))
    refuse(fmt::format("it lacks its input {}", index));
  return *given[index];
}

SmallVector<Tensor> Call::inputs() const {
  SmallVector<Tensor> all{input(0)};
  for (size_t index = 1; index < given.size(); ++index)
    all.push_back(input(index));
  return all;
}

Frame Call::constant(size_t index) const {
  if (!input(index).isConstant())
    refuse(fmt::format("its input {} depends on the model's input, but must be fixed", index),
           "weights of convolutions and norms, indices and shapes are known when snncc compiles");
  return input(index).frame();
}

Shape Call::integers(size_t index) const {
  constexpr double kFarthest = 0x1p60; // Exporters write the ends of int64 for an open range.
  Shape whole;
  for (const double value : constant(index).node->values) {
    require(value == std::trunc(value), "it needs whole numbers");
    whole.push_back(static_cast<int64_t>(std::clamp(value, -kFarthest, kFarthest)));
  }
  return whole;
}

double Call::number(size_t index) const {
  require(constant(index).size() == 1, "it needs a single number");
  return constant(index).node->values.front();
}

const proto::AttributeProto *Call::attribute(std::string_view name) const {
  for (const proto::AttributeProto &attribute : node.attribute())
    if (attribute.name() == name)
      return &attribute;
  return nullptr;
}

int64_t Call::integer(std::string_view name, int64_t otherwise) const {
  return attribute(name) ? attribute(name)->i() : otherwise;
}

double Call::real(std::string_view name, double otherwise) const {
  return attribute(name) ? attribute(name)->f() : otherwise;
}

std::string Call::text(std::string_view name, std::string_view otherwise) const {
  return attribute(name) ? attribute(name)->s() : std::string(otherwise);
}

Shape Call::list(std::string_view name, Shape otherwise) const {
  if (const proto::AttributeProto *found = attribute(name))
    return {found->ints().begin(), found->ints().end()};
  return otherwise;
}

int64_t fromFront(int64_t position, int64_t count) {
  if (position < -count || position >= count)
    refuse(fmt::format("it asks for axis or index {}, of {}", position, count));
  return snn::axisFromFront(position, count);
}

Shape sortedAxes(Shape axes, int64_t rank) {
  for (int64_t &axis : axes)
    axis = fromFront(axis, rank);
  llvm::sort(axes);
  require(std::ranges::adjacent_find(axes) == axes.end(), "it names an axis twice");
  return axes;
}

} // namespace snncc::onnx
