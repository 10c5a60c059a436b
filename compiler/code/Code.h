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
  /// Returns the vector's length, or 1 for a scalar.
  int64_t lanes() const;

  /// Returns a constant of the same type.
  Expr like(int64_t constant) const;

  /// Converts each element. Integers are unsigned, unless the name says otherwise.
  Expr to(mlir::Type element) const;
  Expr signedTo(mlir::Type element) const;
  /// Reinterprets the bits as another type, which may have another number of lanes.
  Expr bitcast(mlir::Type type) const;

  Expr splat(int64_t lanes) const;
  /// Returns `lanes` lanes from lane `first` on. Lanes past the end are zero.
  Expr slice(int64_t first, int64_t lanes) const;
  Expr operator[](int64_t lane) const;

private:
  Code *owner = nullptr;
  mlir::Value value;
};

// On integers, division, the right shift and comparisons are unsigned. On floats, every comparison
// except `!=` is false for a NaN. A number on the right takes the type of the left.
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

Expr vectorOf(llvm::ArrayRef<Expr> scalars);
Expr select(Expr condition, Expr ifTrue, Expr ifFalse);
Expr min(Expr a, Expr b);
Expr max(Expr a, Expr b);
/// Returns `x - offset`, held within 0 and `most`.
Expr clampedMinus(Expr x, int64_t offset, int64_t most);
Expr isNan(Expr x);
/// Converts a spike, a count or a real to f32.
Expr toReal(Expr value);
Expr popcount(Expr bits);
Expr sumOfLanes(Expr integers);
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
  /// Returns a vector type, or `element` itself for one lane.
  static mlir::Type vector(int64_t lanes, mlir::Type element);

  template <typename Op, typename... Arguments> Expr make(Arguments &&...arguments) {
    return {*this, create<Op>(std::forward<Arguments>(arguments)...)->getResult(0)};
  }

  Expr constant(mlir::Type type, int64_t value);
  /// Returns a constant with `scalar` in each lane.
  Expr constant(mlir::TypedAttr scalar, int64_t lanes = 1);
  Expr index(int64_t value) { return constant(i64(), value); }
  Expr int32(int64_t value) { return constant(i32(), value); }
  /// Returns the i32 vector 0, 1, 2, ...
  Expr laneNumbers(int64_t lanes);

  /// for (i = begin; i < end; i += stride) body(i)
  void loop(Expr begin, Expr end, int64_t stride, llvm::function_ref<void(Expr)> body);
  void loop(Expr begin, Expr end, llvm::function_ref<void(Expr)> body) {
    loop(begin, end, 1, body);
  }
  void loop(Expr count, llvm::function_ref<void(Expr)> body) { loop(count.like(0), count, body); }
  /// If `count` is 1, emits the body without a loop.
  void loop(int64_t count, llvm::function_ref<void(Expr)> body);

  /// Covers 0 to `size` with body(first, width): a loop over whole strips, then what is left.
  void loopInStrips(int64_t size, int64_t width, llvm::function_ref<void(Expr, int64_t)> body);

  void when(Expr condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);
};

} // namespace snncc
