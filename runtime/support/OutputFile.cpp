#include "runtime/support/OutputFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Signals.h"
#include "runtime/support/Text.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <cstring>

namespace snncc {

OutputFile::OutputFile(const std::string &path, Mode mode)
    : path(path == "-" ? "standard output" : path) {
  if (path.empty())
    throw Error("''", "the name of the file to write is empty");
  if (isStream(path) || isFolder(path)) {
    // Opening /dev/stdout anew would cut it off from the shell's redirection.
    file = FileDescriptor(isStandardOutput(path) ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                                 : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    check(static_cast<bool>(file));
    if (discardsOutput(path))
      return;
    stream = std::move(file);
    const char *folder = std::getenv("TMPDIR");
    openTemporary(fmt::format("{}/", folder && *folder ? folder : "/tmp"), 0600);
    return;
  }
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  check(exists || errno == ENOENT);
  target = followLinks(path);
  openTemporary(target.substr(0, target.rfind('/') + 1), mode == Mode::Executable ? 0777 : 0666);
  if (exists && mode == Mode::Data) // A file system without permissions may refuse.
    ::fchmod(file.get(), status.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  ::unlink(temporary.c_str());
  ::unlink(older.c_str());
}

void OutputFile::openTemporary(const std::string &folder, int permissions) {
  temporary = fmt::format("{}.snncc-{}-{}.tmp", folder, ::getpid(),
                          std::chrono::steady_clock::now().time_since_epoch().count());
  older = temporary + ".older";
  // A file without a name vanishes even if the process is killed. NFS has no such files.
  constexpr int kUnnamed = 020000000 | O_DIRECTORY; // O_TMPFILE, which glibc 2.17 lacks.
  file = FileDescriptor(::open((folder + ".").c_str(), kUnnamed | O_RDWR | O_CLOEXEC, permissions));
  if (!file || !isFolder("/proc/self/fd"))
    file = FileDescriptor(
        ::open(temporary.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, permissions));
  if (!file && errno == ENOENT && !isFolder(folder + "."))
    throw Error(path, fmt::format("the folder '{}' does not exist", folder), "create it first");
  check(static_cast<bool>(file));
}

void OutputFile::writeAt(uint64_t offset, std::span<const uint8_t> bytes) {
  size = std::max(size, offset + bytes.size());
  for (ssize_t count = 0; !bytes.empty(); bytes = bytes.subspan(count), offset += count) {
    count = TEMP_FAILURE_RETRY(::pwrite(file.get(), bytes.data(), bytes.size(), offset));
    check(count > 0);
  }
}

void OutputFile::copyToStream() {
  std::array<uint8_t, 1 << 16> piece;
  for (uint64_t offset = 0; offset < size;) {
    ssize_t count = ::pread(file.get(), piece.data(), piece.size(), offset);
    if (count > 0)
      count = TEMP_FAILURE_RETRY(::write(stream.get(), piece.data(), count));
    check(count > 0);
    offset += count;
  }
  stream.close();
}

void OutputFile::commitTogether(const std::vector<OutputFile *> &files) {
  std::vector<OutputFile *> renamed;
  for (OutputFile *output : files) {
    if (output->stream)
      output->copyToStream();
    if (output->target.empty())
      continue;
    // Some file systems report being full only here. EINVAL means that there is nothing to sync.
    output->check(::fsync(output->file.get()) == 0 || errno == EINVAL);
    renamed.push_back(output);
  }
  const BlockedSignals blocked;
  for (OutputFile *output : renamed)
    output->check(isRegularFile(output->temporary) ||
                  ::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", output->file.get()).c_str(),
                           AT_FDCWD, output->temporary.c_str(), AT_SYMLINK_FOLLOW) == 0);
  replaceTargets(renamed);
}

/// Renames the first file and then the others, and undoes the first if one of those fails.
void OutputFile::replaceTargets(std::span<OutputFile *const> files) {
  if (files.empty())
    return;
  OutputFile &first = *files.front();
  const char *target = first.target.c_str();
  const bool wasAbsent = ::link(target, first.older.c_str()) != 0 && errno == ENOENT;
  first.check(first.file.close() && ::rename(first.temporary.c_str(), target) == 0);
  try {
    replaceTargets(files.subspan(1));
  } catch (const Error &) {
    wasAbsent ? ::unlink(target) : ::rename(std::exchange(first.older, "").c_str(), target);
    throw;
  }
  ::unlink(first.older.c_str());
}

void OutputFile::check(bool hasSucceeded) const {
  if (hasSucceeded)
    return;
  if (errno == EISDIR)
    throw Error(path, "this is a folder, not a file", "name the file to write");
  if (errno == ENOSPC || errno == EDQUOT)
    throw Error(path, "cannot write the file: the disk is full",
                "free some space, or write elsewhere");
  throw Error(path, fmt::format("cannot write the file: {}", std::strerror(errno)));
}

} // namespace snncc
