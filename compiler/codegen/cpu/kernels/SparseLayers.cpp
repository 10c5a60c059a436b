#include "compiler/codegen/cpu/kernels/SparseLayers.h"

#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/kernels/Convolutions.h"
#include "compiler/codegen/cpu/kernels/EventLists.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

Operation *productOf(snn::LayerOp layer) { return &layer.getBody()->front(); }

/// Emits `body` for each awake pixel. `body` returns an i1 that says whether the pixel stays awake.
void forEachAwakePixel(const Buffers &buffers, Operation *product, function_ref<Expr(Expr)> body) {
  Code &code = buffers.scratch.code();
  const Stamps stamps(product);
  const Array isAwake = buffers.storage.image(product).isAwake.in(buffers.scratch).unaligned();
  const Array awake = buffers.storage.image(product).awake.in(buffers.scratch);

  const IndexList list(awake, code.index(0));
  const int64_t columns = stamps.window.columns.output;
  code.loop(stamps.window.rows.output, [&](Expr y) {
    const Array row = isAwake[y + stamps.rows.border()][stamps.columns.border()];
    code.loopInStrips(columns, kWordBits, [&](Expr x, int64_t width) {
      const int64_t lanes = llvm::alignTo(width, kLanes);
      list.append((row[x].load(lanes) != 0).bitcast(code.getIntegerType(lanes)), y * columns + x,
                  width);
    });
  });
  code.loop(list.end(), [&](Expr index) {
    const Expr pixel = awake[index].load().to(code.i64());
    stamps.pixelOf(isAwake, pixel).store(body(pixel).to(code.i8()));
  });
}

} // namespace

void wakeAllPixels(const Buffers &buffers, snn::LayerOp layer) {
  const Slot &isAwake = buffers.storage.image(productOf(layer)).isAwake;
  isAwake.in(buffers.scratch).fill(1, isAwake.bytes());
}

void stepAwakePixels(const Buffers &buffers, Cells &cells, snn::LayerOp layer, Expr step) {
  Code &code = step.code();
  const snn::MapOp cell = cellOfSparseLayer(layer);
  const Convolution convolution(buffers, productOf(layer), step);
  const FrameRow row = FrameRow::at(buffers, layer, step);
  std::optional<EventList> events;
  if (row.slots.events)
    events.emplace(row);
  if (!events || !isOnlyReadAsEvents(layer))
    row.clear();

  const int64_t width = *layer.getTile();
  const int64_t tilesPerPixel = Stamps(productOf(layer)).window.outputChannels / width;
  const auto stepPixel = [&](Expr pixel) {
    const Variable unrest(code.constant(Code::vector(kLanes, code.i32()), 0));
    code.loop(tilesPerPixel, [&](Expr part) {
      const Tile tile{pixel * tilesPerPixel + part, width};
      for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
        const Expr neuron = tile.firstNeuronOf(vector);
        const MapStep next = cells.step(cell, convolution.take(tile, vector), tile, vector);
        unrest |= cells.unrest(cell, next.state, tile, vector);
        row.store(neuron, next.output);
        if (events)
          events->append(neuron, next.output);
      }
    });
    return any(unrest.get() != 0);
  };
  forEachAwakePixel(buffers, productOf(layer), stepPixel);
  if (events)
    events->close();
}

} // namespace snncc::cpu
