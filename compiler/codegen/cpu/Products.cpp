#include "compiler/codegen/cpu/Products.h"

#include "compiler/codegen/common/Elementwise.h"

using namespace mlir;

namespace snncc::cpu {

Expr scaleAndBias(const Buffers &buffers, Operation *product, Expr neuron, Expr sums) {
  return finishProduct(product, sums, [&](Value param) {
    return buffers.parameter(product, param)[neuron].load(kLanes);
  });
}

Product::Product(const Buffers &buffers, Operation *op, Tile tile, Expr step)
    : code(step.code()), buffers(buffers), op(op), tile(tile),
      frame(FrameRow::at(buffers, op->getOperand(0), step)),
      weights(buffers.parameter(op, op->getOperand(1))[tile.index]) {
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

/// Adds the weights of one input, times `factor` unless that is null.
void Product::addRow(const Sums &to, Expr input, Expr factor) const {
  const Array row = weights[input];
  const Expr factors = factor ? factor.splat(kLanes) : Expr();
  for (const auto [vector, sum] : llvm::enumerate(to)) {
    const Expr terms = row[vector * kLanes].load(kLanes);
    sum += factor ? factors * terms : terms;
  }
}

void Product::sumReals() {
  sums = zeros(code.f32());
  code.loop(frame.type().getSize(),
            [&](Expr input) { addRow(sums, input, frame.elements()[input].load()); });
}

void Product::sumEvents(snn::IntLinearOp product) {
  if (!product.getHeadroom()) {
    sums = zeros(code.i32());
    sumEventsInInt32(sums);
    return;
  }
  sums = zeros(code.f32());
  const Expr headroom = buffers.parameter(op, product.getHeadroom()).load().to(code.i64());
  code.when(
      frame.total() <= headroom,
      [&] {
        const Sums narrow = zeros(code.i32());
        sumEventsInInt32(narrow);
        for (const auto [sum, integer] : llvm::zip_equal(sums, narrow))
          sum.set(integer.get().signedTo(code.f32()));
      },
      [&] { sumEventsInInt64(sums); });
}

void Product::sumEventsInInt32(const Sums &to) const {
  const auto addRows = [&] { frame.forEachEvent([&](Expr input) { addRow(to, input, {}); }); };
  if (!takesCounts())
    return addRows();
  // Frames of counts mostly hold only ones, which need no multiplication.
  code.when(frame.total() == frame.eventCount(), addRows, [&] {
    frame.forEachEvent([&](Expr input) { addRow(to, input, countOf(input).to(code.i32())); });
  });
}

/// This is rare, so it is small rather than fast: a loop over the vectors, through memory.
void Product::sumEventsInInt64(const Sums &to) const {
  const Array spilled = buffers.storage.spilledTile().in(buffers.scratch);
  code.loopInStrips(tile.width, kLanes, [&](Expr neuron, int64_t lanes) {
    const Variable sum(code.constant(Code::vector(lanes, code.i64()), 0));
    frame.forEachEvent([&](Expr input) {
      const Expr terms = weights[input][neuron].load(lanes).signedTo(code.i64());
      sum += takesCounts() ? terms * countOf(input).to(code.i64()).splat(lanes) : terms;
    });
    spilled[neuron].store(sum.get().signedTo(code.f32()));
  });
  for (const auto [vector, sum] : llvm::enumerate(to))
    sum.set(spilled[vector * kLanes].load(kLanes));
}

} // namespace snncc::cpu
