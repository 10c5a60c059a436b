// Comparison and selection.
#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

namespace gpusim {
namespace {

constexpr std::string_view kComparable = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f32 f64 f16x2";
constexpr Type kPredicate = typeOf<bool>();

/// Two values stand in exactly one of these relations. A comparison is the set that satisfies it.
enum Relation : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

uint32_t expectComparison(Decoder &d, Type type) {
  static const std::map<std::string_view, uint32_t> kRelations = {
      {"eq", Equal},
      {"ne", Less | Greater},
      {"lt", Less},
      {"le", Less | Equal},
      {"gt", Greater},
      {"ge", Greater | Equal},
      {"lo", Less},
      {"ls", Less | Equal},
      {"hi", Greater},
      {"hs", Greater | Equal},
      {"equ", Unordered | Equal},
      {"neu", Unordered | Less | Greater},
      {"ltu", Unordered | Less},
      {"leu", Unordered | Less | Equal},
      {"gtu", Unordered | Greater},
      {"geu", Unordered | Greater | Equal},
      {"num", Less | Equal | Greater},
      {"nan", Unordered},
  };
  static constexpr std::string_view kChoicesByKind[] = {
      "eq ne", "eq ne lt le gt ge lo ls hi hs", "eq ne lt le gt ge",
      "eq ne lt le gt ge equ neu ltu leu gtu geu num nan"};
  return kRelations.at(d.expect(kChoicesByKind[type.kind]));
}

template <class T> uint32_t relationOf(T a, T b) {
  if constexpr (std::is_integral_v<T>)
    return a < b ? Less : a == b ? Equal : Greater;
  else
    return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
}

/// What setp and set have in common: `a cmp b`, and then optionally `op c`.
class Comparison {
public:
  /// Takes the modifiers and the sources.
  Comparison(Decoder &d, Type type)
      : d(d), type(type), relations(expectComparison(d, type)), combiner(d.choose("and or xor")),
        ftz(type.kind == Type::Float && type.bits < 64 && d.accept("ftz")), a(d.source(type)),
        b(d.source(type)) {
    if (type.isHalf())
      d.require(Sm{53}, Ptx{42});
    if (!combiner.empty()) {
      // The predicate is copied, since the first of two destinations may be the same register.
      c = d.temporary(kPredicate);
      compute(d, c, {d.source(kPredicate)}, [](bool value) { return value; });
    }
  }

  void emitFirst(Register target) { emit(target, relations, /*highHalf=*/false); }

  /// The second result compares the high halves of pairs, and otherwise is the complement.
  void emitSecond(Register target) {
    emit(target, type.isPair ? relations : ~relations, type.isPair);
  }

private:
  void emit(Register target, uint32_t accepted, bool highHalf) {
    if (type.kind != Type::Float)
      dispatchInteger(type, [&]<class T>(T) {
        compute(d, target, {a, b}, [=](T x, T y) { return (relationOf(x, y) & accepted) != 0; });
      });
    else
      dispatch<Half, float, double, Pair<Half>>(type, [&]<class T>(T) {
        auto input = [=, modifiers = FloatModifiers{.ftz = ftz}](T x) {
          if constexpr (kIsPair<T>)
            return modifiers.input(highHalf ? x.high : x.low);
          else
            return modifiers.input(x);
        };
        compute(d, target, {a, b},
                [=](T x, T y) { return (relationOf(input(x), input(y)) & accepted) != 0; });
      });

    if (combiner == "and")
      compute(d, target, {target, c}, [](bool x, bool y) { return x && y; });
    else if (combiner == "or")
      compute(d, target, {target, c}, [](bool x, bool y) { return x || y; });
    else if (combiner == "xor")
      compute(d, target, {target, c}, [](bool x, bool y) { return x != y; });
  }

  Decoder &d;
  Type type;
  uint32_t relations;
  std::string_view combiner;
  bool ftz;
  Register a, b, c;
};

void decodeSetp(Decoder &d) {
  Type type = d.type(kComparable);
  Register first = d.destination(kPredicate);
  std::optional<Register> second = d.secondDestination();
  if (type.isHalf() && type.isPair != second.has_value())
    invalidPtx("a comparison of halves has one destination for each half");
  Comparison comparison(d, type);
  comparison.emitFirst(first);
  if (second)
    comparison.emitSecond(*second);
}

void decodeSet(Decoder &d) {
  Type resultType = d.type(kComparable), type = d.type(kComparable);
  bool isLegal = type.isPair ? resultType.bits == 32 && resultType != typeOf<float>()
                 : type.isHalf()
                     ? resultType.isInteger() || resultType == type
                     : !resultType.isPair && (resultType.bits == 32 || resultType.isHalf());
  if (!isLegal || resultType.kind == Type::Bits || resultType.bits == 64)
    invalidPtx("these types do not go together");
  if (type.isHalf() && resultType.isInteger())
    d.require(Ptx{65});

  Register target = d.destination(resultType);
  Register low = d.temporary(kPredicate), high = type.isPair ? d.temporary(kPredicate) : low;
  Comparison comparison(d, type);
  comparison.emitFirst(low);
  if (type.isPair)
    comparison.emitSecond(high);
  uint32_t truth = resultType.isInteger() ? UINT32_MAX
                   : resultType.isHalf()  ? 0x3c003c00
                                          : toBits(1.0F);
  compute(d, target, {low, high}, [=](bool lowHolds, bool highHolds) {
    return truth & ((lowHolds ? 0xffffU : 0) | (highHolds ? 0xffff0000U : 0));
  });
}

void decodeSelp(Decoder &d) {
  Type type = d.type("b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  Register target = d.destination(type);
  std::array sources = {d.source(type), d.source(type), d.source(kPredicate)};
  dispatch<uint16_t, uint32_t, uint64_t>(untyped(type), [&]<class T>(T) {
    compute(d, target, sources, [](T a, T b, bool takesFirst) { return takesFirst ? a : b; });
  });
}

constexpr Opcode kOpcodes[] = {{"setp", decodeSetp}, {"set", decodeSet}, {"selp", decodeSelp}};

} // namespace

std::span<const Opcode> compareOpcodes() { return kOpcodes; }

} // namespace gpusim
