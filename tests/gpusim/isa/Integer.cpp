// Integer arithmetic.
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

#include <algorithm>
#include <limits>

namespace gpusim {
namespace {

constexpr std::string_view kIntegers = "u16 u32 u64 s16 s32 s64";
constexpr std::string_view kIntegersAndPairs = "u16 u32 u64 s16 s32 s64 u16x2 s16x2";

/// The integer type that is twice as wide as T, with the same signedness.
template <class T>
using Wide = std::conditional_t<
    sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>,
    std::conditional_t<std::is_signed_v<T>, std::make_signed_t<UnsignedOfSize<2 * sizeof(T)>>,
                       UnsignedOfSize<2 * sizeof(T)>>>;

// Unsigned 64-bit arithmetic wraps round as PTX does; C++'s narrower or signed kinds may not.
template <class T> T wrappingAdd(T a, T b) { return T(uint64_t(a) + uint64_t(b)); }
template <class T> T wrappingSub(T a, T b) { return T(uint64_t(a) - uint64_t(b)); }
template <class T> T lowProduct(T a, T b) { return T(uint64_t(a) * uint64_t(b)); }
template <class T> Wide<T> wideProduct(T a, T b) { return Wide<T>(a) * Wide<T>(b); }
template <class T> T highProduct(T a, T b) { return T(wideProduct(a, b) >> 8 * sizeof(T)); }

int32_t saturate(int64_t value) {
  return int32_t(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

Type integerOrPairType(Decoder &d) {
  Type type = d.type(kIntegersAndPairs);
  if (type.isPair)
    d.require(Sm{90}, Ptx{80});
  return type;
}

/// Decodes add.cc, addc, sub.cc and subc. The flag is a borrow when subtracting.
void decodeWithCarry(Decoder &d, bool subtracts, bool takesCarry, bool givesCarry) {
  Type type = d.type("u32 s32 u64 s64");
  if (type.bits == 64)
    d.require(Ptx{43});
  Register target = d.destination(type), a = d.source(type), b = d.source(type);
  Register carryIn = takesCarry ? d.builder.carry() : d.builder.constant(0);
  Register result = d.temporary(type);
  dispatch<uint32_t, uint64_t>(untyped(type), [&]<class T>(T) {
    auto exact = [=](Wide<T> x, Wide<T> y, bool carry) {
      return subtracts ? x - y - carry : x + y + carry;
    };
    compute(d, result, {a, b, carryIn},
            [=](T x, T y, bool carry) { return T(exact(x, y, carry)); });
    if (givesCarry)
      compute(d, d.builder.carry(), {a, b, carryIn},
              [=](T x, T y, bool carry) { return exact(x, y, carry) >> 8 * sizeof(T) != 0; });
    compute(d, target, {result}, [](T x) { return x; });
  });
}

void decodeAddcSubc(Decoder &d) {
  decodeWithCarry(d, d.mnemonic() == "subc", /*takesCarry=*/true, d.accept("cc"));
}

void decodeAdd(Decoder &d) {
  if (d.accept("cc"))
    return decodeWithCarry(d, /*subtracts=*/false, /*takesCarry=*/false, /*givesCarry=*/true);
  if (d.accept("sat")) {
    d.expect("s32");
    return lanewise(d, [](int32_t a, int32_t b) { return saturate(int64_t{a} + b); });
  }
  dispatch<uint16_t, uint32_t, uint64_t, int16_t, int32_t, int64_t, Pair<uint16_t>, Pair<int16_t>>(
      integerOrPairType(d),
      [&]<class T>(T) { elementwise<T, 2>(d, [](auto a, auto b) { return wrappingAdd(a, b); }); });
}

void decodeSub(Decoder &d) {
  if (d.accept("cc"))
    return decodeWithCarry(d, /*subtracts=*/true, /*takesCarry=*/false, /*givesCarry=*/true);
  if (d.accept("sat")) {
    d.expect("s32");
    return lanewise(d, [](int32_t a, int32_t b) { return saturate(int64_t{a} - b); });
  }
  dispatchInteger(d.type(kIntegers),
                  [&]<class T>(T) { lanewise(d, [](T a, T b) { return wrappingSub(a, b); }); });
}

/// Emits mul or mad with the given part of the product.
template <class T, auto Product> void emitProduct(Decoder &d) {
  using R = decltype(Product(T{}, T{}));
  if (d.mnemonic() == "mul")
    lanewise(d, [](T a, T b) { return Product(a, b); });
  else
    lanewise(d, [](T a, T b, R c) { return wrappingAdd(Product(a, b), c); });
}

void decodeMulMad(Decoder &d) {
  std::string_view part = d.expect("lo hi wide");
  Type type = d.type(kIntegers);
  if (part == "lo")
    dispatchInteger(type, [&]<class T>(T) { emitProduct<T, lowProduct<T>>(d); });
  else if (part == "wide")
    dispatch<uint16_t, uint32_t, int16_t, int32_t>(
        type, [&]<class T>(T) { emitProduct<T, wideProduct<T>>(d); });
  else if (d.mnemonic() == "mad" && type == typeOf<int32_t>() && d.accept("sat"))
    lanewise(d, [](int32_t a, int32_t b, int32_t c) {
      return saturate(int64_t{highProduct(a, b)} + c);
    });
  else
    dispatchInteger(type, [&]<class T>(T) { emitProduct<T, highProduct<T>>(d); });
}

// The ISA leaves division by zero unspecified, so it gives poison.
void decodeDivRem(Decoder &d) {
  dispatchInteger(d.type(kIntegers), [&]<class T>(T) {
    lanewise(d, [wantsRemainder = d.mnemonic() == "rem"](T a, T b) -> T {
      if (b == 0)
        return T(kPoison);
      if (std::is_signed_v<T> && b == T(-1))
        return wantsRemainder ? T{0} : wrappingSub(T{0}, a);
      return wantsRemainder ? a % b : a / b;
    });
  });
}

void decodeAbsNeg(Decoder &d) {
  dispatch<int16_t, int32_t, int64_t>(d.type("s16 s32 s64"), [&]<class T>(T) {
    lanewise(d, [always = d.mnemonic() == "neg"](T a) {
      return always || a < 0 ? wrappingSub(T{0}, a) : a;
    });
  });
}

void decodeMinMax(Decoder &d) {
  Type type = integerOrPairType(d);
  bool relu = type.kind == Type::Signed && type.bits == 32 && d.accept("relu");
  if (relu)
    d.require(Sm{90}, Ptx{80});
  dispatch<uint16_t, uint32_t, uint64_t, int16_t, int32_t, int64_t, Pair<uint16_t>, Pair<int16_t>>(
      type, [&]<class T>(T) {
        using E = ElementOf<T>;
        E floor = relu ? 0 : std::numeric_limits<E>::min();
        elementwise<T, 2>(d, [=, isMin = d.mnemonic() == "min"](E a, E b) {
          return std::max(floor, isMin ? std::min(a, b) : std::max(a, b));
        });
      });
}

/// Returns element `index` of a word of packed elements of `Bits` bits.
template <int Bits, class Word> uint32_t packedElement(Word word, int index) {
  return Word(uint32_t(word) << (32 - Bits * (index + 1))) >> (32 - Bits);
}

/// dp4a has four bytes in `a`; dp2a has two halves, and uses two of the bytes of `b`.
template <int Terms> void decodeDotProduct(Decoder &d) {
  d.require(Sm{61}, Ptx{50});
  int firstByte = Terms == 2 && d.expect("lo hi") == "hi" ? 2 : 0;
  Type aType = d.type("u32 s32"), bType = d.type("u32 s32");
  dispatch<uint32_t, int32_t>(aType, [&]<class A>(A) {
    dispatch<uint32_t, int32_t>(bType, [&]<class B>(B) {
      lanewise(d, [=](A a, B b, uint32_t sum) {
        for (int term = 0; term < Terms; ++term)
          sum += packedElement<32 / Terms>(a, term) * packedElement<8>(b, firstByte + term);
        return sum;
      });
    });
  });
}

constexpr Opcode kOpcodes[] = {
    {"add", decodeAdd},
    {"sub", decodeSub},
    {"addc", decodeAddcSubc},
    {"subc", decodeAddcSubc},
    {"mul", decodeMulMad},
    {"mad", decodeMulMad},
    {"div", decodeDivRem},
    {"rem", decodeDivRem},
    {"abs", decodeAbsNeg},
    {"neg", decodeAbsNeg},
    {"min", decodeMinMax},
    {"max", decodeMinMax},
    {"dp4a", decodeDotProduct<4>},
    {"dp2a", decodeDotProduct<2>},
};

} // namespace

std::span<const Opcode> integerOpcodes() { return kOpcodes; }

} // namespace gpusim
