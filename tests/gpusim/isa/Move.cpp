// Moves between registers, and between generic and specific addresses.
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

namespace gpusim {
namespace {

Type partType(Type whole, size_t parts) {
  if (whole.kind != Type::Bits || (parts != 2 && parts != 4) || whole.bytes() < parts)
    invalidPtx("only an untyped value splits, and only into two or four parts");
  return {Type::Bits, uint8_t(whole.bits / parts)};
}

/// Decodes `mov d, {a, b}`, where the first part is the lowest.
void decodePack(Decoder &d, Type type, size_t count) {
  Type part = partType(type, count);
  Register target = d.destination(type);
  std::vector<Register> parts = d.sources(part, count);
  dispatch<uint16_t, uint32_t, uint64_t>(type, [&]<class T>(T) {
    using Two = UnsignedOfSize<sizeof(T) / 2>;
    using Four = UnsignedOfSize<(sizeof(T) + 3) / 4>;
    if (count == 2)
      compute(d, target, {parts[0], parts[1]},
              [](Two low, Two high) { return T(low | T(high) << 4 * sizeof(T)); });
    else
      compute(d, target, {parts[0], parts[1], parts[2], parts[3]},
              [](Four a, Four b, Four c, Four e) {
                constexpr int kBits = 2 * sizeof(T);
                return T(a | T(b) << kBits | T(c) << 2 * kBits | T(e) << 3 * kBits);
              });
  });
}

/// Decodes `mov {a, b}, d`.
void decodeUnpack(Decoder &d, Type type, size_t count) {
  Type part = partType(type, count);
  std::vector<Register> parts = d.destinations(part, count);
  Register whole = d.source(type);
  dispatch<uint16_t, uint32_t, uint64_t>(type, [&]<class T>(T) {
    // Bits above a narrow register's width are never read, so they need not be cleared.
    for (size_t index = 0; index < count; ++index)
      compute(d, parts[index], {whole},
              [shift = index * part.bits](T value) { return uint32_t(value >> shift); });
  });
}

void decodeMov(Decoder &d) {
  Type type = d.type("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  if (size_t count = d.vectorSize(0))
    return decodeUnpack(d, type, count);
  if (size_t count = d.vectorSize(1))
    return decodePack(d, type, count);
  Register target = d.destination(type);
  Register source = d.source(type, {.special = true, .variable = true});
  dispatch<bool, uint16_t, uint32_t, uint64_t>(untyped(type), [&]<class T>(T) {
    compute(d, target, {source}, [](T value) { return value; });
  });
}

Space expectSpace(Decoder &d) {
  Space space = d.space("global shared local const param");
  if (space == Space::Generic)
    invalidPtx("expected a state space");
  if (space == Space::Param)
    d.require(Sm{70}, Ptx{77});
  return space;
}

// An address of the wrong space converts to one that nothing is at, and faults when it is used.
void decodeCvta(Decoder &d) {
  bool fromGeneric = d.accept("to");
  uint64_t window = windowOf(expectSpace(d));
  Type type = d.type("u64");
  Register target = d.destination(type), source = d.source(type, {.variable = !fromGeneric});
  compute(d, target, {source},
          [shift = fromGeneric ? -window : window](uint64_t address) { return address + shift; });
}

void decodeIsspacep(Decoder &d) {
  lanewise(d,
           [space = expectSpace(d)](uint64_t address) { return spaceOfGeneric(address) == space; });
}

constexpr Opcode kOpcodes[] = {
    {"mov", decodeMov}, {"cvta", decodeCvta}, {"isspacep", decodeIsspacep}};

} // namespace

std::span<const Opcode> moveOpcodes() { return kOpcodes; }

} // namespace gpusim
