#include "compiler/codegen/cpu/Prepare.h"

#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/Stamps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// A parameter on its way from the weight file to its slot.
struct Move {
  const Buffers &buffers;
  Operation *user;
  Value param;
  Array source;

  Code &code = buffers.prepared.code();
  RankedTensorType type = cast<RankedTensorType>(param.getType());
  const Slot &slot = buffers.storage.parameter(user, param);
  Array target = slot.in(buffers.prepared);

  int64_t tileWidth() const { return *user->getParentOfType<snn::LayerOp>().getTile(); }
  Array targetRow(Expr tile, Expr row) const {
    return buffers.matrixRow(user, param, {tile, tileWidth()}, row).unaligned();
  }
};

/// A convolution's scale and bias are the same in each pixel.
void copyValues(const Move &move) {
  const int64_t size = move.type.getNumElements();
  move.code.loop(snn::windowOf(move.user) ? move.slot.shape.front() / size : 1,
                 [&](Expr copy) { move.target[copy * size].copyFrom(move.source, size); });
}

void cutIntoTiles(const Move &move) {
  const int64_t neurons = move.type.getDimSize(1);
  const int64_t tile = move.tileWidth();
  move.code.loop(move.type.getDimSize(0), [&](Expr input) {
    move.code.loopInStrips(neurons, tile, [&](Expr first, int64_t width) {
      move.targetRow(first / tile, input).copyFrom(move.source[input * neurons + first], width);
    });
  });
}

/// The weights come as [kernel row][kernel column][input of a group][output].
void cutIntoStamps(const Move &move) {
  const Stamps stamps(move.user);
  const snn::Window &window = stamps.window;
  const int64_t inputs = window.inputsPerGroup();
  move.code.loop(window.taps(), [&](Expr tap) {
    const Expr y = tap / window.columns.kernel;
    const Expr x = tap % window.columns.kernel;
    const Array phase = move.target[stamps.rows.phaseOfTap(y)][stamps.columns.phaseOfTap(x)];
    move.code.loop(window.inputChannels, [&](Expr channel) {
      const Expr first = (tap * inputs + channel % inputs) * window.outputChannels +
                         channel / inputs * window.outputsPerGroup();
      phase[channel][stamps.rows.slotOfTap(y)][stamps.columns.slotOfTap(x)].copyFrom(
          move.source[first], window.outputsPerGroup());
    });
  });
}

/// An input that goes nowhere gets the number of the outputs, or 0 where the code expects none.
void invertTable(const Move &move) {
  Code &code = move.code;
  const int64_t inputs = move.slot.shape.front();
  const int64_t outputs = move.type.getDimSize(1);
  if (dropsInputs(cast<snn::GatherOp>(move.user)))
    code.loop(inputs, [&](Expr input) { move.target[input].store(code.int32(outputs)); });
  code.loop(move.type.getNumElements(), [&](Expr entry) {
    const Expr input = move.source[entry].load();
    code.when(input < inputs, [&] { move.target[input].store((entry % outputs).to(code.i32())); });
  });
}

/// Each entry is the one without its lowest spike, plus that spike's row. A mask's padding adds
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
        code.when(input < weights.type.getDimSize(0),
                  [&] { sum += weights.targetRow(tile, input).load(width); });
        table[spikes].store(sum.get());
      });
    });
  });
}

} // namespace

void emitPrepare(snn::ModelOp model, const Buffers &buffers, Expr arrays) {
  const DenseMap<Value, Array> sources = weightArrays(model, arrays);
  for (const auto [user, param] : llvm::make_first_range(buffers.storage.allParameters())) {
    const Move move{buffers, user, param, sources.at(param)};
    if (move.type.getRank() == 1) {
      copyValues(move);
    } else if (user->getParentOfType<snn::LayerOp>().getRouted()) {
      invertTable(move);
    } else if (snn::windowOf(user)) {
      cutIntoStamps(move);
    } else {
      cutIntoTiles(move);
      if (const Slot tables = buffers.storage.lookupTables(user))
        fillLookupTables(move, tables);
    }
  }
}

} // namespace snncc::cpu
