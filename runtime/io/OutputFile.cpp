#include "runtime/io/OutputFile.h"

#include "runtime/io/Error.h"
#include "runtime/io/Signals.h"
#include "runtime/io/Text.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <optional>

namespace snncc::io {
namespace {

/// O_TMPFILE, which the headers of glibc 2.17 lack.
constexpr int kUnnamedFile = 020000000 | O_DIRECTORY;

constexpr std::string_view kDash = "-";

Error writeError(const std::string &path, int code) {
  if (code == EISDIR)
    return {path, "this is a folder, not a file", "name the file to write"};
  if (code == ENOSPC || code == EDQUOT)
    return {path, "cannot write the file: the disk is full", "free some space, or write elsewhere"};
  return {path, concat("cannot write the file: ", std::strerror(code))};
}

/// Ends in a slash.
std::string folderOf(const std::string &path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string nameOf(const std::string &path) { return path.substr(path.rfind('/') + 1); }

/// Unlike realpath, this follows a link to a file that does not exist yet.
std::string followLinks(const std::string &path) {
  constexpr int kMostLinks = 40;
  std::string current = path;
  std::array<char, PATH_MAX> buffer;
  for (int links = 0; links < kMostLinks; ++links) {
    const ssize_t length = ::readlink(current.c_str(), buffer.data(), buffer.size());
    if (length < 0)
      return current;
    const std::string_view link(buffer.data(), length);
    current = concat(link.starts_with('/') ? "" : folderOf(current), link);
  }
  throw writeError(path, ELOOP);
}

std::string procPath(const FileDescriptor &file) { return concat("/proc/self/fd/", file.get()); }

/// Tries names until `create` makes one. Returns it, or nothing with errno set.
std::string createUnderFreshName(const std::string &folder, auto create) {
  for (int attempt = 0;; ++attempt) {
    std::string name = concat(folder, ".snncc-", ::getpid(), "-", attempt, ".tmp");
    if (create(name.c_str()))
      return name;
    if (errno != EEXIST)
      return {};
  }
}

bool isSameNode(const struct stat &first, const struct stat &second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/// Follows links. Nothing if the path leads to no file.
std::optional<struct stat> statusOf(const std::string &path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// Unless it is given up, puts back what a name held, or that it held nothing.
class OlderFile {
public:
  explicit OlderFile(const std::string &path) : path(path) {
    spare = createUnderFreshName(folderOf(path),
                                 [&](const char *name) { return ::link(path.c_str(), name) == 0; });
    wasAbsent = spare.empty() && errno == ENOENT;
  }
  OlderFile(const OlderFile &) = delete;
  ~OlderFile() {
    if (isWanted && wasAbsent)
      ::unlink(path.c_str());
    if (spare.empty())
      return;
    // Renaming leaves both names if they are of one file. Where it fails, the spare is all there
    // is.
    if (!isWanted || std::rename(spare.c_str(), path.c_str()) == 0)
      ::unlink(spare.c_str());
  }

  void giveUp() { isWanted = false; }

private:
  std::string path;
  std::string spare;
  bool wasAbsent;
  bool isWanted = true;
};

} // namespace

OutputFile::OutputFile(const std::string &path, Mode mode)
    : path(path == kDash ? "standard output" : path) {
  if (path.empty())
    throw Error("''", "the name of the file to write is empty");
  if (isStandardOutput(path)) {
    // Replacing the file behind /dev/stdout would cut it off from the shell's redirection.
    openSpool(FileDescriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)));
    return;
  }
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT)
    throw writeError(path, errno);

  if (exists && !S_ISREG(status.st_mode)) {
    FileDescriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (device && ::lseek(device.get(), 0, SEEK_CUR) >= 0)
      file = std::move(device);
    else
      openSpool(std::move(device));
  } else {
    target = followLinks(path);
    openTemporary(folderOf(target), mode == Mode::Executable ? 0777 : 0666);
    if (exists && mode == Mode::Data) // A file system without permissions may refuse.
      ::fchmod(file.get(), status.st_mode & ACCESSPERMS);
  }
}

OutputFile::~OutputFile() {
  if (!temporary.empty())
    ::unlink(temporary.c_str());
}

void OutputFile::openTemporary(const std::string &folder, int permissions) {
  // A file without a name vanishes even if the process is killed. Not every file system has them,
  // and naming one later takes /proc.
  file = FileDescriptor(::open(folder.c_str(), kUnnamedFile | O_RDWR | O_CLOEXEC, permissions));
  if (file && ::access(procPath(file).c_str(), F_OK) == 0)
    return;
  temporary = createUnderFreshName(folder, [&](const char *name) {
    file = FileDescriptor(::open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, permissions));
    return static_cast<bool>(file);
  });
  if (file)
    return;
  const int code = errno;
  if (::access(folder.c_str(), F_OK) != 0 && errno == ENOENT)
    throw Error(path, concat("the folder '", folder, "' does not exist"), "create it first");
  throw writeError(path, code);
}

void OutputFile::openSpool(FileDescriptor destination) {
  if (!destination)
    throw writeError(path, errno);
  stream = std::move(destination);
  const char *folder = std::getenv("TMPDIR");
  openTemporary(concat(folder && *folder ? folder : "/tmp", "/"), 0600);
  if (!temporary.empty())
    ::unlink(std::exchange(temporary, "").c_str());
}

void OutputFile::writeAt(uint64_t offset, std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(file.get(), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR)
      continue;
    if (count <= 0)
      throw writeError(path, count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(count);
    offset += count;
    size = std::max(size, offset);
  }
}

/// Waits until the disk holds the bytes, which is when some file systems report being full.
void OutputFile::sync() {
  // EINVAL comes from a file system that has nothing to sync.
  if (!target.empty() && ::fsync(file.get()) != 0 && errno != EINVAL)
    throw writeError(path, errno);
}

void OutputFile::commitTogether(const std::vector<OutputFile *> &files) {
  for (OutputFile *output : files)
    output->stream ? output->copyToStream() : output->sync();
  const BlockedSignals blocked;
  for (OutputFile *output : files)
    if (!output->target.empty())
      output->nameTemporary();
  std::deque<OlderFile> olderFiles;
  for (OutputFile *output : files) {
    if (output->target.empty())
      continue;
    if (output != files.back())
      olderFiles.emplace_back(output->target);
    output->replaceTarget();
  }
  for (OlderFile &older : olderFiles)
    older.giveUp();
}

void OutputFile::nameTemporary() {
  if (temporary.empty())
    temporary = createUnderFreshName(folderOf(target), [&](const char *name) {
      return ::linkat(AT_FDCWD, procPath(file).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  if (temporary.empty() || !file.close())
    throw writeError(path, errno);
}

void OutputFile::replaceTarget() {
  if (std::rename(temporary.c_str(), target.c_str()) != 0)
    throw writeError(path, errno);
  temporary.clear();
}

void OutputFile::copyToStream() {
  std::array<uint8_t, 1 << 16> piece;
  for (uint64_t offset = 0; offset < size;) {
    ssize_t count = ::pread(file.get(), piece.data(), piece.size(), offset);
    if (count > 0)
      count = ::write(stream.get(), piece.data(), count);
    if (count > 0)
      offset += count;
    else if (count == 0 || errno != EINTR)
      throw writeError(path, count == 0 ? EIO : errno);
  }
  stream.close();
}

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);
}

bool isStandardOutput(const std::string &path) {
  const auto status = statusOf(path);
  struct stat output{};
  return path == kDash || (status && !S_ISCHR(status->st_mode) &&
                           ::fstat(STDOUT_FILENO, &output) == 0 && isSameNode(*status, output));
}

bool discardsOutput(const std::string &path) {
  const auto status = statusOf(path);
  const auto null = statusOf("/dev/null");
  return path != kDash && status && null && isSameNode(*status, *null);
}

bool isStream(const std::string &path) {
  const auto status = statusOf(path);
  return isStandardOutput(path) ||
         (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode));
}

bool isSameFile(const std::string &first, const std::string &second) {
  const auto one = statusOf(first);
  const auto other = statusOf(second);
  return one && other && S_ISREG(one->st_mode) && isSameNode(*one, *other);
}

bool isSameDestination(const std::string &first, const std::string &second) {
  if (isStandardOutput(first) || isStandardOutput(second))
    return isStandardOutput(first) && isStandardOutput(second);
  const std::string one = followLinks(first);
  const std::string other = followLinks(second);
  const auto oneFolder = statusOf(folderOf(one));
  const auto otherFolder = statusOf(folderOf(other));
  return !discardsOutput(first) && oneFolder && otherFolder &&
         isSameNode(*oneFolder, *otherFolder) && nameOf(one) == nameOf(other);
}

} // namespace snncc::io
