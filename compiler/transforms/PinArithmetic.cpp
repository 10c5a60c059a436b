#include "compiler/transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_PINARITHMETIC
#include "compiler/transforms/Passes.h.inc"

namespace {

using arith::CmpFPredicate;

/// State that decays would end among the denormals, where CPUs are slow.
constexpr float kSmallestState = 0x1p-100F;

/// Writes the replacement of an op in front of it.
class Pinner {
public:
  explicit Pinner(Operation *op) : builder(op->getLoc(), op) {}

  /// `a` if it compares so with `b`; otherwise, NaN included, `b`.
  Value pick(CmpFPredicate predicate, Value a, Value b) {
    return builder.create<arith::SelectOp>(builder.create<arith::CmpFOp>(predicate, a, b), a, b);
  }

  /// A conversion out of range is poison, but only if it is selected.
  Value saturateToInt(Value x) {
    Value result = builder.create<arith::FPToSIOp>(builder.getI32Type(), x);
    const auto replaceWhere = [&](CmpFPredicate predicate, Value limit, int32_t replacement) {
      const Value holds = builder.create<arith::CmpFOp>(predicate, x, limit);
      const Value constant = builder.create<arith::ConstantIntOp>(replacement, 32);
      result = builder.create<arith::SelectOp>(holds, constant, result);
    };
    replaceWhere(CmpFPredicate::OGE, real(0x1p31F), INT32_MAX);
    replaceWhere(CmpFPredicate::OLT, real(-0x1p31F), INT32_MIN);
    replaceWhere(CmpFPredicate::UNO, x, 0);
    return result;
  }

  Value flushTiny(Value x) {
    const Value magnitude = builder.create<math::AbsFOp>(x);
    const Value tiny =
        builder.create<arith::CmpFOp>(CmpFPredicate::OLT, magnitude, real(kSmallestState));
    return builder.create<arith::SelectOp>(tiny, real(0), x);
  }

private:
  Value real(float value) {
    return builder.create<arith::ConstantOp>(builder.getF32FloatAttr(value));
  }

  ImplicitLocOpBuilder builder;
};

/// What replaces `op`, or null if every processor agrees on it.
Value pinned(Operation *op) {
  Pinner pinner(op);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](arith::MaximumFOp max) {
        return pinner.pick(CmpFPredicate::OGT, max.getLhs(), max.getRhs());
      })
      .Case([&](arith::MinimumFOp min) {
        return pinner.pick(CmpFPredicate::OLT, min.getLhs(), min.getRhs());
      })
      .Case([&](arith::FPToSIOp convert) { return pinner.saturateToInt(convert.getIn()); })
      .Default(Value());
}

void pin(snn::MapOp map) {
  for (Operation &op : llvm::make_early_inc_range(*map.getBody()))
    if (const Value replacement = pinned(&op)) {
      op.getResult(0).replaceAllUsesWith(replacement);
      op.erase();
    }

  for (OpOperand &state : map.getNext().getStateMutable()) {
    const bool isWhole =
        isa_and_present<arith::UIToFPOp, arith::SIToFPOp>(state.get().getDefiningOp());
    if (!isWhole)
      state.set(Pinner(map.getNext()).flushTiny(state.get()));
  }
}

struct PinArithmetic : impl::PinArithmeticBase<PinArithmetic> {
  void runOnOperation() override { getOperation().walk(pin); }
};

} // namespace
} // namespace snncc
