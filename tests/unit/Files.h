// Makes files for tests, without the code under test.
#pragma once

#include "runtime/support/Bytes.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace snncc::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

/// A new folder, which is removed with its contents.
class Folder {
public:
  Folder();
  Folder(const Folder &) = delete;
  ~Folder();

  std::string path(const std::string &name) const { return root / name; }
  /// Returns the path.
  std::string write(const std::string &name, const std::string &contents) const;
  std::string read(const std::string &name) const;
  /// Sorted.
  std::vector<std::string> names() const;

private:
  std::filesystem::path root;
};

template <typename T> std::string raw(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

/// A copy that is aligned as a mapped file is.
Bytes toBytes(const std::string &contents);

struct NpyStyle {
  bool fortranOrder = false;
  int version = 1;
};

/// `shape` is a Python tuple.
std::string npy(const std::string &descr, const std::string &shape, const std::string &data,
                NpyStyle style = {});
std::string npyWithHeader(std::string header, const std::string &data, int version = 1);

} // namespace snncc::test
