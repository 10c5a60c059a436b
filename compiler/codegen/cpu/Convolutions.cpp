#include "compiler/codegen/cpu/Convolutions.h"

#include "compiler/codegen/cpu/Products.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// The channels that one turn adds.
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
  if (auto exact = dyn_cast<snn::IntLinearOp>(product))
    sumEvents(exact, Events(buffers, exact.getInput(), step));
  else
    sumReals(FrameRow::at(buffers, product->getOperand(0), step));
  if (!stamps.tilesLieInPixels)
    flatten();
}

Expr Convolution::take(Tile tile, int64_t vector) const {
  Expr index = tile.firstNeuronOf(vector);
  Expr sums;
  if (stamps.tilesLieInPixels) {
    const int64_t tilesPerPixel = stamps.window.outputChannels / tile.width;
    index = Tile{tile.index % tilesPerPixel, tile.width}.firstNeuronOf(vector);
    sums = takeVector(pixelOf(slots.sums, tile.index / tilesPerPixel)[index]);
  } else {
    sums = slots.flatSums.in(buffers.scratch)[index].load(kLanes);
  }
  const Expr reals = sums.signedTo(code.f32());
  return scaleAndBias(buffers, product, index,
                      wasWide ? select(wasWide, sums.bitcast(reals.type()), reals) : reals);
}

/// Inputs come channels last, so each output gets its terms by row, column and channel. A sum from
/// zero is never -0 and weights are finite, so an input of zero changes nothing.
void Convolution::sumReals(const FrameRow &frame) const {
  code.loop(frame.type().getSize(), [&](Expr input) {
    const Expr value = frame.elements()[input].load();
    code.when(value != 0, [&] { scatter(slots.sums.in(buffers.scratch), place(input), value); });
  });
}

void Convolution::sumEvents(snn::IntLinearOp exact, const Events &events) {
  if (slots.anchored)
    measured.emplace(buffers, product);
  events.forEach([&](Event event) {
    const Placement at = place(event.input);
    scatter(slots.sums.in(buffers.scratch), at, event.count);
    if (measured)
      measured->add(at.anchorRow, at.anchorColumn, event.count);
  });
  if (!exact.getHeadroom())
    return;

  // A sum sees only its window, which in a large image is a small part of the events.
  const Expr headroom = buffers.parameter(product, exact.getHeadroom()).load();
  const Variable mayHaveWrapped(events.total() > headroom.to(code.i64()));
  if (measured)
    code.when(mayHaveWrapped.get(), [&] { mayHaveWrapped.set(measured->exceeds(headroom)); });
  wasWide = mayHaveWrapped.get();
  code.when(wasWide, [&] { sumInInt64(events); });
}

/// This is rare, so it is small rather than fast.
void Convolution::sumInInt64(const Events &events) const {
  const Array wide = slots.wideSums.in(buffers.scratch);
  wide.clear(ShapedType::getNumElements(stamps.imageShape()));
  events.forEach([&](Event event) {
    const Placement at = place(event.input);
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

Convolution::Placement Convolution::place(Expr input) const {
  const snn::Window &window = stamps.window;
  const Expr index = input.to(code.i32());
  const bool channelsFirst = snn::windowOf(product).getChannelsFirst();
  const Expr channel = channelsFirst ? index / window.inputPixels() : index % window.inputChannels;
  const Expr pixel = channelsFirst ? index % window.inputPixels() : index / window.inputChannels;
  const Expr y = (pixel / window.columns.input).to(code.i64());
  const Expr x = (pixel % window.columns.input).to(code.i64());
  return {channel, stamps.rows.phaseOf(y), stamps.columns.phaseOf(x), stamps.rows.anchorOf(y),
          stamps.columns.anchorOf(x)};
}

void Convolution::scatter(const Array &image, const Placement &at, Expr factor) const {
  stamps.forEachSlot(code, [&](Expr row, Expr column) {
    Expr slotFactor = factor;
    // The zeros of an empty slot would turn an infinite input into NaN.
    if (image.elementType().isF32())
      slotFactor = select(stamps.rows.holdsTap(at.rowPhase, row) &
                              stamps.columns.holdsTap(at.columnPhase, column),
                          factor, factor.like(0));
    addSlot(image, at, row, column, slotFactor);
  });
}

void Convolution::addSlot(const Array &image, const Placement &at, Expr row, Expr column,
                          Expr factor) const {
  const Array weights = buffers.parameter(product, product->getOperand(1))
                            .unaligned()[at.rowPhase][at.columnPhase][at.channel][row][column];
  Array target = image.unaligned()[at.anchorRow - stamps.rows.distanceOf(row)]
                                  [at.anchorColumn - stamps.columns.distanceOf(column)];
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

Array Convolution::pixelOf(const Slot &image, Expr pixel) const {
  const Expr index = pixel.to(code.i32());
  const int64_t columns = stamps.window.columns.output;
  return image.in(buffers.scratch)[(index / columns).to(code.i64()) + stamps.rows.border()]
                                  [(index % columns).to(code.i64()) + stamps.columns.border()];
}

} // namespace snncc::cpu
