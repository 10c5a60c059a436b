#include "runtime/support/Cores.h"

#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <unistd.h>

namespace snncc {
namespace {

constexpr size_t kUnlimited = SIZE_MAX;

/// Gives no text for a file that is missing, as most of these are.
std::string textOf(const std::string &path) try {
  return std::string(mapFile(path).text());
} catch (const Error &) {
  return {};
}

/// Takes "QUOTA PERIOD", in microseconds. A quota of "max" or -1 is none.
size_t coresOf(const std::string &limit) {
  char *rest = nullptr;
  const int64_t quota = std::strtoll(limit.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : kUnlimited;
}

std::string limitInVersion1(const std::string &folder) {
  return fmt::format("{} {}", textOf(folder + "/cpu.cfs_quota_us"),
                     textOf(folder + "/cpu.cfs_period_us"));
}

std::string limitInVersion2(const std::string &folder) { return textOf(folder + "/cpu.max"); }

size_t tightestQuota(const std::string &mount, std::string_view group, auto limitIn) {
  // A container may see the group's whole path, though only the end of it is mounted.
  while (!group.empty() && ::access(fmt::format("{}{}", mount, group).c_str(), F_OK) != 0)
    group.remove_prefix(std::min(group.find('/', 1), group.size()));
  size_t cores = coresOf(limitIn(mount));
  for (; group.size() > 1 && group.starts_with('/'); group = group.substr(0, group.rfind('/')))
    cores = std::min(cores, coresOf(limitIn(fmt::format("{}{}", mount, group))));
  return cores;
}

} // namespace

std::optional<size_t> coresOfQuota(const std::string &root) {
  const std::string mount = root + "/sys/fs/cgroup";
  const std::string groups = textOf(root + "/proc/self/cgroup");
  size_t cores = kUnlimited;
  // A line is "NUMBER:CONTROLLERS:PATH", and that of version 2 lists no controllers.
  for (const auto range : std::views::split(groups, '\n')) {
    const std::string_view line(range.begin(), range.end());
    const size_t first = line.find(':') + 1;
    const size_t end = line.find(':', first);
    if (end == std::string_view::npos)
      continue;
    const std::string_view controllers = line.substr(first, end - first);
    const std::string_view group = line.substr(end + 1);
    if (controllers.empty())
      cores = std::min(cores, tightestQuota(mount, group, limitInVersion2));
    else if (fmt::format(",{},", controllers).find(",cpu,") != std::string::npos)
      cores = std::min(cores, tightestQuota(mount + "/cpu", group, limitInVersion1));
  }
  return cores == kUnlimited ? std::nullopt : std::optional(cores);
}

size_t availableCores() {
  // The call fails if the mask is too short for the machine, and Linux has up to 8,192 cores.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  if (::sched_getaffinity(0, sizeof(mask), mask.data()) != 0)
    return 1;
  return std::min<size_t>(CPU_COUNT_S(sizeof(mask), mask.data()),
                          coresOfQuota().value_or(kUnlimited));
}

} // namespace snncc
