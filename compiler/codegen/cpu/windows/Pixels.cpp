#include "compiler/codegen/cpu/windows/Pixels.h"

#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/kernels/EventLists.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// Emits body(pixel) for the first of each `group` of adjacent pixels in which any is awake, or for
/// that of each in which none is.
void forEachGroup(const Buffers &buffers, const Convolution &convolution, int64_t group,
                  bool wantsAwake, function_ref<void(Expr)> body) {
  Code &code = buffers.work.code();
  const Stamps &stamps = convolution.stamps;
  const ImageSlots &slots = buffers.storage.image(stamps.product);
  const Array found = slots.pixels.in(buffers.work);

  const IndexList list(found, code.index(0));
  const int64_t groups = stamps.columns.outputs() / group;
  code.loop(convolution.band.rows, [&](Expr y) {
    const Array row = slots.isAwake.in(buffers.work)[y + stamps.rows.border()].unaligned();
    code.loopInStrips(groups, kWordBits / group, [&](Expr first, int64_t width) {
      const int64_t lanes = llvm::alignTo(width, kLanes);
      const Expr flags = row[first * group + stamps.columns.border()]
                             .load(lanes * group)
                             .bitcast(Code::vector(lanes, code.getIntegerType(group * CHAR_BIT)));
      list.append((wantsAwake ? flags != 0 : flags == 0).bitcast(code.getIntegerType(lanes)),
                  y * groups + first, width);
    });
  });
  code.loop(list.end(), [&](Expr index) { body(found[index].load().to(code.i64()) * group); });
}

Expr firstTileOf(const Convolution &convolution, Expr pixel) {
  const snn::Window &window = convolution.stamps.window;
  const int64_t tiles = window.outputChannels / *layerOf(convolution.stamps.product).getTile();
  return (convolution.band.firstRow * window.columns.output + pixel) * tiles;
}

/// Narrow pixels go in groups, so that their lists cost little beside their neurons.
int64_t quietGroupOf(const Stamps &stamps) {
  constexpr int64_t kMostNeurons = 64;
  int64_t group = 1;
  while (stamps.pixelWidth == stamps.window.outputChannels &&
         2 * group * stamps.window.outputChannels <= kMostNeurons &&
         stamps.columns.outputs() % (2 * group) == 0)
    group *= 2;
  return group;
}

} // namespace

void resetPixels(const Buffers &buffers, snn::LayerOp layer) {
  if (!layer.getSparse() && !layer.getQuiet())
    return;
  const Slot &isAwake = buffers.storage.image(onlyConvolutionOf(layer)).isAwake;
  isAwake.in(buffers.work).fill(layer.getSparse() ? 1 : 0, isAwake.elements());
}

void stepAwakePixels(const Buffers &buffers, Cells &cells, const Convolution &convolution,
                     Expr step) {
  Code &code = step.code();
  const Stamps &stamps = convolution.stamps;
  snn::LayerOp layer = layerOf(stamps.product);
  const snn::MapOp cell = cellOfSparseLayer(layer);
  const FrameRow row = FrameRow::at(buffers, layer, step);
  std::optional<EventList> events;
  if (row.slots.events && !stamps.isBanded)
    events.emplace(row);
  if (!events || !isOnlyReadAsEvents(layer)) {
    const auto [firstRow, rows] = convolution.band;
    const int64_t rowSize = stamps.columns.outputs() * stamps.window.outputChannels;
    row.clear({firstRow * rowSize, (firstRow + rows) * rowSize});
  }

  const Array isAwake = buffers.storage.image(stamps.product).isAwake.in(buffers.work);
  forEachGroup(buffers, convolution, 1, /*wantsAwake=*/true, [&](Expr pixel) {
    const Variable unrest(code.constant(Code::vector(layer.getLanes(), code.i32()), 0));
    const Array sums = convolution.sumsOf(pixel);
    code.loop(stamps.window.outputChannels / *layer.getTile(), [&](Expr index) {
      const Tile tile = Tile::of(layer, firstTileOf(convolution, pixel) + index);
      for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
        const Expr neuron = tile.firstNeuronOf(vector);
        const MapStep next =
            cells.step(cell, convolution.take(sums, index, tile, vector), tile, vector);
        unrest |= cells.unrest(cell, next.state, tile, vector);
        row.store(neuron, next.output);
        if (events)
          events->append(neuron, next.output);
      }
    });
    stamps.pixelOf(isAwake, pixel).store(any(unrest.get() != 0).to(code.i8()));
  });
  if (events)
    events->close();
}

void stepQuietPixels(const Buffers &buffers, Cells &cells, const Convolution &convolution,
                     Expr step) {
  Code &code = step.code();
  const Stamps &stamps = convolution.stamps;
  snn::LayerOp layer = layerOf(stamps.product);
  const snn::MapOp cell = cellAfterConvolution(layer);
  const FrameRow row = FrameRow::at(buffers, layer, step);
  const Array isAwake = buffers.storage.image(stamps.product).isAwake.in(buffers.work);
  const int64_t group = quietGroupOf(stamps);
  const int64_t tiles = group * stamps.window.outputChannels / *layer.getTile();

  forEachGroup(buffers, convolution, group, /*wantsAwake=*/false, [&](Expr pixel) {
    const Expr first = firstTileOf(convolution, pixel);
    SmallVector<std::tuple<Tile, int64_t, MapStep>> silent;
    Expr fired;
    for (int64_t index = 0; index < tiles; ++index) {
      const Tile tile = Tile::of(layer, first + index);
      for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
        const MapStep next = cells.stepSilently(cell, convolution.unreached(cell, tile, vector),
                                                cells.load(cell, tile, vector), tile, vector);
        fired = fired ? fired | next.output : next.output;
        silent.emplace_back(tile, vector, next);
      }
    }
    code.when(
        any(fired != 0), [&] { stamps.pixelOf(isAwake, pixel).store(code.constant(code.i8(), 1)); },
        [&] {
          for (const auto &[tile, vector, next] : silent) {
            cells.store(cell, next.state, tile, vector);
            row.store(tile.firstNeuronOf(vector), next.output.like(0));
          }
        });
  });
  forEachGroup(buffers, convolution, group, /*wantsAwake=*/true, [&](Expr pixel) {
    const Expr first = firstTileOf(convolution, pixel);
    const Array sums = convolution.sumsOf(pixel);
    code.loop(tiles, [&](Expr index) {
      const Tile tile = Tile::of(layer, first + index);
      for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
        const Expr input = convolution.take(sums, index, tile, vector);
        row.store(tile.firstNeuronOf(vector), cells.step(cell, input, tile, vector).output);
      }
    });
  });
  resetPixels(buffers, layer);
}

} // namespace snncc::cpu
