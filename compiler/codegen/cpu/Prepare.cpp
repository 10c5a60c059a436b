#include "compiler/codegen/cpu/Prepare.h"

#include "compiler/codegen/common/Parameters.h"
#include "compiler/codegen/cpu/kernels/Stamps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// A product's weights on their way from the weight file to their slot.
struct Move {
  const Buffers &buffers;
  mutable snn::ProductOp product;
  WeightMatrix source;

  Code &code = buffers.prepared.code();

  int64_t tileWidth() const { return *product->getParentOfType<snn::LayerOp>().getTile(); }
  Array targetRow(Expr tile, Expr row) const {
    return buffers.matrixRow(product, product.getWeights(), {tile, tileWidth()}, row).unaligned();
  }
};

void cutIntoTiles(const Move &move) {
  const int64_t tile = move.tileWidth();
  move.code.loop(move.product.getTerms(), [&](Expr term) {
    const Expr row = move.source.rowOf(term);
    move.code.loopInStrips(move.product.getChannels(), tile, [&](Expr first, int64_t width) {
      move.source.copyRow(move.targetRow(first / tile, row), term, first, width);
    });
  });
}

void cutIntoStamps(const Move &move) {
  const Stamps stamps(move.product);
  const snn::Window &window = stamps.window;
  const Array target = move.buffers.parameter(move.product, move.product.getWeights());
  const int64_t inputs = window.inputsPerGroup();
  move.code.loop(window.taps(), [&](Expr tap) {
    const Expr y = tap / window.columns.kernel;
    const Expr x = tap % window.columns.kernel;
    const Array phase = target[stamps.rows.phaseOfTap(y)][stamps.columns.phaseOfTap(x)];
    move.code.loop(window.inputChannels, [&](Expr channel) {
      move.source.copyRow(phase[channel][stamps.rows.slotOfTap(y)][stamps.columns.slotOfTap(x)],
                          tap * inputs + channel % inputs,
                          channel / inputs * window.outputsPerGroup(), window.outputsPerGroup());
    });
  });
}

/// Each entry is the entry without its lowest spike, plus that spike's row. A mask's padding adds
/// nothing.
void fillLookupTables(const Move &weights, const Slot &slot) {
  Code &code = weights.code;
  const int64_t entries = slot.shape[2];
  const int64_t width = slot.shape[3];
  code.loop(slot.shape[0], [&](Expr tile) {
    code.loop(slot.shape[1], [&](Expr group) {
      const Array table = slot.in(weights.buffers.prepared)[tile][group].unaligned();
      code.loop(code.index(1), code.index(entries), [&](Expr spikes) {
        const Expr input =
            group * llvm::Log2_64(entries) + code.make<math::CountTrailingZerosOp>(spikes);
        const Variable sum(table[spikes & (spikes - 1)].load(width));
        code.when(input < weights.product.getTerms(),
                  [&] { sum += weights.targetRow(tile, input).load(width); });
        table[spikes].store(sum.get());
      });
    });
  });
}

} // namespace

void emitPrepare(snn::ModelOp model, const Buffers &buffers, Expr arrays) {
  const WeightArrays sources = weightArrays(model, arrays);
  for (const auto &[use, slot] : buffers.storage.allParameters()) {
    const auto [user, param] = use;
    auto product = dyn_cast<snn::ProductOp>(user);
    if (!product || param != product.getWeights()) {
      spreadParameter(user, param, sources, slot.in(buffers.prepared), slot.shape.front());
      continue;
    }
    const Move move{buffers, product, WeightMatrix(product, sources)};
    product.getWindow() ? cutIntoStamps(move) : cutIntoTiles(move);
    if (const Slot tables = buffers.storage.lookupTables(product))
      fillLookupTables(move, tables);
  }
}

} // namespace snncc::cpu
