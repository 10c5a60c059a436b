#include "compiler/codegen/common/Polynomials.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc {
namespace {

Expr realLike(Expr x, float value) {
  return x.code().constant(x.code().getF32FloatAttr(value), x.lanes());
}

/// exp(r) - 1 by its Taylor series, for |r| up to about half of ln 2.
Expr smallExpm1(Expr r) {
  Expr series = realLike(r, 1.0F / 5040);
  for (const float factorial : {720.0F, 120.0F, 24.0F, 6.0F, 2.0F})
    series = realLike(r, 1 / factorial) + r * series;
  return r + (r * r) * series;
}

Expr powerOfTwo(Expr exponent) {
  return ((exponent + 127) << 23).bitcast(Code::vector(exponent.lanes(), exponent.code().f32()));
}

} // namespace

Expr polynomialExp(Expr x) {
  Code &code = x.code();
  const Expr clamped = min(select(x > -104, x, x.like(-104)), x.like(89));
  // An f32 near this has no fraction, so adding it rounds to a whole number.
  const Expr rounder = realLike(x, 0x1.8p23F);
  const Expr n = (clamped * realLike(x, 1.44269504F) + rounder) - rounder;
  // ln 2 in two parts, of which the first has so few bits that its product is exact.
  const Expr r = (clamped - n * realLike(x, 0.693359375F)) - n * realLike(x, -2.12194440e-4F);

  // 2^n itself may be out of an f32's range, but its halves are not.
  const Expr exponent = code.make<arith::FPToSIOp>(Code::vector(x.lanes(), code.i32()), n);
  const Expr half = code.make<arith::ShRSIOp>(exponent, exponent.like(1));
  const Expr result = (x.like(1) + smallExpm1(r)) * powerOfTwo(half) * powerOfTwo(exponent - half);
  return select(isNan(x), x, result);
}

Expr polynomialTanh(Expr x) {
  const Expr magnitude = x.code().make<math::AbsFOp>(x);
  const Expr twice = magnitude + magnitude;
  // Near zero, the second form would cancel most of its digits.
  const Expr q = smallExpm1(twice);
  const Expr t = select(twice < realLike(x, 0.35F), q / (q + 2),
                        x.like(1) - x.like(2) / (polynomialExp(twice) + 1));
  return select(x < 0, x.code().make<arith::NegFOp>(t), t);
}

} // namespace snncc
