#pragma once

#include "runtime/support/FileDescriptor.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>
#include <string_view>

namespace snncc {

/// A file for the tools that work only on files. It lies in no folder, so nothing is left of it
/// however the compiler ends. Throws an `Error` if it cannot be made.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view contents = {});

  /// This process and its children can open this path.
  const std::string &path() const { return link; }
  int descriptor() const { return file.get(); }
  std::string read() const;

private:
  FileDescriptor file;
  std::string link;
};

/// Returns what `work`, which must not throw, writes to `llvm::outs()`.
std::string capturePrinted(llvm::function_ref<void()> work);

} // namespace snncc
