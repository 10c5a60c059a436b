// The tensor-core instructions: mma and ldmatrix.
#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/Fragments.h"
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"

#include <algorithm>

namespace gpusim {
namespace {

constexpr Type kWord = typeOf<uint32_t>();

template <class T, int Rows, int Columns> using Matrix = std::array<std::array<T, Columns>, Rows>;

/// Emits an action for all 32 lanes at once.
template <class WarpAction> void emitForWholeWarp(Decoder &d, const WarpAction &action) {
  d.expect("sync");
  d.expect("aligned");
  d.makeCollective(d.builder.constant(kAllLanes));
  d.emit([=](Warp &warp, LaneMask lanes) {
    if (lanes != kAllLanes)
      throw Fault(Result::LaunchFailed, 0,
                  "not all threads reach this instruction: it needs 32, "
                  "and the block leaves this warp ",
                  std::popcount(lanes));
    action(warp);
  });
}

/// The operands of an mma, and the product of A and B computed in `Sum`.
template <MmaShape Shape, class Sum> struct Mma {
  using Product = Matrix<Sum, Shape.m, MmaShape::kN>;

  Mma(Decoder &decoder, Type accumulator)
      : d(decoder.destinations(accumulator, Shape.cRegisters())),
        a(decoder.sources(kWord, Shape.aRegisters())),
        b(decoder.sources(kWord, Shape.bRegisters())),
        c(decoder.sources(accumulator, Shape.cRegisters())) {}

  /// `valueOf(word, element)` gives an element of one of the matrix's registers.
  template <class AValue, class BValue>
  Product multiply(const Warp &warp, AValue aValueOf, BValue bValueOf) const {
    Matrix<Sum, Shape.m, Shape.k> left;
    Matrix<Sum, Shape.k, MmaShape::kN> right;
    unpack<&MmaShape::aPosition, Shape.aRegisters()>(warp, a, aValueOf, left);
    unpack<&MmaShape::bPosition, Shape.bRegisters()>(warp, b, bValueOf, right);

    using Line = Sum __attribute__((vector_size(sizeof(right[0]))));
    std::array<Line, Shape.m> sums{};
    for (int k = 0; k < Shape.k; ++k) {
      Line line;
      std::memcpy(&line, &right[k], sizeof(line));
      for (int row = 0; row < Shape.m; ++row)
        sums[row] += left[row][k] * line;
    }
    return std::bit_cast<Product>(sums);
  }

  template <auto PositionOf, int Registers, class ValueOf, class Target>
  static void unpack(const Warp &warp, const std::vector<Register> &registers, ValueOf valueOf,
                     Target &matrix) {
    for (int reg = 0; reg < Registers; ++reg) {
      const Row &words = warp.rows[registers[reg].row];
#pragma unroll
      for (int lane = 0; lane < kWarpSize; ++lane) {
        for (int element = 0; element < Shape.elementsPerRegister(); ++element) {
          auto [row, column] = (Shape.*PositionOf)(lane, reg, element);
          matrix[row][column] = valueOf(words[lane], element);
        }
      }
    }
  }

  /// Sets D to `add(product, C)`. All of C is read first, since D may name the same registers.
  template <class T, class Add> void accumulate(Warp &warp, const Product &product, Add add) const {
    Matrix<T, Shape.cRegisters(), kWarpSize> results;
    for (int reg = 0; reg < Shape.cRegisters(); ++reg) {
      auto old = warp.read<T>(c[reg]);
#pragma unroll
      for (int lane = 0; lane < kWarpSize; ++lane) {
        auto [row, column] = Shape.cPosition(lane, reg);
        results[reg][lane] = add(product[row][column], old[lane]);
      }
    }
    for (int reg = 0; reg < Shape.cRegisters(); ++reg)
      warp.write<T>(d[reg], kAllLanes, [&](int lane) { return results[reg][lane]; });
  }

  std::vector<Register> d, a, b, c;
};

template <MmaShape Shape> void decodeIntegerMma(Decoder &d) {
  bool saturates = d.accept("satfinite");
  d.expect("s32");
  auto takeByteType = [&] {
    return [signBit = d.expect("u8 s8") == "s8" ? 0x80 : 0](uint32_t word, int element) {
      return float((int(word >> 8 * element & 0xff) ^ signBit) - signBit);
    };
  };
  auto aValueOf = takeByteType(), bValueOf = takeByteType();
  d.expect("s32");

  // Floats vectorise best, and are exact here: no sum of products reaches 2^24.
  static_assert(Shape.k * 255 * 255 < 1 << 24);
  Mma<Shape, float> mma(d, typeOf<int32_t>());
  emitForWholeWarp(d, [=](Warp &warp) {
    auto product = mma.multiply(warp, aValueOf, bValueOf);
    if (saturates)
      mma.template accumulate<int32_t>(warp, product, [](float sum, int32_t c) {
        return int32_t(std::clamp<int64_t>(int64_t(sum) + c, INT32_MIN, INT32_MAX));
      });
    else
      mma.template accumulate<uint32_t>(warp, product,
                                        [](float sum, uint32_t c) { return int32_t(sum) + c; });
  });
}

// The ISA leaves the order and rounding of the sum open. This rounds once, to nearest.
template <MmaShape Shape> void decodeHalfMma(Decoder &d) {
  for (std::string_view type : {"f32", "f16", "f16", "f32"})
    if (d.expect("f16 f32") != type)
      invalidPtx("the only floating-point types supported are .f32.f16.f16.f32");
  Mma<Shape, double> mma(d, typeOf<float>());
  emitForWholeWarp(d, [=](Warp &warp) {
    auto valueOf = [](uint32_t word, int element) {
      return toFloat({uint16_t(word >> 16 * element)});
    };
    mma.template accumulate<float>(
        warp, mma.multiply(warp, valueOf, valueOf),
        [](double sum, float c) { return narrow<float>(float(sum + c)); });
  });
}

void decodeMma(Decoder &d) {
  struct Form {
    std::string_view shape;
    bool isFloat;
    Sm target;
    Ptx version;
    void (*decode)(Decoder &);
  };
  static constexpr Form kForms[] = {
      {"m8n8k16", false, Sm{75}, Ptx{65}, decodeIntegerMma<MmaShape{8, 16, 8}>},
      {"m16n8k16", false, Sm{80}, Ptx{70}, decodeIntegerMma<MmaShape{16, 16, 8}>},
      {"m16n8k32", false, Sm{80}, Ptx{70}, decodeIntegerMma<MmaShape{16, 32, 8}>},
      {"m16n8k8", true, Sm{75}, Ptx{65}, decodeHalfMma<MmaShape{16, 8, 16}>},
      {"m16n8k16", true, Sm{80}, Ptx{70}, decodeHalfMma<MmaShape{16, 16, 16}>},
  };
  if (d.expect("row col") != "row" || d.expect("row col") != "col")
    invalidPtx("the layouts must be .row.col");
  for (const Form &form : kForms) {
    if (form.isFloat == d.hasFloatType() && d.accept(form.shape)) {
      d.require(form.target, form.version);
      return form.decode(d);
    }
  }
  invalidPtx("no such shape is supported for these types");
}

/// Each group of eight lanes gives the addresses of the 16-byte rows of one 8 by 8 matrix.
void decodeLdmatrix(Decoder &d) {
  d.require(Sm{75}, Ptx{65});
  d.expect("m8n8");
  d.expect("b16");
  int count = d.expect("x1 x2 x4")[1] - '0';
  bool transposes = d.accept("trans");
  std::vector<Register> targets = d.destinations(kWord, count);
  Access access = {d.address(d.space("shared")), AccessKind::Read, 16, Space::Shared};
  emitForWholeWarp(d, [=](Warp &warp) {
    LanePointers rows = locate(warp, access, kAllLanes >> (kWarpSize - 8 * count));
    for (int matrix = 0; matrix < count; ++matrix) {
      auto at = [&](int row, int column) {
        if (transposes)
          std::swap(row, column);
        return loadAs<uint16_t>(rows[8 * matrix + row] + 2 * column);
      };
      warp.write<Pair<uint16_t>>(targets[matrix], kAllLanes, [&](int lane) {
        return Pair<uint16_t>{at(lane / 4, 2 * (lane % 4)), at(lane / 4, 2 * (lane % 4) + 1)};
      });
    }
  });
}

constexpr Opcode kOpcodes[] = {{"mma", decodeMma}, {"ldmatrix", decodeLdmatrix}};

} // namespace

std::span<const Opcode> matrixOpcodes() { return kOpcodes; }

} // namespace gpusim
