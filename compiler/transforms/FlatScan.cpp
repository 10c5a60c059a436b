#include "compiler/transforms/FlatScan.h"

#include "compiler/transforms/Parameters.h"

using namespace mlir;

namespace snncc {

Value FlatScan::parameter(Value like, ArrayRef<int64_t> shape, ArrayRef<float> values) {
  return OpBuilder(scan).create<snn::ParamOp>(
      like.getLoc(), like.getDefiningOp<snn::ParamOp>().getName(),
      DenseElementsAttr::get(RankedTensorType::get(shape, getF32Type()), values));
}

Value FlatScan::perNeuron(Value param, const Order &order) {
  const auto type = cast<RankedTensorType>(param.getType());
  if (type.getRank() == 1 && order.isRowMajor())
    return param;
  return parameter(param, type.getNumElements(), order.applyTo(*parameterValues(param), 1));
}

FlatFrame FlatScan::gather(const Gathering &gathering, snn::FrameType result, const Order &order) {
  SmallVector<Value> inputs;
  SmallVector<int64_t> firstEntries = {0};
  for (const FlatFrame &input : gathering.inputs) {
    inputs.push_back(input.value);
    firstEntries.push_back(firstEntries.back() + input.type().getSize());
  }

  const int64_t size = result.getSize();
  std::vector<int32_t> entries(gathering.taps * size, -1);
  for (int64_t tap = 0; tap < gathering.taps; ++tap)
    for (int64_t index = 0; index < size; ++index)
      if (const std::optional<Source> source = gathering.sourceOf(index, tap))
        entries[tap * size + order[index]] = source->age * firstEntries.back() +
                                             firstEntries[source->input] +
                                             gathering.inputs[source->input].order[source->index];

  const auto tableType = RankedTensorType::get({gathering.taps, size}, getI32Type());
  const Value table = OpBuilder(scan).create<snn::ParamOp>(
      getLoc(), "table", DenseElementsAttr::get(tableType, ArrayRef(entries)));
  return {create<snn::GatherOp>(flattened(result), table, inputs, gathering.history), order};
}

Value FlatScan::reordered(const FlatFrame &frame, const Order &order) {
  if (frame.order == order)
    return frame.value;
  const auto itself = [](int64_t index, int64_t /*tap*/) { return Source{index}; };
  return gather({.inputs = {frame}, .sourceOf = itself}, frame.type(), order).value;
}

} // namespace snncc
