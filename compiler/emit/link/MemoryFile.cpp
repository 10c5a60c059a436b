#include "compiler/emit/link/MemoryFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/syscall.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace snncc {
namespace {

/// This is MFD_CLOEXEC. glibc 2.17 has neither it nor a function for memfd_create.
constexpr unsigned kCloseOnExec = 1;

Error systemError(int code = errno) {
  return {"snncc", fmt::format("cannot make a temporary file in memory: {}", std::strerror(code))};
}

} // namespace

MemoryFile::MemoryFile(std::string_view contents)
    : file(::syscall(SYS_memfd_create, "snncc", kCloseOnExec)) {
  if (!file)
    throw systemError();
  // The path is resolved here, since /proc/self would name the child in a child process.
  link = std::filesystem::canonical("/proc/self/fd") / std::to_string(file.get());
  while (!contents.empty()) {
    const ssize_t count = ::write(file.get(), contents.data(), contents.size());
    if (count < 0)
      throw systemError();
    contents.remove_prefix(count);
  }
}

std::string MemoryFile::read() const {
  const auto buffer = llvm::MemoryBuffer::getFile(link);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::string capturePrinted(llvm::function_ref<void()> work) {
  const MemoryFile printed;
  const FileDescriptor original(::dup(STDOUT_FILENO));
  if (!original || ::dup2(printed.descriptor(), STDOUT_FILENO) < 0)
    throw systemError();
  work();
  llvm::outs().flush();
  ::dup2(original.get(), STDOUT_FILENO);
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error(); // LLVM would otherwise abort at exit.
    throw systemError(error.value());
  }
  return printed.read();
}

} // namespace snncc
