// A saved state holds the cells' variables, then the carried frames, then the delay lines, each in
// the order of the source model. A frame's values are in row-major order. So no layout, no schedule
// and no probe moves a value.
#include "compiler/emit/descriptor/DescribeState.h"

#include "compiler/codegen/common/State.h"
#include "runtime/support/Text.h"

using namespace mlir;

namespace snncc {
namespace {

struct Part {
  /// Sorts the parts as they are saved. Those with the same rank hold the same values.
  std::array<int64_t, 3> rank;
  std::string description;
  snn::FrameType frame;
  int64_t rows = 1;
  bool isVoltage = false;
};

std::vector<Part> listParts(snn::ModelOp model) {
  std::vector<Part> parts;
  const auto addVariable = [&](snn::MapOp cell, size_t variable) {
    const std::string name = cell.getStateVariables()[variable].name.str();
    const auto original = cell->getAttrOfType<StringAttr>(snn::kCopyOfName);
    const std::string layer = (original ? original : cell.getNameAttr()).str();
    parts.push_back(
        {.rank = {0, snn::placeOf(cell), static_cast<int64_t>(variable)},
         .description = fmt::format("state '{}' of layer '{}'", name, layer),
         .frame =
             cell.getType().withKind(snn::ValueKind::Real).withOrder(cell.getType().getOrder()),
         .isVoltage = name == "v"});
  };
  const auto addCarried = [&](Value frame) {
    parts.push_back({{1, cast<BlockArgument>(frame).getArgNumber(), 0},
                     "a carried frame",
                     snn::frameTypeOf(frame)});
  };
  const auto addDelayLine = [&](snn::HistoryOp history) {
    parts.push_back({{2, snn::placeOf(history), 0},
                     "a delay line",
                     history.getInput().getType(),
                     history.getStepsAttr().getInt()});
  };
  visitState(model, {addVariable, addCarried, addDelayLine});
  return parts;
}

} // namespace

std::vector<flatbuffers::Offset<abi::StatePart>>
addStateParts(flatbuffers::FlatBufferBuilder &builder, const CompiledModel &compiled) {
  const std::vector<Part> parts = listParts(compiled.model());
  std::map<std::array<int64_t, 3>, int64_t> firsts; // These hold sizes at first, then offsets.
  for (const Part &part : parts)
    firsts[part.rank] = part.rows * part.frame.getSize();
  int64_t end = 0;
  for (int64_t &first : llvm::make_second_range(firsts))
    end += std::exchange(first, end);

  std::vector<flatbuffers::Offset<abi::StatePart>> added;
  added.reserve(parts.size());
  for (const auto &[rank, description, frame, rows, isVoltage] : parts) {
    std::vector<abi::StateAxis> axes;
    for (const auto [extent, stride] : llvm::zip_equal(frame.getShape(), frame.getStrides()))
      axes.emplace_back(extent, stride);
    added.push_back(abi::CreateStatePartDirect(builder, description.c_str(), frame.getSize(), rows,
                                               frame.isReal() ? 0 : frame.getLargest(),
                                               firsts.at(rank), isVoltage,
                                               frame.isRowMajor() ? nullptr : &axes));
  }
  return added;
}

} // namespace snncc
