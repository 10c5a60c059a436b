// Floating-point arithmetic. Only the forms whose bits the ISA fixes are accepted.
#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

#include <cfenv>

namespace gpusim {
namespace {

Type floatType(Decoder &d, std::string_view choices) {
  Type type = d.type(choices);
  if (type.isHalf())
    d.require(Sm{53}, Ptx{42});
  else if (type.isPair)
    d.require(Sm{100}, Ptx{86});
  return type;
}

bool acceptFtz(Decoder &d, Type type) { return type != typeOf<double>() && d.accept("ftz"); }

void refuseApproximation(Decoder &d) {
  if (std::string_view modifier = d.choose("approx full"); !modifier.empty())
    invalidPtx("not reproducible: the result of .", modifier, " differs between GPUs");
}

Rounding expectRounding(Decoder &d, Type type) {
  refuseApproximation(d);
  std::string_view modifier = d.choose(type.isHalf() ? "rn" : "rn rz rm rp");
  bool isOptional = type.isHalf() && d.mnemonic() != "fma";
  if (modifier.empty() && !isOptional)
    invalidPtx("not reproducible: without a rounding modifier, ptxas may fuse or approximate it");
  return parseRounding(modifier);
}

/// Runs what has been emitted so far in another rounding mode of the host.
void applyRounding(Decoder &d, Rounding rounding) {
  static constexpr std::array kHostModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (rounding == Rounding::Nearest)
    return;
  d.instruction.action = [mode = kHostModes[size_t(rounding)],
                          action = std::move(d.instruction.action)](Warp &warp, LaneMask lanes) {
    std::fesetround(mode);
    action(warp, lanes);
    std::fesetround(FE_TONEAREST);
  };
}

template <size_t Arity, class Operation>
void emitArithmetic(Decoder &d, Type type, FloatModifiers modifiers, Operation operation) {
  // Plain single precision is most of what kernels do, and is worth a loop without the tests.
  if (type == typeOf<float>() && !modifiers.any())
    return elementwise<float, Arity>(d, [=](auto... x) { return narrow<float>(operation(x...)); });
  dispatch<Half, float, double, Pair<Half>, Pair<float>>(type, [&]<class T>(T) {
    elementwise<T, Arity>(d, [=](auto... x) {
      return modifiers.result<ElementOf<T>>(operation(modifiers.input(x)...));
    });
  });
}

/// Decodes an operation that rounds its exact result, and may saturate it.
template <size_t Arity, class Operation> void decodeRounded(Decoder &d) {
  Type type = floatType(d, d.mnemonic() == "mad" ? "f32 f64" : "f16 f32 f64 f16x2 f32x2");
  Rounding rounding = expectRounding(d, type);
  FloatModifiers modifiers = {.ftz = acceptFtz(d, type), .sat = type.bits < 64 && d.accept("sat")};
  if (d.mnemonic() == "fma" && type.isHalf() && !modifiers.sat && d.accept("relu")) {
    d.require(Sm{80}, Ptx{70});
    modifiers.relu = true;
  }
  emitArithmetic<Arity>(d, type, modifiers, Operation());
  applyRounding(d, rounding);
}

/// Decodes div, rcp and sqrt, which have fewer forms.
template <size_t Arity, class Operation> void decodeQuotient(Decoder &d) {
  Type type = d.type("f32 f64");
  Rounding rounding = expectRounding(d, type);
  emitArithmetic<Arity>(d, type, {.ftz = acceptFtz(d, type)}, Operation());
  applyRounding(d, rounding);
}

using Fma = decltype([](auto a, auto b, auto c) { return std::fma(a, b, c); });
using Reciprocal = decltype([](auto a) { return 1 / a; });
// Given a plain sqrt, LLVM drops the test for NaN that follows, and the host's NaN gets through.
using SquareRoot = decltype([](auto a) {
  return a < 0 ? std::numeric_limits<decltype(a)>::quiet_NaN()
               : std::copysign(std::sqrt(std::abs(a)), a);
});

void decodeAbsNeg(Decoder &d) {
  Type type = floatType(d, "f16 f32 f64 f16x2");
  bool isAbs = d.mnemonic() == "abs";
  if (type.isHalf())
    d.require(Ptx{isAbs ? 65 : 60});
  emitArithmetic<1>(d, type, {.ftz = acceptFtz(d, type)},
                    [=](auto a) { return isAbs ? std::abs(a) : -a; });
}

void decodeMinMax(Decoder &d) {
  Type type = floatType(d, "f16 f32 f64 f16x2");
  FloatModifiers modifiers = {.ftz = acceptFtz(d, type)};
  bool keepsNan = type != typeOf<double>() && d.accept("NaN");
  if (keepsNan || type.isHalf())
    d.require(Sm{80}, Ptx{70});
  auto pick = [=, isMin = d.mnemonic() == "min"](auto a, auto b) {
    return keepsNan && std::isunordered(a, b) ? a + b : minOrMax(a, b, isMin);
  };
  if (type != typeOf<float>() || d.operandsLeft() != 4)
    return emitArithmetic<2>(d, type, modifiers, pick);
  d.require(Sm{100}, Ptx{88});
  elementwise<float, 3>(
      d, [=](float a, float b, float c) { return modifiers.result<float>(pick(pick(a, b), c)); });
}

void decodeCopysign(Decoder &d) {
  dispatch<float, double>(d.type("f32 f64"), [&]<class T>(T) {
    lanewise(d, [](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  });
}

void decodeTestp(Decoder &d) {
  constexpr int kNormal = 1 << FP_NORMAL | 1 << FP_ZERO; // The ISA counts zeros as normal.
  constexpr int kFinite = kNormal | 1 << FP_SUBNORMAL;
  std::string_view test = d.expect("finite infinite number notanumber normal subnormal");
  int classes = test == "finite"       ? kFinite
                : test == "infinite"   ? 1 << FP_INFINITE
                : test == "number"     ? kFinite | 1 << FP_INFINITE
                : test == "notanumber" ? 1 << FP_NAN
                : test == "normal"     ? kNormal
                                       : 1 << FP_SUBNORMAL;
  dispatch<float, double>(d.type("f32 f64"), [&]<class T>(T) {
    lanewise(d, [=](T a) { return (classes >> std::fpclassify(a) & 1) != 0; });
  });
}

/// The transcendental instructions exist only as approximations.
void decodeApproximation(Decoder &d) {
  refuseApproximation(d);
  invalidPtx("expected the modifier .approx");
}

constexpr Opcode kOpcodes[] = {
    {"add", decodeRounded<2, std::plus<>>},
    {"sub", decodeRounded<2, std::minus<>>},
    {"mul", decodeRounded<2, std::multiplies<>>},
    {"fma", decodeRounded<3, Fma>},
    {"mad", decodeRounded<3, Fma>},
    {"div", decodeQuotient<2, std::divides<>>},
    {"rcp", decodeQuotient<1, Reciprocal>},
    {"sqrt", decodeQuotient<1, SquareRoot>},
    {"abs", decodeAbsNeg},
    {"neg", decodeAbsNeg},
    {"min", decodeMinMax},
    {"max", decodeMinMax},
    {"copysign", decodeCopysign},
    {"testp", decodeTestp},
    {"ex2", decodeApproximation},
    {"lg2", decodeApproximation},
    {"sin", decodeApproximation},
    {"cos", decodeApproximation},
    {"tanh", decodeApproximation},
    {"rsqrt", decodeApproximation},
};

} // namespace

std::span<const Opcode> floatOpcodes() { return kOpcodes; }

} // namespace gpusim
