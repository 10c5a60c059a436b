// Logic, shifts and bit fields.
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

#include <algorithm>

namespace gpusim {
namespace {

template <class T> constexpr uint32_t kWidth = 8 * sizeof(T);

// Shifts as PTX has them: an amount beyond the width shifts everything out.
template <class T> T shiftLeft(T a, uint32_t amount) {
  return amount < kWidth<T> ? T(std::make_unsigned_t<T>(a) << amount) : T{0};
}

template <class T> T shiftRight(T a, uint32_t amount) {
  if constexpr (std::is_signed_v<T>)
    return a >> std::min(amount, kWidth<T> - 1);
  else
    return amount < kWidth<T> ? T(a >> amount) : T{0};
}

/// Returns the low `length` bits of `a`, sign- or zero-extended as its type says.
template <class T> T extendFrom(T a, uint32_t length) {
  uint32_t spare = kWidth<T> - std::min(length, kWidth<T>);
  return shiftRight(shiftLeft(a, spare), spare);
}

template <class Operation> void decodeLogic(Decoder &d) {
  dispatch<bool, uint16_t, uint32_t, uint64_t>(d.type("pred b16 b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T a, T b) { return T(Operation()(a, b)); });
  });
}

void decodeNot(Decoder &d) {
  if (d.accept("pred"))
    return lanewise(d, [](bool a) { return !a; });
  dispatch<uint16_t, uint32_t, uint64_t>(
      d.type("b16 b32 b64"), [&]<class T>(T) { lanewise(d, [](T a) { return T(~a); }); });
}

void decodeLop3(Decoder &d) {
  d.require(Sm{50}, Ptx{43});
  Type type = d.type("b32");
  Register target = d.destination(type);
  std::array sources = {d.source(type), d.source(type), d.source(type)};
  uint64_t table = d.immediate();
  if (table > 0xff)
    invalidPtx("the truth table must fit in a byte");
  compute(d, target, sources, [=](uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (int row = 0; row < 8; ++row)
      result |= -uint32_t(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) &
                (row & 1 ? c : ~c);
    return result;
  });
}

void decodeShl(Decoder &d) {
  dispatch<uint16_t, uint32_t, uint64_t>(d.type("b16 b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T a, uint32_t amount) { return shiftLeft(a, amount); });
  });
}

void decodeShr(Decoder &d) {
  dispatchInteger(d.type("b16 b32 b64 u16 u32 u64 s16 s32 s64"), [&]<class T>(T) {
    lanewise(d, [](T a, uint32_t amount) { return shiftRight(a, amount); });
  });
}

void decodeShf(Decoder &d) {
  bool left = d.expect("l r") == "l", clamps = d.expect("clamp wrap") == "clamp";
  d.expect("b32");
  lanewise(d, [=](uint32_t low, uint32_t high, uint32_t amount) {
    amount = clamps ? std::min(amount, 32U) : amount % 32;
    return uint32_t((uint64_t{high} << 32 | low) >> (left ? 32 - amount : amount));
  });
}

void decodePopc(Decoder &d) {
  dispatch<uint32_t, uint64_t>(d.type("b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T a) { return uint32_t(std::popcount(a)); });
  });
}

void decodeClz(Decoder &d) {
  dispatch<uint32_t, uint64_t>(d.type("b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T a) { return uint32_t(std::countl_zero(a)); });
  });
}

void decodeBrev(Decoder &d) {
  dispatch<uint32_t, uint64_t>(d.type("b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T a) { return T(__builtin_bitreverse64(a) >> (64 - kWidth<T>)); });
  });
}

void decodeBfind(Decoder &d) {
  bool asShift = d.accept("shiftamt");
  dispatch<uint32_t, uint64_t, int32_t, int64_t>(d.type("u32 u64 s32 s64"), [&]<class T>(T) {
    lanewise(d, [=](T a) -> uint32_t {
      auto magnitude = std::make_unsigned_t<T>(std::cmp_less(a, 0) ? ~a : a);
      if (!magnitude)
        return UINT32_MAX;
      return asShift ? std::countl_zero(magnitude) : std::bit_width(magnitude) - 1;
    });
  });
}

void decodeBfe(Decoder &d) {
  dispatch<uint32_t, uint64_t, int32_t, int64_t>(d.type("u32 u64 s32 s64"), [&]<class T>(T) {
    lanewise(d, [](T a, uint32_t start, uint32_t length) {
      return extendFrom(shiftRight(a, start & 0xff), length & 0xff);
    });
  });
}

void decodeBfi(Decoder &d) {
  dispatch<uint32_t, uint64_t>(d.type("b32 b64"), [&]<class T>(T) {
    lanewise(d, [](T field, T base, uint32_t start, uint32_t length) -> T {
      T mask = shiftLeft(extendFrom(~T{0}, length & 0xff), start & 0xff);
      return (base & ~mask) | (shiftLeft(field, start & 0xff) & mask);
    });
  });
}

void decodeSzext(Decoder &d) {
  d.require(Sm{70}, Ptx{76});
  bool clamps = d.expect("clamp wrap") == "clamp";
  dispatch<uint32_t, int32_t>(d.type("u32 s32"), [&]<class T>(T) {
    lanewise(d, [=](T a, uint32_t length) { return extendFrom(a, clamps ? length : length % 32); });
  });
}

/// Each nibble of `selector` picks one of the eight bytes, or with its top bit that byte's sign.
uint32_t permute(uint32_t a, uint32_t b, uint32_t selector) {
  uint32_t result = 0;
  for (int position = 0; position < 4; ++position, selector >>= 4) {
    uint32_t byte = (selector & 4 ? b : a) >> 8 * (selector & 3) & 0xff;
    if (selector & 8)
      byte = byte & 0x80 ? 0xff : 0;
    result |= byte << 8 * position;
  }
  return result;
}

void decodePrmt(Decoder &d) {
  // A mode has four fixed selectors, of which the third operand picks one.
  static constexpr std::pair<std::string_view, std::array<uint32_t, 4>> kModes[] = {
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
  };
  d.expect("b32");
  for (const auto &[mode, selectors] : kModes)
    if (d.accept(mode))
      return lanewise(d, [table = selectors](uint32_t a, uint32_t b, uint32_t c) {
        return permute(a, b, table[c % 4]);
      });
  lanewise(d, [](uint32_t a, uint32_t b, uint32_t c) { return permute(a, b, c); });
}

constexpr Opcode kOpcodes[] = {
    {"and", decodeLogic<std::bit_and<>>},
    {"or", decodeLogic<std::bit_or<>>},
    {"xor", decodeLogic<std::bit_xor<>>},
    {"not", decodeNot},
    {"lop3", decodeLop3},
    {"shl", decodeShl},
    {"shr", decodeShr},
    {"shf", decodeShf},
    {"popc", decodePopc},
    {"clz", decodeClz},
    {"brev", decodeBrev},
    {"bfind", decodeBfind},
    {"bfe", decodeBfe},
    {"bfi", decodeBfi},
    {"szext", decodeSzext},
    {"prmt", decodePrmt},
};

} // namespace

std::span<const Opcode> bitwiseOpcodes() { return kOpcodes; }

} // namespace gpusim
