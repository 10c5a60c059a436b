#pragma once

#include <unistd.h>

#include <utility>

namespace snncc {

/// Owns an open file. A negative number, which is how `open` fails, stands for none.
class FileDescriptor {
public:
  explicit FileDescriptor(int number = -1) : number(number) {}
  FileDescriptor(FileDescriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  FileDescriptor &operator=(FileDescriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~FileDescriptor() { close(); }

  explicit operator bool() const { return number >= 0; }
  int get() const { return number; }

  /// Returns false if a write that the system had put off has failed.
  bool close() { return number < 0 || ::close(std::exchange(number, -1)) == 0; }

private:
  int number;
};

} // namespace snncc
