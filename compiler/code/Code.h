// A thin layer over OpBuilder, with which the generator of a kernel reads like the kernel.
//
// An Expr is an SSA value with operators; a Code makes constants, conversions and control flow.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace snncc {

class Code;

/// An integer or a float, or a vector of them, in the generated code.
class Expr {
public:
  Expr() = default;
  Expr(Code &code, mlir::Value value) : owner(&code), value(value) {}

  operator mlir::Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }
  Code &code() const { return *owner; }

  mlir::Type type() const { return value.getType(); }
  mlir::Type elementType() const;
  /// 1 for a scalar.
  int64_t lanes() const;

  /// A constant of the same type.
  Expr like(int64_t constant) const;

  /// Converts each element. Integers are unsigned, unless the name says otherwise.
  Expr to(mlir::Type element) const;
  Expr signedTo(mlir::Type element) const;
  /// The same bits as another type, which may have another number of lanes.
  Expr bitcast(mlir::Type type) const;

  /// Repeats a scalar.
  Expr splat(int64_t lanes) const;
  /// Lanes `first` and on; those past the end are zero.
  Expr slice(int64_t first, int64_t lanes) const;
  Expr operator[](int64_t lane) const;

private:
  Code *owner = nullptr;
  mlir::Value value;
};

// On integers, division, the right shift and comparisons are unsigned. On floats, comparisons are
// false for a NaN, but for `!=`. A number on the right takes the type of the left.
#define SNNCC_OPERATOR(op)                                                                         \
  Expr operator op(Expr a, Expr b);                                                                \
  inline Expr operator op(Expr a, int64_t b) { return a op a.like(b); }
SNNCC_OPERATOR(+)
SNNCC_OPERATOR(-)
SNNCC_OPERATOR(*)
SNNCC_OPERATOR(/)
SNNCC_OPERATOR(%)
SNNCC_OPERATOR(&)
SNNCC_OPERATOR(|)
SNNCC_OPERATOR(^)
SNNCC_OPERATOR(<<)
SNNCC_OPERATOR(>>)
SNNCC_OPERATOR(==)
SNNCC_OPERATOR(!=)
SNNCC_OPERATOR(<)
SNNCC_OPERATOR(<=)
SNNCC_OPERATOR(>)
SNNCC_OPERATOR(>=)
#undef SNNCC_OPERATOR

/// The scalars as the lanes of a vector.
Expr vectorOf(llvm::ArrayRef<Expr> scalars);
Expr select(Expr condition, Expr ifTrue, Expr ifFalse);
Expr min(Expr a, Expr b);
Expr isNan(Expr x);
/// A spike, a count or a real as an f32.
Expr toReal(Expr value);
Expr popcount(Expr bits);
Expr sumOfLanes(Expr integers);
/// Whether any lane of a vector of i1 is set.
Expr any(Expr conditions);

class Code : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  mlir::Type i1() { return getI1Type(); }
  mlir::Type i8() { return getI8Type(); }
  mlir::Type i16() { return getI16Type(); }
  mlir::Type i32() { return getI32Type(); }
  mlir::Type i64() { return getI64Type(); }
  mlir::Type f32() { return getF32Type(); }
  mlir::Type f64() { return getF64Type(); }
  mlir::Type pointer(unsigned addressSpace = 0);
  /// `element` itself for one lane.
  static mlir::Type vector(int64_t lanes, mlir::Type element);

  /// Creates an op with one result.
  template <typename Op, typename... Arguments> Expr make(Arguments &&...arguments) {
    return {*this, create<Op>(std::forward<Arguments>(arguments)...)->getResult(0)};
  }

  Expr constant(mlir::Type type, int64_t value);
  /// `scalar` in each lane.
  Expr constant(mlir::TypedAttr scalar, int64_t lanes = 1);
  Expr index(int64_t value) { return constant(i64(), value); }
  Expr int32(int64_t value) { return constant(i32(), value); }
  /// 0, 1, 2, ... as i32.
  Expr laneNumbers(int64_t lanes);

  /// for (i = begin; i < end; i += stride) body(i)
  void loop(Expr begin, Expr end, int64_t stride, llvm::function_ref<void(Expr)> body);
  void loop(Expr begin, Expr end, llvm::function_ref<void(Expr)> body) {
    loop(begin, end, 1, body);
  }
  void loop(Expr count, llvm::function_ref<void(Expr)> body) { loop(count.like(0), count, body); }
  /// A single turn needs no loop, and gets none.
  void loop(int64_t count, llvm::function_ref<void(Expr)> body);

  /// Covers 0 to `size` with body(first, width): a loop over whole strips, then what is left.
  void loopInStrips(int64_t size, int64_t width, llvm::function_ref<void(Expr, int64_t)> body);

  void when(Expr condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);
};

} // namespace snncc
