#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc {

SmallVector<snn::MapOp> cellsOf(snn::ModelOp model) {
  SmallVector<snn::MapOp> cells;
  model.walk([&](snn::MapOp map) {
    if (map->hasAttr(snn::kPlaceName))
      cells.push_back(map);
  });
  return cells;
}

SmallVector<snn::MapOp> countingCells(snn::ModelOp model) {
  return llvm::filter_to_vector(cellsOf(model), [](snn::MapOp cell) { return cell.getChecked(); });
}

int64_t recordedSizeOf(snn::ScanOp scan) {
  int64_t size = 0;
  for (const Value frame : scan.getYield().getOutputs())
    size += snn::frameTypeOf(frame).getSize();
  return size;
}

snn::LayerOp isolate(snn::ProductOp product) {
  auto layer = product->getParentOfType<snn::LayerOp>();
  if (layer.getOnlyProduct())
    return layer;
  auto own = OpBuilder(layer).create<snn::LayerOp>(product.getLoc(), product.getResult());
  product.getResult().replaceAllUsesExcept(own, own.getBody()->getTerminator());
  product->moveBefore(own.getBody()->getTerminator());
  return own;
}

} // namespace snncc
