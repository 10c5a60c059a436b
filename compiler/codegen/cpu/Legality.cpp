#include "compiler/codegen/cpu/Legality.h"

#include "compiler/codegen/cpu/kernels/Routes.h"
#include "compiler/codegen/cpu/kernels/Stamps.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// The most values in a convolution's image or its stamps. It keeps offsets far from overflowing.
constexpr int64_t kMostStampedValues = int64_t{1} << 32;

bool isTooLarge(ArrayRef<int64_t> shape) {
  double values = 1; // The product may overflow an integer.
  for (const int64_t extent : shape)
    values *= static_cast<double>(extent);
  return values > kMostStampedValues;
}

/// The border grows with the dilation, and the phases with the stride, whatever the image's size.
LogicalResult verifyStampsFit(Operation *product) {
  const Stamps stamps(product);
  if (!isTooLarge(stamps.imageShape()) && !isTooLarge(stamps.weightShape()))
    return success();
  InFlightDiagnostic error = emitError(product->getLoc());
  error << "the convolution '" << cast<snn::ProductOp>(product).getReadableName()
        << "' would take more than " << kMostStampedValues << " values of a CPU's memory";
  error.attachNote() << "its window reaches too far; check its dilation, stride and padding";
  return error;
}

LogicalResult verifyLayer(snn::LayerOp layer) {
  if (layer.getTile().value_or(1) % kLanes != 0)
    return layer.emitOpError("needs a tile that is a multiple of ") << kLanes;
  if (layer.getLookup() > uint64_t{kLanes})
    return layer.emitOpError("can look up at most ") << kLanes << " inputs at a time";
  if (layer.getRouted() && !canBeRouted(layer))
    return layer.emitOpError("cannot be routed: it must gather each spike or count of one frame "
                             "at most once");
  if (layer.getSparse() && !cellOfSparseLayer(layer))
    return layer.emitOpError("cannot be sparse: it must be an integer convolution without a bias "
                             "and its spiking cell, in tiles that divide the channels");
  for (snn::RealProductOp product : layer.getOps<snn::RealProductOp>())
    if (!product.getInput().getType().isReal())
      return product.emitOpError("has no integer weights; run snn-choose-formats first");
  for (Operation &op : *layer.getBody())
    if (snn::windowOf(&op) && failed(verifyStampsFit(&op)))
      return failure();
  return success();
}

} // namespace

bool canLookUp(Operation *op) {
  auto product = dyn_cast<snn::IntProductOp>(op);
  return product && !product.getWindow() &&
         product.getInput().getType().getKind() == snn::ValueKind::Spikes;
}

bool canMeasureCoverage(Operation *product) {
  auto exact = dyn_cast<snn::IntProductOp>(product);
  return exact && llvm::isUInt<32>(exact.getInput().getType().getSize() * exact.getInputBound());
}

snn::MapOp cellOfSparseLayer(snn::LayerOp layer) {
  auto product = dyn_cast<snn::IntProductOp>(layer.getBody()->front());
  if (!product || !product.getWindow() || product.getBias() || !Stamps(product).tilesLieInPixels)
    return nullptr;
  auto cell = dyn_cast<snn::MapOp>(product->getNextNode());
  const bool isAll = cell && layer.getYielded() == cell && isa<snn::YieldOp>(cell->getNextNode());
  const bool takesSums = isAll && llvm::equal(cell.getInputs(), product->getResults());
  return takesSums && !cell.getType().isReal() ? cell : nullptr;
}

bool isOnlyReadAsEvents(Value frame) {
  return llvm::all_of(frame.getUsers(), [](Operation *user) {
    auto layer = user->getParentOfType<snn::LayerOp>();
    if (snn::isViewInPlace(user))
      return isOnlyReadAsEvents(user->getResult(0));
    return isa<snn::IntProductOp>(user) ? !layer.getLookup() : layer && layer.getRouted();
  });
}

LogicalResult verifySchedule(snn::ScanOp scan) {
  return failure(scan.walk([](snn::LayerOp layer) -> WalkResult { return verifyLayer(layer); })
                     .wasInterrupted());
}

} // namespace snncc::cpu
