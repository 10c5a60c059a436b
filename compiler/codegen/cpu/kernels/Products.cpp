#include "compiler/codegen/cpu/kernels/Products.h"

#include "compiler/codegen/common/Elementwise.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// Tables are too large for the cache that holds a tile of weights, so a lookup costs more.
constexpr int64_t kRowsPerLookup = 2;

/// Adds a row of weights, times `factor` unless that is null.
void addRow(ArrayRef<Variable> sums, const Array &row, Expr factor = {}) {
  const Expr factors = factor ? factor.splat(kLanes) : Expr();
  for (const auto [vector, sum] : llvm::enumerate(sums)) {
    const Expr terms = row[vector * kLanes].load(kLanes);
    sum += factor ? factors * terms : terms;
  }
}

} // namespace

Expr scaleAndBias(const Buffers &buffers, Operation *product, Tile tile, int64_t vector,
                  Expr sums) {
  return finishProduct(cast<snn::ProductOp>(product), sums, [&](Value param) {
    return buffers.perNeuron(product, param, tile, vector);
  });
}

Product::Product(const Buffers &buffers, Operation *op, Tile tile, Expr step)
    : code(step.code()), buffers(buffers), op(op), tile(tile), step(step) {
  if (auto product = dyn_cast<snn::IntProductOp>(op))
    sumEvents(product);
  else
    sumReals();
}

Expr Product::result(int64_t vector) const {
  return scaleAndBias(buffers, op, tile, vector, sums[vector].get().signedTo(code.f32()));
}

Product::Sums Product::zeros(Type element) const {
  Sums variables;
  while (std::ssize(variables) < tile.vectors())
    variables.emplace_back(code.constant(Code::vector(kLanes, element), 0));
  return variables;
}

void Product::sumReals() {
  sums = zeros(code.f32());
  const FrameRow frame = input();
  code.loop(frame.type().getSize(),
            [&](Expr input) { addRow(sums, weightsOf(input), frame.elements()[input].load()); });
}

void Product::sumEvents(snn::IntProductOp product) {
  const Events events(input());
  if (!product.mayOverflow()) {
    sums = zeros(code.i32());
    return sumInInt32(events, sums);
  }
  sums = zeros(code.f32());
  const Expr headroom = buffers.parameter(op, product.getHeadroom()).load().to(code.i64());
  code.when(
      events.total() <= headroom,
      [&] {
        const Sums narrow = zeros(code.i32());
        sumInInt32(events, narrow);
        for (const auto [sum, integer] : llvm::zip_equal(sums, narrow))
          sum.set(integer.get().signedTo(code.f32()));
      },
      [&] { sumInInt64(events, headroom, sums); });
}

void Product::sumInInt32(const Events &events, const Sums &to) const {
  const auto addRows = [&] {
    events.forEachQuickly([&](Event event) { addRow(to, weightsOf(event.input), event.count); });
  };
  const Slot tables = buffers.storage.lookupTables(op);
  if (!tables)
    return addRows();
  code.when(events.number() <= tables.shape[1] * kRowsPerLookup, addRows,
            [&] { lookUp(tables, to); });
}

/// Eight groups take a whole number of the mask's bytes.
void Product::lookUp(const Slot &tables, const Sums &to) const {
  const int64_t entries = tables.shape[2];
  const int64_t bits = llvm::Log2_64(entries);
  code.loopInStrips(tables.shape[1], kLanes, [&](Expr first, int64_t groups) {
    const Array bytes = input().elements()[first / kLanes * bits].unaligned();
    const Expr word = bytes.load(kLanes).bitcast(code.i64());
    for (int64_t group = 0; group < groups; ++group) {
      const Expr spikes = (word >> group * bits) & (entries - 1);
      addRow(to, tables.in(buffers.prepared)[tile.index][first + group][spikes]);
    }
  });
}

/// Runs of events that fit the headroom are summed in registers. The event that ends a run goes to
/// the totals in memory, and takes the run's sums with it.
void Product::sumInInt64(const Events &events, Expr headroom, const Sums &to) const {
  const Array totals = buffers.storage.layerOf(op).wideTile.in(buffers.scratch);
  const Array spilled = buffers.storage.layerOf(op).spilledTile.in(buffers.scratch);
  const Sums run = zeros(code.i32());
  const auto endRun = [&](function_ref<void(Expr neuron, Expr wide)> body) {
    for (const auto [vector, sum] : llvm::enumerate(run)) {
      spilled[vector * kLanes].store(sum.get());
      sum.set(sum.get().like(0));
    }
    code.loopInStrips(tile.width, kLanes, [&](Expr neuron, int64_t lanes) {
      body(neuron, totals[neuron].load(lanes) + spilled[neuron].load(lanes).signedTo(code.i64()));
    });
  };

  totals.clear(tile.width);
  const Variable room(headroom);
  events.forEach([&](Event event) {
    const Expr count = event.count ? event.count.to(code.i64()) : code.index(1);
    code.when(
        count <= room.get(),
        [&] {
          addRow(run, weightsOf(event.input), event.count);
          room.set(room.get() - count);
        },
        [&] {
          endRun([&](Expr neuron, Expr wide) {
            const Expr terms = weightsOf(event.input)[neuron].load(kLanes).signedTo(code.i64());
            totals[neuron].store(wide + terms * count.splat(kLanes));
          });
          room.set(headroom);
        });
  });
  const Array reals = spilled.as(code.f32());
  endRun([&](Expr neuron, Expr wide) { reals[neuron].store(wide.signedTo(code.f32())); });
  for (const auto [vector, sum] : llvm::enumerate(to))
    sum.set(reals[vector * kLanes].load(kLanes));
}

} // namespace snncc::cpu
