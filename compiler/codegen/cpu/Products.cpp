#include "compiler/codegen/cpu/Products.h"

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

Expr scaleAndBias(const Buffers &buffers, Operation *product, Expr neuron, Expr sums) {
  return finishProduct(product, sums, [&](Value param) {
    return buffers.parameter(product, param)[neuron].load(kLanes);
  });
}

Product::Product(const Buffers &buffers, Operation *op, Tile tile, Expr step)
    : code(step.code()), buffers(buffers), op(op), tile(tile), step(step) {
  if (auto product = dyn_cast<snn::IntLinearOp>(op))
    sumEvents(product);
  else
    sumReals();
}

Expr Product::result(int64_t vector) const {
  return scaleAndBias(buffers, op, tile.firstNeuronOf(vector),
                      sums[vector].get().signedTo(code.f32()));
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

void Product::sumEvents(snn::IntLinearOp product) {
  const Events events(input());
  if (!product.getHeadroom()) {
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
      [&] { sumInInt64(events, sums); });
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

/// This is rare, so it is small rather than fast: a loop over the vectors, through memory.
void Product::sumInInt64(const Events &events, const Sums &to) const {
  const Array spilled = buffers.storage.spilledTile().in(buffers.scratch);
  code.loopInStrips(tile.width, kLanes, [&](Expr neuron, int64_t lanes) {
    const Variable sum(code.constant(Code::vector(lanes, code.i64()), 0));
    events.forEach([&](Event event) {
      const Expr terms = weightsOf(event.input)[neuron].load(lanes).signedTo(code.i64());
      sum += event.count ? terms * event.count.to(code.i64()).splat(lanes) : terms;
    });
    spilled[neuron].store(sum.get().signedTo(code.f32()));
  });
  for (const auto [vector, sum] : llvm::enumerate(to))
    sum.set(spilled[vector * kLanes].load(kLanes));
}

} // namespace snncc::cpu
