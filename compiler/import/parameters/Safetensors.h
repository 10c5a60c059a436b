// Reads the .safetensors format: a header's length, a JSON header, and the arrays that it lists.
#pragma once

#include "runtime/formats/array/Array.h"

#include <map>

namespace snncc {

class Safetensors {
public:
  /// Throws Error unless the header is sound and its arrays cover the rest of the file exactly.
  explicit Safetensors(const std::string &path) : Safetensors(path, mapFile(path)) {}
  Safetensors(std::string path, const Bytes &file);

  std::vector<std::string> names() const;

  /// Takes one of `names()`, and also knows the types that `get` cannot read.
  bool holdsReals(const std::string &name) const;

  /// Takes one of `names()`. An array of an unknown type is an error only here, if it is needed.
  formats::Array get(const std::string &name) const;

  struct Entry {
    std::string dtype;
    Shape shape;
    int64_t begin; // This counts bytes from the end of the header.
    int64_t end;
  };

private:
  void checkCoverage() const;

  std::string path;
  Bytes data;
  std::map<std::string, Entry> entries;
};

} // namespace snncc
