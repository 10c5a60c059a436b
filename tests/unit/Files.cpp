#include "tests/unit/Files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

namespace snncc::test {

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "snncc-test-XXXXXX";
  REQUIRE(::mkdtemp(pattern.data()) != nullptr);
  root = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(root, ignored);
}

std::string Folder::write(const std::string &name, const std::string &contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

std::string Folder::read(const std::string &name) const {
  std::ifstream file(path(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> found;
  for (const auto &entry : std::filesystem::directory_iterator(root))
    found.push_back(entry.path().filename());
  std::ranges::sort(found);
  return found;
}

Bytes toBytes(const std::string &contents) {
  const auto copy = std::make_shared<std::vector<uint8_t>>(contents.begin(), contents.end());
  return {*copy, copy};
}

std::string npy(const std::string &descr, const std::string &shape, const std::string &data,
                NpyStyle style) {
  const std::string order = style.fortranOrder ? "True" : "False";
  return npyWithHeader("{'descr': '" + descr + "', 'fortran_order': " + order +
                           ", 'shape': " + shape + ", }",
                       data, style.version);
}

std::string npyWithHeader(std::string header, const std::string &data, int version) {
  const size_t lengthSize = version == 1 ? 2 : 4;
  while ((8 + lengthSize + header.size() + 1) % 64 != 0)
    header += ' ';
  header += '\n';
  return "\x93NUMPY" + raw<char>({static_cast<char>(version), 0}) +
         raw<size_t>({header.size()}).substr(0, lengthSize) + header + data;
}

} // namespace snncc::test
