#include "runtime/model/OwnPath.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace snncc::runtime {
namespace {

std::string findOwnPath() {
  Dl_info found{};
  link_map *object = nullptr;
  ::dladdr1(reinterpret_cast<void *>(findOwnPath), &found, reinterpret_cast<void **>(&object),
            RTLD_DL_LINKMAP);
  // For a program that the kernel has started, the loader knows only argv[0]. One that was
  // linked with -static has no loader.
  const bool isStartedByKernel = !object || (*object->l_name == '\0' && ::getauxval(AT_BASE) != 0);
  const char *path = isStartedByKernel ? "/proc/self/exe" : found.dli_fname;
  std::array<char, PATH_MAX> resolved{};
  return ::realpath(path, resolved.data()) ? resolved.data() : path;
}

/// The path is found at load time, before a change of directory can break a relative one.
const std::string kOwnPath = findOwnPath(); // NOLINT(bugprone-throwing-static-initialization)

} // namespace

const std::string &ownPath() { return kOwnPath; }

} // namespace snncc::runtime
