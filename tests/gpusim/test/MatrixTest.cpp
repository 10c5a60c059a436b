#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/isa/Fragments.h"
#include "tests/gpusim/test/Gpu.h"

#include <random>

namespace gpusim::test {
namespace {

std::string registerList(int first, int count) {
  std::string list;
  for (int index = 0; index < count; ++index)
    list += concat(index ? ", r" : "{r", first + index);
  return list + "}";
}

/// Runs an mma with A from r0, B from r4 and C and D in r8. Rows of 32 words go in and come out.
Words runMma(const MmaShape &shape, std::string_view modifiers, const Words &rows) {
  std::string body = "mad.wide.u32 d0, tid, 4, in;";
  for (int reg = 0; reg < 12; ++reg)
    body += concat("ld.global.b32 r", reg, ", [d0+", 128 * reg, "];");
  std::string accumulators = registerList(8, shape.cRegisters());
  body += concat("mma.sync.aligned.m", shape.m, "n8k", shape.k, ".row.col.", modifiers, " ",
                 accumulators, ", ", registerList(0, shape.aRegisters()), ", ",
                 registerList(4, shape.bRegisters()), ", ", accumulators, ";");
  for (int reg = 0; reg < shape.cRegisters(); ++reg)
    body += concat("st.global.b32 [mine+", 128 * reg, "], r", 8 + reg, ";");
  return Gpu().run({.body = body}, {.input = rows, .outputWords = 32 * size_t(shape.cRegisters())});
}

/// Checks an mma of random matrices against a plain product. Types are "u8", "s8" or "f16".
void checkProduct(const MmaShape &shape, std::string_view aType, std::string_view bType) {
  INFO(concat("m", shape.m, "k", shape.k, " ", aType, " ", bType));
  bool isFloat = aType == "f16";
  std::mt19937 random(shape.m * shape.k);
  Words rows(12 * 32);
  std::array<std::array<int, 32>, 32> a{}, b{};
  auto fill = [&](auto &matrix, std::string_view type, int firstRow, int registers, auto position) {
    for (int index = 0; index < registers * 32; ++index) {
      for (int element = 0; element < shape.elementsPerRegister(); ++element) {
        int value = int(random() % 256) - (type == "u8" ? 0 : 128);
        auto [row, column] = (shape.*position)(index % 32, index / 32, element);
        matrix[row][column] = value;
        uint32_t bits = isFloat ? toHalf(value).bits : value & 0xff;
        rows[32 * firstRow + index] |= bits << shape.elementBits * element;
      }
    }
  };
  fill(a, aType, 0, shape.aRegisters(), &MmaShape::aPosition);
  fill(b, bType, 4, shape.bRegisters(), &MmaShape::bPosition);

  auto encode = [&](int value) { return uint32_t(isFloat ? toBits(float(value)) : value); };
  Words expected;
  for (int index = 0; index < shape.cRegisters() * 32; ++index) {
    int sum = int(random() % 2000) - 1000;
    rows[32 * 8 + index] = encode(sum);
    auto [row, column] = shape.cPosition(index % 32, index / 32);
    for (int k = 0; k < shape.k; ++k)
      sum += a[row][k] * b[k][column];
    expected.push_back(encode(sum));
  }
  std::string_view sumType = isFloat ? "f32" : "s32";
  CHECK(runMma(shape, concat(sumType, ".", aType, ".", bType, ".", sumType), rows) == expected);
}

} // namespace

TEST_CASE("integer mma multiplies in every shape and mix of signs") {
  for (MmaShape shape : {MmaShape{8, 16, 8}, MmaShape{16, 16, 8}, MmaShape{16, 32, 8}})
    for (const char *aType : {"u8", "s8"})
      for (const char *bType : {"u8", "s8"})
        checkProduct(shape, aType, bType);
}

TEST_CASE("half-precision mma multiplies in both shapes") {
  checkProduct({16, 8, 16}, "f16", "f16");
  checkProduct({16, 16, 16}, "f16", "f16");
}

TEST_CASE("integer mma wraps round unless it saturates") {
  Words rows = tabulate(12 * 32, [](uint32_t index) { return index < 8 * 32 ? ~0U : INT32_MAX; });
  CHECK(runMma({16, 32, 8}, "s32.u8.u8.s32", rows) == Words(128, INT32_MAX + 32U * 255 * 255));
  CHECK(runMma({16, 32, 8}, "satfinite.s32.u8.u8.s32", rows) == Words(128, INT32_MAX));
}

TEST_CASE("mma needs a full warp") {
  Program program = {
      .body = "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {r0, r1}, {r2}, {r3}, {r0, r1};"};
  CHECK(launchOutcome(program, {.block = {48, 1, 1}}).is(Result::LaunchFailed, "it needs 32"));
}

TEST_CASE("ldmatrix takes a row from each lane") {
  // Each 16-bit element holds its own index, and lane l points at row 31 - l.
  auto load = [](std::string_view instruction) {
    return Gpu().run({.body = concat(R"(
        mov.u32 r4, tile; mad.lo.u32 r5, tid, 16, r4; mul.lo.u32 r6, tid, 0x80008;
        add.u32 r0, r6, 0x10000; add.u32 r1, r6, 0x30002; add.u32 r2, r6, 0x50004;
        add.u32 r3, r6, 0x70006; st.shared.v4.b32 [r5], {r0, r1, r2, r3}; bar.warp.sync -1;
        xor.b32 r5, tid, 31; mad.lo.u32 r5, r5, 16, r4;
        ldmatrix.sync.aligned.m8n8.)",
                                     instruction, ", [r5]; st.global.b32 [mine], r0;"),
                      .declarations = ".shared .align 16 .b8 tile[512];"});
  };
  auto at = [](uint32_t matrix, uint32_t row, uint32_t column) {
    return (31 - 8 * matrix - row) * 8 + column;
  };
  CHECK(load("x1.shared.b16 {r0}") == tabulate(32, [&](uint32_t lane) {
          return at(0, lane / 4, lane % 4 * 2) | at(0, lane / 4, lane % 4 * 2 + 1) << 16;
        }));
  CHECK(load("x4.trans.shared.b16 {r1, r2, r0, r3}") == tabulate(32, [&](uint32_t lane) {
          return at(2, lane % 4 * 2, lane / 4) | at(2, lane % 4 * 2 + 1, lane / 4) << 16;
        }));
}

} // namespace gpusim::test
