// Compares the simulator with what was measured of NVIDIA's own tools, where that data is there.
#include "tests/gpusim/isa/Fragments.h"
#include "tests/gpusim/test/Gpu.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

namespace gpusim::test {
namespace {

std::ifstream openFacts(std::string_view name) {
  std::string path = concat(GPUSIM_FACTS_DIR "/", name);
  std::ifstream file(path);
  if (!file)
    SKIP(path << " is not there");
  return file;
}

template <class PositionOf>
void checkFragment(const nlohmann::json &measured, int registers, PositionOf positionOf) {
  REQUIRE(measured.at("registers") == registers);
  for (int lane = 0; lane < 32; ++lane)
    for (int reg = 0; reg < registers; ++reg)
      for (int element = 0; const auto &position : measured.at("lanes").at(lane).at(reg))
        CHECK(positionOf(lane, reg, element++) == Position{position.at(0), position.at(1)});
}

using Record = std::map<std::string, std::string>;

std::vector<Record> readTable(std::istream &file) {
  auto readRow = [&] {
    std::string line;
    std::getline(file, line);
    std::istringstream stream(line);
    std::vector<std::string> cells;
    for (std::string cell; std::getline(stream, cell, '\t');)
      cells.push_back(cell);
    return cells;
  };
  std::vector<Record> records;
  std::vector<std::string> columns = readRow();
  for (auto cells = readRow(); !cells.empty(); cells = readRow()) {
    Record &record = records.emplace_back();
    for (size_t index = 0; index < cells.size(); ++index)
      record[columns.at(index)] = cells[index];
  }
  return records;
}

/// The types and shapes that the simulator implements; it must refuse all others.
bool isSimulated(const Record &record) {
  auto isByte = [&](const char *matrix) {
    return record.at(matrix) == "u8" || record.at(matrix) == "s8";
  };
  if (record.at("op") != "mma")
    return record.at("op").starts_with("dp") || record.at("op") == "ldmatrix";
  return (isByte("a") && isByte("b")) ||
         (record.at("instruction").ends_with("f32.f16.f16.f32") && record.at("shape") != "m8n8k4");
}

std::string operandsOf(const Record &record) {
  auto list = [](int count) {
    std::string text = "{r0";
    for (int index = 1; index < count; ++index)
      text += concat(", r", index);
    return text + "}";
  };
  const std::string &instruction = record.at("instruction"), &name = record.at("shape");
  if (instruction.starts_with("dp"))
    return "r0, r1, r2, r3";
  if (instruction.starts_with("ldmatrix"))
    return list(instruction[instruction.find(".x") + 2] - '0') + ", [r9]";
  MmaShape shape = {std::stoi(name.substr(1)), std::stoi(name.substr(name.find('k') + 1)),
                    record.at("a") == "f16" ? 16 : 8};
  return concat(list(shape.cRegisters()), ", ", list(shape.aRegisters()), ", ",
                list(shape.bRegisters()), ", ", list(shape.cRegisters()));
}

} // namespace

TEST_CASE("the fragment formulas give CUTLASS's layouts", "[facts]") {
  auto shapes = nlohmann::json::parse(openFacts("mma-fragments.json")).at("shapes");
  REQUIRE(shapes.size() == 5);
  for (const auto &[name, measured] : shapes.items()) {
    INFO(name);
    MmaShape shape = {measured.at("m"), measured.at("k"), measured.at("A").at("element_bits")};
    checkFragment(measured.at("A"), shape.aRegisters(),
                  std::bind_front(&MmaShape::aPosition, shape));
    checkFragment(measured.at("B"), shape.bRegisters(),
                  std::bind_front(&MmaShape::bPosition, shape));
    checkFragment(measured.at("C"), shape.cRegisters(),
                  [&](int lane, int reg, int) { return shape.cPosition(lane, reg); });
  }
}

TEST_CASE("instructions are legal on the targets and versions where ptxas takes them", "[facts]") {
  std::ifstream file = openFacts("mma-legality.tsv");
  Gpu gpu(Variables{{"GPUSIM_SM", "121"}});
  int accepted = 0;
  for (const Record &record : readTable(file)) {
    INFO(record.at("instruction") << " on " << record.at("sm"));
    auto loadAt = [&](const std::string &version) {
      Program program = {.body = concat(record.at("instruction"), " ", operandsOf(record), ";"),
                         .target = record.at("sm"),
                         .version = version};
      return gpu.tryLoad(program.text());
    };
    if (record.at("assembles") != "yes" || !isSimulated(record)) {
      CHECK(loadAt("9.0").is(Result::InvalidPtx, record.at("instruction")));
      continue;
    }
    const std::string &first = record.at("min_ptx");
    CHECK(loadAt(first).is(Result::Success, ""));
    CHECK(loadAt(concat(Ptx{10 * (first[0] - '0') + (first[2] - '0') - 1}))
              .is(Result::InvalidPtx, ".version"));
    ++accepted;
  }
  CHECK(accepted > 250);
}

} // namespace gpusim::test
