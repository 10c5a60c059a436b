#include "compiler/emit/descriptor/DescribeConnections.h"

#include "dialect/Probes.h"
#include "dialect/core/Products.h"

using namespace mlir;

namespace snncc {
namespace {

snn::Window windowOrMatrix(snn::ProductOp product) {
  return product.getWindow().value_or(
      snn::Window{.inputChannels = product.getTerms(), .outputChannels = product.getChannels()});
}

/// Counts the taps that do not lie in the padding, over all outputs.
int64_t tapsInside(const snn::WindowAxis &axis) {
  int64_t count = 0;
  for (int64_t output = 0; output < axis.output; ++output)
    for (int64_t tap = 0; tap < axis.kernel; ++tap)
      count += axis.contains(axis.source(output, tap));
  return count;
}

/// Returns the index of the probe that records `input`, or -1.
int32_t probeOf(snn::ScanOp scan, Value input) {
  for (const auto [index, probe] : llvm::enumerate(probesOf(scan)))
    if (snn::withoutReshapes(probe.frame) == input)
      return static_cast<int32_t>(index);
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
  scan.walk([&](snn::ProductOp product) {
    const Value input = snn::withoutReshapes(product.getInput());
    const snn::Window window = windowOrMatrix(product);
    const int64_t weights = cast<ShapedType>(product.getWeights().getType()).getNumElements();
    const abi::Axis rows = abiAxisOf(window.rows), columns = abiAxisOf(window.columns);
    connections.push_back(abi::CreateConnectionDirect(
        builder, product.getReadableName().str().c_str(), weights,
        weights / window.taps() * tapsInside(window.rows) * tapsInside(window.columns),
        input == scan.getInputFrames().front(), probeOf(scan, input),
        arrays.at(product.getWeights()), window.inputChannels, window.outputChannels, window.groups,
        &rows, &columns, product.isConvolution(),
        product.getAges() ? static_cast<int32_t>(arrays.at(product.getAges())) : -1));
  });
  return connections;
}

bool isSynaptic(snn::ParamOp param) {
  return param.getType().getElementType().isF32() &&
         llvm::any_of(param->getUsers(), llvm::IsaPred<snn::ProductOp>);
}

} // namespace snncc
