#include "compiler/codegen/gpu/Storage.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

/// Shared memory serves 128 bytes at once, here 64 from each of two rows, if these lie in different
/// banks.
int64_t spreadOverBanks(int64_t rowBytes) { return rowBytes | kTileDepth; }

/// A cell's counts fit a byte. Any other layer adds counts up, or copies such sums.
int64_t planesOf(snn::LayerOp layer) {
  const bool isSum = layer.getType().getKind() == snn::ValueKind::Counts &&
                     !layer.getYielded().getDefiningOp<snn::CellOp>();
  return isSum ? 2 : 1;
}

} // namespace

bool multipliesHalves(snn::IntLinearOp product) {
  return product.getMma() && product.getMma()->getWeights() == "f16";
}

int64_t paddedGroupOf(Operation *product) {
  const snn::WindowAttr window = snn::windowOf(product);
  return llvm::alignTo(window ? window.getValue().outputsPerGroup()
                              : snn::frameTypeOf(product->getResult(0)).getSize(),
                       kTileNeurons);
}

int64_t neuronTilesOf(Operation *product) {
  const snn::WindowAttr window = snn::windowOf(product);
  return (window ? window.getValue().groups : 1) * paddedGroupOf(product) / kTileNeurons;
}

Storage::Storage(snn::ScanOp scan) : scan(scan) {
  placeFrame(scan.getInputFrames().front(), /*planes=*/1);
  scan.walk([&](Operation *op) { placeOp(op); });
  for (const Value carried : scan.getCarriedFrames())
    if (FrameLayout &layout = frames[storedAs(scan, carried)]; !layout.kept)
      layout.kept = state.add(IntegerType::get(scan.getContext(), 8), layout.rowBytes);
}

const FrameLayout &Storage::frame(Value value) const {
  return frames.find(storedAs(scan, value))->second;
}

SmallVector<const FrameLayout *> Storage::carriedFrames() const {
  SmallVector<const FrameLayout *> carried;
  for (const FrameLayout &layout : llvm::make_second_range(frames))
    if (layout.kept)
      carried.push_back(&layout);
  return carried;
}

void Storage::placeFrame(Value value, int64_t planes) {
  FrameLayout &layout = frames[value];
  layout.type = snn::frameTypeOf(value);
  layout.planes = planes;
  if (layout.type.isReal()) {
    layout.planeBytes = llvm::alignTo(layout.type.getSize(), kTileNeurons) * sizeof(float);
    // A warp stores a tile's sums to every other row, which this puts in different banks.
    layout.rowBytes = layout.planeBytes + kVectorBytes;
  } else {
    layout.planeBytes = llvm::alignTo(layout.type.getSize(), kTileDepth);
    layout.rowBytes = spreadOverBanks(planes * layout.planeBytes);
  }
  layout.offsetPerRow = rowBytes;
  rowBytes += layout.rowBytes;
}

void Storage::placeOp(Operation *op) {
  Builder types(op);
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](snn::LayerOp layer) { placeFrame(layer, planesOf(layer)); })
      .Case([&](snn::CellOp cell) {
        states[op] = state.add(types.getF32Type(),
                               {std::ssize(cell.getStateNames()), cell.getType().getSize()});
        placeParameters(cell.getParams());
        placeParameters(cell.getInitialParams());
      })
      .Case([&](snn::GatherOp gather) {
        if (const int64_t history = gather.getHistory())
          states[op] = state.add(wideTypeOf(gather.getType()), {history + 1, inputSizeOf(gather)});
        placeParameters(gather.getTable());
      })
      .Case([&](snn::LinearOp product) {
        matrices[op] =
            prepared.add(types.getF32Type(), {product.getWeights().getType().getDimSize(0),
                                              neuronTilesOf(op) * kTileNeurons});
        placeParameters(product.getBias());
      })
      .Case([&](snn::IntLinearOp product) {
        const bool halves = multipliesHalves(product);
        const int64_t limbs = halves ? 1 : product.getLimbs();
        matrices[op] = prepared.add(
            halves ? types.getI16Type() : types.getI8Type(),
            {limbs, neuronTilesOf(op) * kTileNeurons, spreadOverBanks(paddedInputsOf(product))});
        placeParameters({product.getScale(), product.getBias()});
      });
}

void Storage::placeParameters(ValueRange params) {
  for (const Value param : params) {
    if (!param || parameters.contains(param))
      continue;
    const auto type = cast<RankedTensorType>(param.getType());
    parameters[param] =
        prepared.add(type.getElementType(), llvm::alignTo(type.getNumElements(), kTileNeurons));
  }
}

} // namespace snncc::gpu
