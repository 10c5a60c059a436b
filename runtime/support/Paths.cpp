#include "runtime/support/Paths.h"

#include <sys/stat.h>
#include <unistd.h>

namespace snncc {
namespace {

namespace fs = std::filesystem;

/// Takes the errors of std::filesystem, since a path that cannot be examined leads nowhere.
thread_local std::error_code ignored;

} // namespace

fs::path followLinks(fs::path path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

bool isFolder(const std::string &path) { return fs::is_directory(path, ignored); }

bool isRegularFile(const std::string &path) { return fs::is_regular_file(path, ignored); }

bool isStandardOutput(const std::string &path) {
  // std::filesystem::equivalent does not compare pipes.
  struct stat file{};
  struct stat output{};
  return path == "-" ||
         (::stat(path.c_str(), &file) == 0 && ::fstat(STDOUT_FILENO, &output) == 0 &&
          !S_ISCHR(file.st_mode) && file.st_dev == output.st_dev && file.st_ino == output.st_ino);
}

bool discardsOutput(const std::string &path) { return fs::canonical(path, ignored) == "/dev/null"; }

bool isStream(const std::string &path) {
  return isStandardOutput(path) || fs::is_other(path, ignored);
}

bool isSameDestination(const std::string &first, const std::string &second) {
  if (isStandardOutput(first) || isStandardOutput(second))
    return isStandardOutput(first) && isStandardOutput(second);
  const fs::path one = followLinks(first);
  const fs::path other = followLinks(second);
  return !discardsOutput(first) && one.filename() == other.filename() &&
         fs::equivalent(one.parent_path() / ".", other.parent_path() / ".", ignored);
}

bool isSameFile(const std::string &first, const std::string &second) {
  return isRegularFile(first) && fs::equivalent(first, second, ignored);
}

} // namespace snncc
