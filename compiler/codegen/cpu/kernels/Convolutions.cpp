#include "compiler/codegen/cpu/kernels/Convolutions.h"

#include "compiler/codegen/cpu/kernels/Coverage.h"
#include "compiler/codegen/cpu/kernels/Products.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// The number of channels that one iteration adds.
constexpr int64_t kChannelStrip = 4 * kLanes;

Expr takeVector(const Array &sums) {
  const Expr values = sums.load(kLanes);
  sums.store(values.like(0));
  return values;
}

} // namespace

Convolution::Convolution(const Buffers &buffers, Operation *product, Expr step)
    : code(step.code()), buffers(buffers), product(product), stamps(product),
      slots(buffers.storage.image(product)) {
  if (auto exact = dyn_cast<snn::IntProductOp>(product))
    sumEvents(exact, Events(FrameRow::at(buffers, exact.getInput(), step)));
  else
    sumReals(FrameRow::at(buffers, product->getOperand(0), step));
  if (!stamps.tilesLieInPixels)
    flatten();
}

Expr Convolution::take(Tile tile, int64_t vector) const {
  Expr sums;
  if (stamps.tilesLieInPixels) {
    const int64_t tilesPerPixel = stamps.window.outputChannels / tile.width;
    const Expr index = Tile{tile.index % tilesPerPixel, tile.width}.firstNeuronOf(vector);
    sums = takeVector(pixelOf(slots.sums, tile.index / tilesPerPixel)[index]);
  } else {
    sums = slots.flatSums.in(buffers.scratch)[tile.firstNeuronOf(vector)].load(kLanes);
  }
  const Expr reals = sums.signedTo(code.f32());
  return scaleAndBias(buffers, product, tile, vector,
                      wasWide ? select(wasWide, sums.bitcast(reals.type()), reals) : reals);
}

/// Inputs come channels last, so each output gets its terms by row, column and channel. A sum from
/// zero is never -0 and weights are finite, so an input of zero changes nothing.
void Convolution::sumReals(const FrameRow &frame) const {
  code.loop(frame.type().getSize(), [&](Expr input) {
    const Expr value = frame.elements()[input].load();
    code.when(value != 0, [&] { scatter(stamps.place(input), value); });
  });
}

void Convolution::sumEvents(snn::IntProductOp exact, const Events &events) {
  events.forEachQuickly([&](Event event) { scatter(stamps.place(event.input), event.count); });
  if (!exact.mayOverflow())
    return;

  // A sum sees only its window, which in a large image is a small part of the events.
  const Expr headroom = buffers.parameter(product, exact.getHeadroom()).load();
  const Variable mayHaveWrapped(events.total() > headroom.to(code.i64()));
  if (slots.anchored)
    code.when(mayHaveWrapped.get(), [&] {
      mayHaveWrapped.set(
          anyWindowExceeds(stamps, events, slots.anchored.in(buffers.scratch), headroom));
    });
  wasWide = mayHaveWrapped.get();
  code.when(wasWide, [&] { sumInInt64(events); });
}

/// This is rare, so it is small rather than fast.
void Convolution::sumInInt64(const Events &events) const {
  const Array wide = slots.wideSums.in(buffers.scratch);
  wide.clear(ShapedType::getNumElements(stamps.imageShape()));
  events.forEach([&](Event event) {
    const Placement at = stamps.place(event.input);
    const Expr factor = event.count ? event.count.to(code.i64()) : Expr();
    code.loop(stamps.rows.slots(), [&](Expr row) {
      code.loop(stamps.columns.slots(),
                [&](Expr column) { addSlot(wide, at, row, column, factor); });
    });
  });
  code.loop(stamps.window.outputPixels(), [&](Expr pixel) {
    code.loopInStrips(stamps.pixelWidth, kLanes, [&](Expr channel, int64_t lanes) {
      const Expr sums = pixelOf(slots.wideSums, pixel)[channel].load(lanes);
      pixelOf(slots.sums, pixel)[channel].as(code.f32()).store(sums.signedTo(code.f32()));
    });
  });
}

void Convolution::scatter(const Placement &at, Expr factor) const {
  const Array image = slots.sums.in(buffers.scratch);
  stamps.forEachSlot(code, [&](Expr row, Expr column) {
    Expr slotFactor = factor;
    // The zeros of an empty slot would turn an infinite input into NaN.
    if (image.elementType().isF32())
      slotFactor = select(stamps.rows.holdsTap(at.rowPhase, row) &
                              stamps.columns.holdsTap(at.columnPhase, column),
                          factor, factor.like(0));
    addSlot(image, at, row, column, slotFactor);
  });
  if (slots.isAwake)
    stamps.forEachSlot(code, [&](Expr row, Expr column) {
      stamps.under(slots.isAwake.in(buffers.scratch), at, row, column)
          .store(code.constant(code.i8(), 1));
    });
}

void Convolution::addSlot(const Array &image, const Placement &at, Expr row, Expr column,
                          Expr factor) const {
  const Array weights = buffers.parameter(product, product->getOperand(1))
                            .unaligned()[at.rowPhase][at.columnPhase][at.channel][row][column];
  Array target = stamps.under(image.unaligned(), at, row, column);
  if (stamps.window.groups > 1)
    target = target[at.channel / stamps.window.inputsPerGroup() * stamps.slotWidth];
  code.loopInStrips(stamps.slotWidth, kChannelStrip, [&](Expr first, int64_t lanes) {
    const Expr terms = weights[first].load(lanes).signedTo(image.elementType());
    target[first].store(target[first].load(lanes) + (factor ? factor.splat(lanes) * terms : terms));
  });
}

/// Each pixel overwrites the padding of the one before.
void Convolution::flatten() const {
  const Array flat = slots.flatSums.in(buffers.scratch).unaligned();
  code.loop(stamps.window.outputPixels(), [&](Expr pixel) {
    code.loopInStrips(stamps.pixelWidth, kLanes, [&](Expr channel, int64_t /*lanes*/) {
      flat[pixel * stamps.window.outputChannels + channel].store(
          takeVector(pixelOf(slots.sums, pixel)[channel]));
    });
  });
}

void clearBorder(const Buffers &buffers, Operation *product) {
  const Stamps stamps(product);
  const Slot &sums = buffers.storage.image(product).sums;
  const Array image = sums.in(buffers.scratch);
  const int64_t columns = stamps.window.columns.output;
  const int64_t rows = stamps.window.rows.output;
  // The border is what lies before the first row of the output, between two, and after the last.
  const int64_t before = stamps.rows.border() * stamps.columns.extent() + stamps.columns.border();
  const int64_t between = stamps.columns.extent() - columns;
  const int64_t after = (stamps.rows.extent() - rows) * stamps.columns.extent() - before + between;
  const auto endOfRow = [&](Expr row) {
    return image[row + stamps.rows.border()][stamps.columns.border() + columns];
  };
  Code &code = buffers.scratch.code();
  image.clear(before * stamps.pixelWidth);
  code.loop(rows - 1, [&](Expr row) { endOfRow(row).clear(between * stamps.pixelWidth); });
  endOfRow(code.index(rows - 1)).clear(after * stamps.pixelWidth);
}

} // namespace snncc::cpu
