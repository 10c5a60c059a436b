#include "compiler/codegen/cpu/windows/Coverage.h"

namespace snncc::cpu {

Expr anyWindowExceeds(const Stamps &stamps, const Band &band, const Events &events,
                      const Array &anchored, Expr limit) {
  Code &code = limit.code();
  anchored.clear(stamps.rows.extent() * stamps.columns.extent());
  events.forEach([&](Event event) {
    const Placement at = stamps.place(event.input, band);
    const Array total = anchored[at.anchorRow][at.anchorColumn];
    total.store(total.load() + (event.count ? event.count : code.int32(1)));
  });

  const Variable exceeds(code.constant(code.i1(), 0));
  code.loop(band.rows, [&](Expr y) {
    code.loopInStrips(stamps.window.columns.output, kLanes, [&](Expr x, int64_t lanes) {
      const Variable totals(code.int32(0).splat(lanes));
      stamps.forEachSlot(code, [&](Expr row, Expr column) {
        const Expr anchorRow = y + stamps.rows.border() + stamps.rows.distanceOf(row);
        const Expr anchorColumn = x + stamps.columns.border() + stamps.columns.distanceOf(column);
        totals += anchored.unaligned()[anchorRow][anchorColumn].load(lanes);
      });
      exceeds |= any(totals.get() > limit.splat(lanes));
    });
  });
  return exceeds.get();
}

} // namespace snncc::cpu
