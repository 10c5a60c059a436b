#include "runtime/core/OwnPath.h"

#include "runtime/core/Error.h"
#include "runtime/io/Text.h"

#include <array>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>
#include <memory>

namespace snncc::core {
namespace {

/// dladdr would give the path as it was spelled, which a change of directory outdates.
constexpr const char *kMaps = "/proc/self/maps";

Error notFound(std::string_view cause) {
  return {SNNCC_ERROR_WEIGHTS, kMaps, io::concat("cannot find the program's folder: ", cause),
          "name the weight file with --weights"};
}

/// Undoes what the kernel adds to a path.
std::string unescape(std::string_view listed) {
  constexpr std::string_view kNewline = "\\012";
  for (const std::string_view suffix : {"\n", " (deleted)"})
    if (listed.ends_with(suffix))
      listed.remove_suffix(suffix.size());
  std::string path(listed);
  for (size_t at = 0; (at = path.find(kNewline, at)) != std::string::npos;)
    path.replace(at, kNewline.size(), "\n");
  return path;
}

struct Closer {
  void operator()(FILE *file) const { std::fclose(file); }
};

} // namespace

std::string ownPath() {
  const std::unique_ptr<FILE, Closer> maps(std::fopen(kMaps, "re"));
  if (!maps)
    throw notFound(std::strerror(errno));
  const auto address = reinterpret_cast<uintptr_t>(&ownPath);
  std::array<char, 2 * PATH_MAX> line{};
  while (std::fgets(line.data(), line.size(), maps.get())) {
    char *rest = nullptr;
    const uintptr_t first = std::strtoumax(line.data(), &rest, 16);
    const uintptr_t end = std::strtoumax(rest + 1, &rest, 16);
    if (const char *path = std::strchr(rest, '/'); path && first <= address && address < end)
      return unescape(path);
  }
  throw notFound("its code is mapped from no file");
}

} // namespace snncc::core
