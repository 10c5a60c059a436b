// Loads, stores, atomics and fences. Every access is visible at once, so what the modifiers say
// about caches and ordering is checked for legality and then changes nothing.
#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

namespace gpusim {
namespace {

constexpr std::string_view kScopes = "cta gpu sys";

bool isSharedOrGlobal(Space space) {
  return space == Space::Generic || space == Space::Global || space == Space::Shared;
}

/// Takes .volatile, .relaxed and their kin, and returns whether the access is a weak one.
bool takeOrdering(Decoder &d, Space space, std::string_view orderings) {
  if (d.accept("weak")) {
    d.require(Sm{70}, Ptx{60});
    return true;
  }
  if (!isSharedOrGlobal(space))
    return true;
  if (d.accept("volatile"))
    return false;
  if (d.choose(orderings).empty())
    return true;
  d.require(Sm{70}, Ptx{60});
  d.expect(kScopes);
  return false;
}

void takeCacheHints(Decoder &d, std::string_view operators) {
  if (d.choose(operators).empty() &&
      !d.choose("L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last "
                "L1::no_allocate")
           .empty())
    d.require(Sm{70}, Ptx{74});
}

/// What each lane loads or stores: `count` elements of `type`.
struct Payload {
  uint32_t bytes() const { return count * type.bytes(); }

  Type type;
  uint32_t count;
};

Payload takePayload(Decoder &d, Space space) {
  std::string_view vector = d.choose("v2 v4 v8");
  Payload payload = {d.type("b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"),
                     vector.empty() ? 1U : vector[1] - '0'};
  if (payload.count == 8 || payload.bytes() > 16) {
    if (payload.bytes() != 32 || (space != Space::Global && space != Space::Generic))
      invalidPtx("this vector is too long");
    d.require(Sm{100}, Ptx{88});
  }
  return payload;
}

void emitLoad(Decoder &d, Space space, bool isCached) {
  Payload payload = takePayload(d, space);
  std::vector<Register> targets = d.destinations(payload.type, payload.count, {.wider = true});
  Access access = {d.address(space), AccessKind::Read, payload.bytes()};
  access.isCached = isCached;
  Type element = payload.type.kind == Type::Signed ? payload.type : untyped(payload.type);
  dispatch<uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t, int64_t>(
      element, [&]<class T>(T) {
        d.emit([=](Warp &warp, LaneMask lanes) {
          LanePointers bytes = locate(warp, access, lanes);
          for (size_t index = 0; index < targets.size(); ++index)
            warp.write<T>(targets[index], lanes,
                          [&](int lane) { return loadAs<T>(bytes[lane] + index * sizeof(T)); });
        });
      });
}

void decodeLd(Decoder &d) {
  Space space = d.space("global shared local const param");
  bool isCached = space == Space::Global && d.accept("nc");
  if (isCached)
    takeCacheHints(d, "ca cg cs");
  else if (takeOrdering(d, space, "relaxed acquire"))
    takeCacheHints(d, "ca cg cs lu cv");
  if (std::string_view prefetch = d.choose("L2::64B L2::128B L2::256B"); !prefetch.empty())
    d.require(Sm{prefetch == "L2::256B" ? 80 : 75}, Ptx{74});
  emitLoad(d, space, isCached);
}

void decodeLdu(Decoder &d) { emitLoad(d, d.space("global"), /*isCached=*/true); }

void decodeSt(Decoder &d) {
  Space space = d.space("global shared local");
  if (takeOrdering(d, space, "relaxed release"))
    takeCacheHints(d, "wb cg cs wt");
  Payload payload = takePayload(d, space);
  Access access = {d.address(space), AccessKind::Write, payload.bytes()};
  std::vector<Register> values = d.sources(payload.type, payload.count, {.wider = true});
  for (Register value : values)
    d.markStored(value);
  dispatch<uint8_t, uint16_t, uint32_t, uint64_t>(untyped(payload.type), [&]<class T>(T) {
    d.emit([=](Warp &warp, LaneMask lanes) {
      LanePointers bytes = locate(warp, access, lanes);
      for (size_t index = 0; index < values.size(); ++index) {
        auto value = warp.read<T>(values[index]);
        forEachBit(lanes, [&](int lane) { storeAs(bytes[lane] + index * sizeof(T), value[lane]); });
      }
    });
  });
}

/// Computes an atomic's new value from the old one and the operands. All are raw bits, so that one
/// loop serves every type.
using Update = std::function<uint64_t(uint64_t old, uint64_t b, uint64_t c)>;

template <class T, class Function> Update updateWith(Function function) {
  return [=](uint64_t old, uint64_t b, uint64_t) {
    return toBits<T>(function(fromBits<T>(old), fromBits<T>(b)));
  };
}

Update floatAddition(Decoder &d, Type type, Space space) {
  auto addHalves = [](Half a, Half b) { return toHalf(widen(a) + widen(b)); };
  if (type.isHalf()) {
    d.expect("noftz");
    d.require(Sm{type.isPair ? 60 : 70}, Ptx{type.isPair ? 62 : 63});
    if (!type.isPair)
      return updateWith<Half>(addHalves);
    return updateWith<Pair<Half>>([=](Pair<Half> a, Pair<Half> b) {
      return Pair<Half>{addHalves(a.low, b.low), addHalves(a.high, b.high)};
    });
  }
  if (type == typeOf<double>()) {
    d.require(Sm{60}, Ptx{50});
    return updateWith<double>(std::plus());
  }
  // Only the shared memory's adder keeps subnormals.
  return updateWith<float>(
      [modifiers = FloatModifiers{.ftz = space != Space::Shared}](float a, float b) {
        return modifiers.result<float>(modifiers.input(a) + modifiers.input(b));
      });
}

std::pair<Type, Update> takeUpdate(Decoder &d, std::string_view operation, Space space) {
  if (operation == "add") {
    Type type = d.type("u32 s32 u64 f16 f16x2 f32 f64");
    return {type,
            type.isInteger() ? updateWith<uint64_t>(std::plus()) : floatAddition(d, type, space)};
  }
  if (operation == "min" || operation == "max") {
    Type type = d.type("u32 s32 u64 s64");
    Update update;
    dispatch<uint32_t, uint64_t, int32_t, int64_t>(type, [&]<class T>(T) {
      update = updateWith<T>(
          [isMin = operation == "min"](T a, T b) { return (a < b) == isMin ? a : b; });
    });
    return {type, update};
  }
  if (operation == "inc")
    return {d.type("u32"), updateWith<uint32_t>([](auto a, auto b) { return a >= b ? 0 : a + 1; })};
  if (operation == "dec")
    return {d.type("u32"),
            updateWith<uint32_t>([](auto a, auto b) { return !a || a > b ? b : a - 1; })};
  if (operation == "cas") {
    Type type = d.type("b16 b32 b64");
    if (type.bits == 16)
      d.require(Sm{70}, Ptx{63});
    return {type, [](uint64_t old, uint64_t b, uint64_t c) { return old == b ? c : old; }};
  }
  return {d.type("b32 b64"), operation == "and"  ? updateWith<uint64_t>(std::bit_and())
                             : operation == "or" ? updateWith<uint64_t>(std::bit_or())
                             : operation == "xor"
                                 ? updateWith<uint64_t>(std::bit_xor())
                                 : [](uint64_t, uint64_t b, uint64_t) { return b; }};
}

void decodeAtomRed(Decoder &d) {
  bool returnsOld = d.mnemonic() == "atom";
  if (!d.choose(returnsOld ? "relaxed acquire release acq_rel" : "relaxed release").empty())
    d.require(Sm{70}, Ptx{60});
  if (!d.choose(kScopes).empty())
    d.require(Sm{60}, Ptx{50});
  Space space = d.space("global shared");
  std::string_view operation = d.expect(returnsOld ? "add min max inc dec and or xor exch cas"
                                                   : "add min max inc dec and or xor");
  auto [type, update] = takeUpdate(d, operation, space);

  Register target = returnsOld ? d.destination(type) : d.temporary(type);
  Access access = {d.address(space), AccessKind::Atomic, type.bytes()};
  Register b = d.source(type), c = operation == "cas" ? d.source(type) : b;
  if (!returnsOld)
    d.markStored(b);
  dispatch<uint16_t, uint32_t, uint64_t>(untyped(type), [&]<class T>(T) {
    d.emit([=](Warp &warp, LaneMask lanes) {
      LanePointers bytes = locate(warp, access, lanes);
      std::array<T, kWarpSize> old{};
      forEachBit(lanes, [&](int lane) {
        old[lane] = loadAs<T>(bytes[lane]);
        storeAs(bytes[lane], T(update(old[lane], warp.read<T>(b)[lane], warp.read<T>(c)[lane])));
      });
      warp.write<T>(target, lanes, [&](int lane) { return old[lane]; });
    });
  });
}

void decodeMembar(Decoder &d) { d.expect("cta gl sys"); }

void decodeFence(Decoder &d) {
  d.require(Sm{70}, Ptx{60});
  d.choose("sc acq_rel");
  d.expect(kScopes);
}

void decodePrefetch(Decoder &d) {
  d.expect("L1 L2");
  d.address(d.space("global local"));
}

constexpr Opcode kOpcodes[] = {
    {"ld", decodeLd},        {"ldu", decodeLdu},           {"st", decodeSt},
    {"atom", decodeAtomRed}, {"red", decodeAtomRed},       {"membar", decodeMembar},
    {"fence", decodeFence},  {"prefetch", decodePrefetch},
};

} // namespace

std::span<const Opcode> memoryOpcodes() { return kOpcodes; }

} // namespace gpusim
