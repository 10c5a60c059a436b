// What the fuzz targets share. A parser may refuse its bytes with an Error, and may fail in no
// other way.
#pragma once

#include "runtime/formats/array/Array.h"

#include <cstring>

namespace snncc::fuzz {

/// Each target defines it. The bytes are a copy, in which it may repair checksums.
void parse(std::span<uint8_t> file);

/// Ends the process, which the fuzzer reports as a finding, unless `holds`.
void require(bool holds, const char *what);

/// It must name a file and a cause, in a few lines that a terminal can show.
void checkError(const Error &error);

/// Returns whether `read` took the bytes.
bool attempt(auto read) {
  try {
    read();
    return true;
  } catch (const Error &error) {
    checkError(error);
    return false;
  }
}

inline Bytes view(std::span<const uint8_t> bytes) { return {bytes, nullptr}; }

template <typename T> void store(std::span<uint8_t> bytes, size_t offset, T value) {
  std::memcpy(bytes.subspan(offset, sizeof(value)).data(), &value, sizeof(value));
}

void readValues(const formats::Array &array);

/// Read the file as the input of several models, in one window and in many, which must agree.
/// `path` tells the format where the contents do not.
void readAsSteps(const std::string &path, std::span<const uint8_t> file);
void readAsEvents(const std::string &path, std::span<const uint8_t> file);
/// The sensor's size is left to the file's header.
void readAsCamera(const std::string &path, std::span<const uint8_t> file);

} // namespace snncc::fuzz
