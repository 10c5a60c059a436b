#include "compiler/codegen/cpu/Coverage.h"

using namespace mlir;

namespace snncc::cpu {

Coverage::Coverage(const Buffers &buffers, Operation *product)
    : code(buffers.scratch.code()), stamps(product),
      anchored(buffers.storage.image(product).anchored.in(buffers.scratch).unaligned()) {
  anchored.clear(stamps.rows.extent() * stamps.columns.extent());
}

void Coverage::add(Expr anchorRow, Expr anchorColumn, Expr count) const {
  const Array total = anchored[anchorRow][anchorColumn];
  total.store(total.load() + (count ? count : code.int32(1)));
}

void Coverage::forEachStrip(function_ref<void(Expr, int64_t, Expr)> body) const {
  const int64_t columns = stamps.window.columns.output;
  code.loop(stamps.window.rows.output, [&](Expr y) {
    code.loopInStrips(columns, kLanes, [&](Expr x, int64_t width) {
      const Variable totals(code.constant(Code::vector(kLanes, code.i32()), 0));
      stamps.forEachSlot(code, [&](Expr row, Expr column) {
        totals += anchored[y + stamps.rows.border() + stamps.rows.distanceOf(row)]
                          [x + stamps.columns.border() + stamps.columns.distanceOf(column)]
                              .load(kLanes);
      });
      body(y * columns + x, width, totals.get().slice(0, width).slice(0, kLanes));
    });
  });
}

Expr Coverage::exceeds(Expr limit) const {
  const Variable largest(code.constant(Code::vector(kLanes, code.i32()), 0));
  forEachStrip([&](Expr /*pixel*/, int64_t /*width*/, Expr totals) {
    largest.set(select(totals > largest.get(), totals, largest.get()));
  });
  return any(largest.get() > limit.splat(kLanes));
}

} // namespace snncc::cpu
