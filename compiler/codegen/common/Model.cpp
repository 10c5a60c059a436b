#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc {

Value storedAs(snn::ScanOp scan, Value frame) {
  if (const Value source = scan.getCarrySource(frame))
    frame = source;
  if (auto loop = frame.getDefiningOp<snn::LoopOp>())
    return loop.getBody()->getTerminator()->getOperand(cast<OpResult>(frame).getResultNumber());
  return frame;
}

int64_t inputSizeOf(snn::GatherOp gather) {
  int64_t size = 0;
  for (const Value input : gather.getInputs())
    size += snn::frameTypeOf(input).getSize();
  return size;
}

SmallVector<snn::CellOp> cellsOf(snn::ModelOp model) {
  SmallVector<snn::CellOp> cells;
  model.walk([&](snn::CellOp cell) { cells.push_back(cell); });
  return cells;
}

SmallVector<snn::CellOp> countingCells(snn::ModelOp model) {
  return llvm::filter_to_vector(cellsOf(model), [](snn::CellOp cell) {
    return cell.getType().getKind() == snn::ValueKind::Counts;
  });
}

int64_t recordedSizeOf(snn::ScanOp scan) {
  int64_t size = 0;
  for (const Value frame : scan.getYield().getOutputs())
    size += snn::frameTypeOf(frame).getSize();
  return size;
}

DenseMap<Value, Array> weightArrays(snn::ModelOp model, Expr arrays) {
  const Array pointers(arrays, arrays.type());
  DenseMap<Value, Array> sources;
  for (auto [index, param] : llvm::enumerate(model.getOps<snn::ParamOp>()))
    sources[param] = {pointers[index].load(), param.getType().getElementType()};
  return sources;
}

} // namespace snncc
