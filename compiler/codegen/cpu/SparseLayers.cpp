#include "compiler/codegen/cpu/SparseLayers.h"

#include "compiler/codegen/cpu/Convolutions.h"
#include "compiler/codegen/cpu/EventLists.h"
#include "compiler/codegen/cpu/Legality.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

Operation *productOf(snn::LayerOp layer) { return &layer.getBody()->front(); }

/// Emits `body` for each awake pixel. It gives whether the pixel stays restless, as an i1.
void forEachAwakePixel(const Buffers &buffers, const ImageSlots &slots, const Coverage &coverage,
                       function_ref<Expr(Expr)> body) {
  Code &code = buffers.scratch.code();
  const Array restless = slots.restless.in(buffers.scratch).unaligned();
  const Array awake = slots.awake.in(buffers.scratch);
  const IndexList list(awake, code.index(0));
  coverage.forEachStrip([&](Expr pixel, int64_t width, Expr totals) {
    const Expr isAwake = (totals | restless[pixel].load(kLanes)) != 0;
    list.append(isAwake.bitcast(code.i8()), pixel, width);
  });
  code.loop(list.end(), [&](Expr index) {
    const Expr pixel = awake[index].load().to(code.i64());
    restless[pixel].store(body(pixel).to(code.i32()));
  });
}

} // namespace

void wakeAllPixels(const Buffers &buffers, snn::LayerOp layer) {
  Code &code = buffers.scratch.code();
  const Slot &restless = buffers.storage.image(productOf(layer)).restless;
  code.loopInStrips(restless.shape.front(), kLanes, [&](Expr pixel, int64_t lanes) {
    restless.in(buffers.scratch)[pixel].store(code.int32(1).splat(lanes));
  });
}

void stepAwakePixels(const Buffers &buffers, Cells &cells, snn::LayerOp layer, Expr step) {
  Code &code = step.code();
  const snn::CellOp cell = cellOfSparseLayer(layer);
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
        const CellStep next = cells.step(cell, convolution.take(tile, vector), neuron);
        unrest |= cells.unrest(cell, next.state, neuron);
        row.store(neuron, next.output);
        if (events)
          events->append(neuron, next.output);
      }
    });
    return any(unrest.get() != 0);
  };
  forEachAwakePixel(buffers, buffers.storage.image(productOf(layer)), convolution.coverage(),
                    stepPixel);
  if (events)
    events->close();
}

} // namespace snncc::cpu
