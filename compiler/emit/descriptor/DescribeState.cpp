// A saved state holds the cells' variables, then the carried frames, then the delay lines, each in
// the order of the source model. Within a frame, values lie as its parameters do in the weight
// file. So no schedule and no probe moves a value.
#include "compiler/emit/descriptor/DescribeState.h"

#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/common/State.h"
#include "runtime/io/Text.h"

using namespace mlir;

namespace snncc {
namespace {

struct Part {
  /// Sorts the parts as they are saved. Those with the same rank hold the same values.
  std::array<size_t, 3> rank;
  std::string description;
  int64_t elements;
  int64_t rows = 1;
  int64_t largest = 0;
  bool isVoltage = false;
};

/// Zero for reals.
int64_t largestValueOf(snn::ScanOp scan, Value frame) {
  const snn::FrameType type = snn::frameTypeOf(frame);
  if (type.getKind() != snn::ValueKind::Counts)
    return type.isReal() ? 0 : 1;
  auto layer = storedAs(scan, frame).getDefiningOp<snn::LayerOp>();
  const bool mayBeSum = layer && !layer.getYielded().getDefiningOp<snn::CellOp>();
  return mayBeSum ? snn::kLargestCountSum : snn::kLargestCount;
}

std::vector<Part> listParts(const CompiledModel &compiled) {
  snn::ModelOp model = compiled.model();
  snn::ScanOp scan = model.getOnlyScan();
  std::vector<Part> parts;
  const auto addVariable = [&](snn::CellOp cell, size_t variable) {
    const auto original = cell->getAttrOfType<StringAttr>(snn::kCopyOfName);
    const StringAttr layer = original ? original : cell.getNameAttr();
    const size_t position = llvm::find(compiled.layerNames, layer) - compiled.layerNames.begin();
    const std::string name = cell.getStateVariables()[variable].name.str();
    parts.push_back({.rank = {0, position, variable},
                     .description = io::concat("state '", name, "' of layer '", layer.str(), "'"),
                     .elements = cell.getType().getSize(),
                     .isVoltage = name == "v"});
  };
  const auto addCarried = [&](Value frame) {
    const size_t position = cast<BlockArgument>(frame).getArgNumber();
    parts.push_back({{1, position, 0},
                     "a carried frame",
                     snn::frameTypeOf(frame).getSize(),
                     1,
                     largestValueOf(scan, frame)});
  };
  const auto addDelayLine = [&](snn::GatherOp gather) {
    const size_t position =
        std::distance(model.getBody()->begin(), gather.getTable().getDefiningOp()->getIterator());
    parts.push_back({{2, position, 0},
                     "a delay line",
                     inputSizeOf(gather),
                     static_cast<int64_t>(gather.getHistory()),
                     largestValueOf(scan, gather.getInputs().front())});
  };
  visitState(model, {addVariable, addCarried, addDelayLine});
  return parts;
}

} // namespace

std::vector<flatbuffers::Offset<abi::StatePart>>
addStateParts(flatbuffers::FlatBufferBuilder &builder, const CompiledModel &compiled) {
  const std::vector<Part> parts = listParts(compiled);
  std::map<std::array<size_t, 3>, int64_t> firsts; // Each part's size, until they are summed.
  for (const Part &part : parts)
    firsts[part.rank] = part.rows * part.elements;
  int64_t end = 0;
  for (int64_t &first : llvm::make_second_range(firsts))
    end += std::exchange(first, end);

  std::vector<flatbuffers::Offset<abi::StatePart>> added;
  added.reserve(parts.size());
  for (const Part &part : parts)
    added.push_back(abi::CreateStatePartDirect(builder, part.description.c_str(), part.elements,
                                               part.rows, part.largest, firsts.at(part.rank),
                                               part.isVoltage));
  return added;
}

} // namespace snncc
