#include "compiler/emit/descriptor/DescribeConnections.h"

#include "compiler/codegen/common/Model.h"
#include "dialect/Probes.h"

using namespace mlir;

namespace snncc {
namespace {

snn::Window windowOrMatrix(Operation *product) {
  if (const snn::WindowAttr window = snn::windowOf(product))
    return window.getValue();
  return {.inputChannels = snn::frameTypeOf(product->getOperand(0)).getSize(),
          .outputChannels = snn::frameTypeOf(product->getResult(0)).getSize()};
}

/// Over all outputs, the taps that do not lie in the padding.
int64_t tapsInside(const snn::WindowAxis &axis) {
  int64_t count = 0;
  for (int64_t output = 0; output < axis.output; ++output)
    for (int64_t tap = 0; tap < axis.kernel; ++tap)
      count += axis.contains(axis.source(output, tap));
  return count;
}

/// Delays for each synapse spread a matrix over so many steps, with each weight in one of them.
int64_t spreadOf(snn::ScanOp scan, Value input) {
  auto layer = storedAs(scan, input).getDefiningOp<snn::LayerOp>();
  auto gather = layer ? layer.getYielded().getDefiningOp<snn::GatherOp>() : nullptr;
  return gather && gather.getHistory() ? gather.getType().getSize() / inputSizeOf(gather) : 1;
}

/// -1 if there is none.
int32_t probeOf(snn::ScanOp scan, Value input) {
  for (const auto [index, probe] : llvm::enumerate(probesOf(scan))) {
    const bool isSameStep = !scan.getCarrySource(probe.frame) == !scan.getCarrySource(input);
    if (isSameStep && storedAs(scan, probe.frame) == storedAs(scan, input))
      return static_cast<int32_t>(index);
  }
  return -1;
}

abi::Axis abiAxisOf(const snn::WindowAxis &axis) {
  return {axis.input, axis.output, axis.kernel, axis.stride, axis.dilation, axis.padding};
}

} // namespace

std::vector<flatbuffers::Offset<abi::Connection>>
addConnections(flatbuffers::FlatBufferBuilder &builder, snn::ModelOp prepared) {
  snn::ScanOp scan = prepared.getOnlyScan();
  DenseMap<Value, uint32_t> arrays;
  for (const snn::ParamOp param : prepared.getOps<snn::ParamOp>())
    arrays.try_emplace(param->getResult(0), arrays.size());

  std::vector<flatbuffers::Offset<abi::Connection>> connections;
  scan.walk([&](Operation *product) {
    if (!snn::isProduct(product))
      return;
    const Value input = product->getOperand(0);
    const snn::Window window = windowOrMatrix(product);
    const int64_t perTap = window.inputsPerGroup() * window.outputChannels / spreadOf(scan, input);
    const abi::Axis rows = abiAxisOf(window.rows), columns = abiAxisOf(window.columns);
    connections.push_back(abi::CreateConnectionDirect(
        builder, snn::nameOfProduct(product).str().c_str(), perTap * window.taps(),
        perTap * tapsInside(window.rows) * tapsInside(window.columns),
        input == scan.getInputFrames().front(), probeOf(scan, input),
        arrays.at(product->getOperand(1)), window.inputChannels, window.outputChannels,
        window.groups, &rows, &columns,
        snn::windowOf(product) && snn::windowOf(product).getChannelsFirst()));
  });
  return connections;
}

bool isSynaptic(snn::ParamOp param) {
  return param.getType().getElementType().isF32() &&
         llvm::any_of(param->getUsers(), snn::isProduct);
}

} // namespace snncc
