// Conversions between types, which PTX calls cvt.
#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

#include <algorithm>

namespace gpusim {
namespace {

constexpr std::string_view kFloatRoundings = "rn rz rm rp";
constexpr std::string_view kIntegerRoundings = "rni rzi rmi rpi";

template <class T> constexpr T kMin = std::numeric_limits<T>::min();
template <class T> constexpr T kMax = std::numeric_limits<T>::max();

template <class Visit> void dispatchAnyInteger(Type type, Visit visit) {
  dispatch<uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t, int64_t>(type, visit);
}

template <class Visit> void dispatchFloat(Type type, Visit visit) {
  dispatch<Half, float, double>(type, visit);
}

/// Rounds an integer or a wider float to a value that To can hold.
template <class To, class From> Computed<To> roundTo(From value, Rounding rounding) {
  if constexpr (std::is_same_v<To, Half>) {
    return toFloat(toHalf(double(value), rounding));
  } else {
    static_assert(std::numeric_limits<long double>::digits >= 64, "must hold any From exactly");
    auto nearest = To(value);
    if (rounding == Rounding::Nearest)
      return nearest;
    long double exact = value;
    bool goesUp = rounding == Rounding::Up || (rounding == Rounding::Zero && exact < 0);
    constexpr To kInfinity = std::numeric_limits<To>::infinity();
    if (goesUp ? nearest < exact : nearest > exact)
      return std::nextafter(nearest, goesUp ? kInfinity : -kInfinity);
    return nearest;
  }
}

template <class To, class From> To clampToInteger(From integral, bool isFromDouble) {
  if (std::isnan(integral))
    return isFromDouble || sizeof(To) == 8 ? To(uint64_t{1} << (8 * sizeof(To) - 1)) : To{0};
  if (integral <= From(kMin<To>))
    return kMin<To>;
  return integral >= From(kMax<To>) ? kMax<To> : To(integral);
}

struct Conversion {
  bool acceptFtz() const {
    return (to == typeOf<float>() || from == typeOf<float>()) && d.accept("ftz");
  }

  void integerToInteger() const {
    bool saturates = d.accept("sat");
    dispatchAnyInteger(from, [&]<class From>(From) {
      dispatchAnyInteger(to, [&]<class To>(To) {
        constexpr From kLow = std::in_range<To>(kMin<From>) ? kMin<From> : From(kMin<To>);
        constexpr From kHigh = std::in_range<To>(kMax<From>) ? kMax<From> : From(kMax<To>);
        if (saturates && kLow == kMin<From> && kHigh == kMax<From>)
          invalidPtx(".sat is not allowed where every value fits");
        compute(d, target, {source},
                [=](From a) { return To(saturates ? std::clamp(a, kLow, kHigh) : a); });
      });
    });
  }

  void integerToFloat() const {
    Rounding rounding = parseRounding(d.expect(kFloatRoundings));
    FloatModifiers modifiers = {.ftz = acceptFtz(), .sat = d.accept("sat")};
    dispatchAnyInteger(from, [&]<class From>(From) {
      if (to == typeOf<float>() && rounding == Rounding::Nearest && !modifiers.sat)
        return compute(d, target, {source}, [](From a) { return float(a); });
      dispatchFloat(to, [&]<class To>(To) {
        compute(d, target, {source},
                [=](From a) { return modifiers.result<To>(roundTo<To>(a, rounding)); });
      });
    });
  }

  void floatToInteger() const {
    Rounding rounding = parseRounding(d.expect(kIntegerRoundings));
    FloatModifiers modifiers = {.ftz = acceptFtz()};
    d.accept("sat"); // The result is clamped in any case.
    dispatchFloat(from, [&]<class From>(From) {
      dispatchAnyInteger(to, [&]<class To>(To) {
        compute(d, target, {source}, [=](From a) {
          return clampToInteger<To>(roundToIntegral(modifiers.input(a), rounding),
                                    std::is_same_v<From, double>);
        });
      });
    });
  }

  void floatToFloat() const {
    std::string_view modifier = to.bits < from.bits ? d.expect(kFloatRoundings)
                                : to == from        ? d.choose(kIntegerRoundings)
                                                    : "";
    Rounding rounding = parseRounding(modifier);
    bool toIntegral = modifier.ends_with('i'), ftz = acceptFtz();
    // Only single precision is flushed, whichever side it is on.
    FloatModifiers before = {.ftz = ftz && from == typeOf<float>()};
    FloatModifiers after = {.ftz = ftz && to == typeOf<float>(), .sat = d.accept("sat")};
    dispatchFloat(from, [&]<class From>(From) {
      dispatchFloat(to, [&]<class To>(To) {
        compute(d, target, {source}, [=](From a) {
          Computed<From> value = before.input(a);
          if constexpr (sizeof(To) < sizeof(From))
            return after.result<To>(roundTo<To>(value, rounding));
          else
            return after.result<To>(toIntegral ? roundToIntegral(value, rounding) : value);
        });
      });
    });
  }

  /// Decodes the forms from single to half precision that came with sm_80.
  void floatToHalves(bool relu, bool staysFinite) const {
    d.require(Sm{80}, Ptx{staysFinite ? 81 : 70});
    auto convert = [=, rounding = parseRounding(d.expect("rn rz"))](float a) {
      if (staysFinite)
        a = std::clamp(a, -kLargestHalf, kLargestHalf);
      return toHalf(relu && a <= 0 ? 0 : a, rounding);
    };
    if (!to.isPair)
      return compute(d, target, {source}, convert);
    compute(d, target, {source, d.source(from)},
            [=](float high, float low) { return Pair<Half>{convert(low), convert(high)}; });
  }

  Decoder &d;
  Type to, from;
  Register target, source;
};

void decodeCvt(Decoder &d) {
  Type to = d.type("u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64 f16x2");
  Type from = d.type("u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64");
  Conversion conversion = {d, to, from, d.destination(to, {.wider = true}),
                           d.source(from, {.wider = true, .special = true})};
  if (to.isHalf() && from == typeOf<float>()) {
    bool relu = d.accept("relu"), staysFinite = d.accept("satfinite");
    if (relu || staysFinite || to.isPair)
      return conversion.floatToHalves(relu, staysFinite);
  }
  if (from.isInteger())
    return to.isInteger() ? conversion.integerToInteger() : conversion.integerToFloat();
  return to.isInteger() ? conversion.floatToInteger() : conversion.floatToFloat();
}

constexpr Opcode kOpcodes[] = {{"cvt", decodeCvt}};

} // namespace

std::span<const Opcode> convertOpcodes() { return kOpcodes; }

} // namespace gpusim
