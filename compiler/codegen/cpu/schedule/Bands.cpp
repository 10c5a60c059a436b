// The order in which a layer's neurons go through a block of steps, and the threads that take them.
#include "compiler/codegen/common/Reading.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/kernels/Routes.h"
#include "compiler/codegen/cpu/schedule/Choices.h"
#include "compiler/codegen/cpu/windows/Stamps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <numeric>

using namespace mlir;

namespace snncc::cpu {
namespace {

/// The state of a band of rows takes a quarter of the second cache. Other bands are smaller, since
/// they have no rows in common with their neighbours.
constexpr int64_t kRowBandNeurons = kLevel2Bytes / 4 / sizeof(float);
constexpr int64_t kPlainBandNeurons = kLevel1Bytes / 4 / sizeof(float);
/// A band may grow to this, to hold whole windows of a pool.
constexpr int64_t kLargestJoinedBand = kLevel2Bytes / 2 / sizeof(float);

/// Fewer pixels would not use a panel of weights often enough to pay for fetching it.
constexpr int64_t kFewestGatheredPixels = 128;

/// A small convolution of events gets bands only if gathering wins from the first density on. One
/// that has bands gets the code to gather unless that takes more than the second.
constexpr double kDensityForBands = 0.03;
constexpr double kDensityForGathering = 0.25;

/// A frame this large most likely comes from an event camera, and has few events.
constexpr int64_t kCameraNeurons = 8 * kRowBandNeurons;

/// A quiet step holds the state of a whole pixel in registers.
constexpr int64_t kWidestQuietPixel = 128;

/// Below this many cycles a step, handing a layer to other threads costs about what it saves.
constexpr double kLeastSharedCost = 40'000;

/// Whether a cell scales a real state, as a decay does. It then takes long to come to rest.
bool leaks(snn::MapOp cell) {
  for (auto [before, after] : llvm::zip_equal(cell.getStateArguments(), cell.getNext().getState()))
    if (!isa_and_present<arith::UIToFPOp, arith::SIToFPOp>(after.getDefiningOp()) &&
        llvm::any_of(before.getUsers(), llvm::IsaPred<arith::MulFOp, arith::DivFOp>))
      return true;
  return false;
}

/// Returns the first pool that could be computed in the layer's bands, or null.
snn::LayerOp poolAfter(snn::LayerOp layer) {
  for (Operation *user : layer->getUsers())
    if (snn::LayerOp pool = layerOf(user);
        pool && pool->getBlock() == layer->getBlock() && inputsPerSlice(pool))
      return pool;
  return nullptr;
}

/// Returns a size of whole rows and tiles, and if it can, of whole windows of the pool that
/// follows.
int64_t rowBandOf(snn::LayerOp layer, const snn::Window &window, int64_t wanted) {
  const int64_t rowSize = window.columns.output * window.outputChannels;
  int64_t unit = std::lcm(rowSize, *layer.getTile());
  if (const snn::LayerOp pool = poolAfter(layer))
    if (const int64_t joined = std::lcm(unit, *inputsPerSlice(pool)); joined <= kLargestJoinedBand)
      unit = joined;
  return std::min<int64_t>(llvm::alignTo(wanted, unit), paddedSizeOf(layer));
}

/// A panel is as wide as keeps its weights in the second cache, and has at least four registers.
snn::PanelAttr panelOfEvents(snn::ProductOp product, const CpuIsa &isa) {
  const int64_t lanes = std::max(kLanes, isa.lanesPerRegister);
  const int64_t fitting = isa.level2Bytes * 5 / 8 / (product.getTerms() * int64_t{sizeof(int32_t)});
  const int64_t widest = std::clamp<int64_t>(llvm::bit_floor<uint64_t>(fitting),
                                             4 * isa.lanesPerRegister, 8 * isa.lanesPerRegister);
  const int64_t panels = llvm::divideCeil(product.getChannels(), widest);
  const int64_t columns = llvm::alignTo(llvm::divideCeil(product.getChannels(), panels), lanes);
  return snn::PanelAttr::get(product.getContext(), 1, columns, lanes);
}

void chooseRowBands(snn::ProductOp product, const Costs &costs) {
  snn::LayerOp layer = layerOf(product);
  const snn::Window window = *product.getWindow();
  const bool isReal = product.getInput().getType().isReal();
  const double breakEven = canGather(window) ? costs.breakEven(product) : INFINITY;
  const bool gathers = breakEven < (isReal ? 1 : kDensityForGathering);
  const bool mostlyGathers = gathers && (isReal || breakEven < kDensityForBands);
  const int64_t neurons = layer.getType().getSize();
  // Where panels do the work, the cache is better spent on their weights.
  const int64_t band = rowBandOf(
      layer, window,
      mostlyGathers ? std::max(kRowBandNeurons / 2, kFewestGatheredPixels * window.outputChannels)
                    : kRowBandNeurons);
  if ((mostlyGathers || neurons > kRowBandNeurons) && canHaveBands(layer, band))
    layer.setBand(band);

  if (layer.getBand() && gathers) {
    layer.setPanelAttr(isReal ? panelOfReals(product, costs.isa)
                              : panelOfEvents(product, costs.isa));
    const int64_t inputs =
        Stamps(product).rows.inputs() * window.columns.input * window.inputChannels;
    layer.setGather(static_cast<int64_t>(breakEven * static_cast<double>(inputs)) + 1);
  }
  if (layer.getGather() && mostlyGathers && neurons < kCameraNeurons)
    return;
  // In a loop a band takes one step, which is too short to find that its pixels are at rest.
  const snn::MapOp cell = cellOfSparseLayer(layer);
  layer.setSparse(cell && !leaks(cell) &&
                  !(layer.getBand() && isa<snn::LoopOp>(layer->getParentOp())));
  layer.setQuiet(layer.getBand() && !layer.getSparse() && cellAfterConvolution(layer) &&
                 window.outputChannels <= kWidestQuietPixel);
}

/// Routing wins where the input has only events, or where each lane would be loaded on its own.
bool paysToRoute(snn::LayerOp layer) {
  snn::CoreOpInterface op = layer.getGathering();
  auto source = layer->getParentOfType<snn::ScanOp>()
                    .getStored(op->getOperand(0))
                    .getDefiningOp<snn::LayerOp>();
  return isa<snn::ViewOp>(*op) || (source && source.getSparse() && !source.getBand()) ||
         Reading(op->getOpOperand(0)).strideAcross(kLanes) != 1;
}

bool tryToJoin(snn::LayerOp pool) {
  auto source = pool.getGathering()->getOperand(0).getDefiningOp<snn::LayerOp>();
  if (!source || source->getBlock() != pool->getBlock() || !onlyConvolutionOf(source) ||
      joinedTo(source) || !joinedBandSize(pool, source))
    return false;
  pool->moveAfter(source);
  pool.setJoined(true);
  return true;
}

} // namespace

void chooseBands(snn::LayerOp layer, const Costs &costs) {
  if (const snn::ProductOp convolution = onlyConvolutionOf(layer))
    return chooseRowBands(convolution, costs);
  layer.setRouted(canBeRouted(layer) && paysToRoute(layer));
  if (layer.getGathering() && tryToJoin(layer))
    return;
  // A matrix takes one tile at a time, whose weights then stay in the cache.
  const int64_t tile = layer.getTileAttr().getInt();
  const int64_t band =
      layer.getOps<snn::ProductOp>().empty()
          ? std::min<int64_t>(llvm::alignTo(kPlainBandNeurons, tile), paddedSizeOf(layer))
          : tile;
  if (canHaveBands(layer, band))
    layer.setBand(band);
}

void chooseSharing(ArrayRef<snn::LayerOp> layers, const Costs &costs) {
  SmallVector<snn::LayerOp> shared;
  double sharedCost = 0;
  double otherCost = 0;
  for (snn::LayerOp layer : layers) {
    const double cost = costs.ofLayer(layer);
    const bool isShared = cost >= kLeastSharedCost && bandsOf(layer) > 1;
    if (isShared)
      shared.push_back(layer);
    (isShared || layer.getJoined() ? sharedCost : otherCost) += cost;
  }
  for (snn::LayerOp layer : shared)
    layer.setShared(sharedCost > otherCost);
}

} // namespace snncc::cpu
