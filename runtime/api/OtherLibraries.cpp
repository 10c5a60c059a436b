#include "runtime/api/OtherLibraries.h"

#include "runtime/include/snncc.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace snncc::runtime {
namespace {

/// The program, or a library of any kind.
struct LoadedObject {
  /// The path is empty for the program itself.
  std::string path;
  /// The libraries that it was linked with.
  std::vector<std::string> needed;
  /// Whether it calls or defines the function that was asked about.
  bool namesFunction = false;
};

LoadedObject describe(const dl_phdr_info &loaded, const char *function) {
  LoadedObject object{.path = loaded.dlpi_name};
  const std::span segments(loaded.dlpi_phdr, loaded.dlpi_phnum);
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == segments.end())
    return object;

  // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers.
  const auto *const entries = reinterpret_cast<Elf64_Dyn *>(loaded.dlpi_addr + dynamic->p_vaddr);
  const auto valuesOf = [&](Elf64_Sxword tag) {
    std::vector<uint64_t> values;
    for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag)
        values.push_back(entry->d_un.d_val);
    return values;
  };
  // The loader has added the object's address already, unless the segment is read-only.
  const uint64_t table = valuesOf(DT_STRTAB).at(0);
  const auto *const names =
      reinterpret_cast<const char *>(table < loaded.dlpi_addr ? table + loaded.dlpi_addr : table);
  // NOLINTEND(performance-no-int-to-ptr)

  for (const uint64_t offset : valuesOf(DT_NEEDED))
    object.needed.emplace_back(names + offset);
  object.namesFunction =
      ::memmem(names, valuesOf(DT_STRSZ).at(0), function, std::strlen(function) + 1) != nullptr;
  return object;
}

/// These are copies, because dlopen must not be called while the loader's list is locked.
std::vector<LoadedObject> loadedObjects(const char *function) {
  struct Listing {
    const char *function;
    std::vector<LoadedObject> objects;
    std::exception_ptr failure;
  } listing{.function = function};
  const auto add = [](dl_phdr_info *loaded, size_t /*size*/, void *context) {
    auto &to = *static_cast<Listing *>(context);
    try {
      to.objects.push_back(describe(*loaded, to.function));
    } catch (...) { // It must not unwind through the C library.
      to.failure = std::current_exception();
    }
    return to.failure ? 1 : 0;
  };
  if (::dl_iterate_phdr(add, &listing) != 0)
    std::rethrow_exception(listing.failure);
  return std::move(listing.objects);
}

/// Keeps an object loaded, if it still is.
class OpenObject {
public:
  explicit OpenObject(const std::string &path)
      : handle(::dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {}
  OpenObject(const OpenObject &) = delete;
  ~OpenObject() {
    if (handle)
      ::dlclose(handle);
    ::dlerror(); // This clears the error, since a failed lookup here is not the caller's.
  }

  /// Searches the object, and then what it is linked with.
  void *find(const char *name) const { return handle ? ::dlsym(handle, name) : nullptr; }

private:
  void *handle;
};

} // namespace

const char *exportedNameOf(void *function) {
  Dl_info found{};
  return ::dladdr(function, &found) && found.dli_saddr == function ? found.dli_sname : nullptr;
}

std::optional<std::string> findShadowedLibrary(const char *name, void *own) {
  const auto findIn = [&](const std::string &path) { return OpenObject(path).find(name); };
  const std::vector<LoadedObject> objects = loadedObjects(name);
  const auto callsByName = [&](const LoadedObject &object) {
    return object.namesFunction && std::ranges::any_of(object.needed, findIn);
  };
  if (std::ranges::none_of(objects, callsByName))
    return std::nullopt;

  // The loader searches the program and all global libraries first, then an object's own ones.
  void *const global = findIn("");
  for (const LoadedObject &object : objects) {
    if ((global ? global : findIn(object.path)) != own)
      continue;
    for (const std::string &library : object.needed)
      if (Dl_info other{}; findIn(library) != own && ::dladdr(findIn(library), &other))
        return other.dli_fname;
  }
  return std::nullopt;
}

void spreadLastError() noexcept {
  constexpr const char *kSetter = "snncc_set_last_diagnostic";
  try {
    for (const LoadedObject &object : loadedObjects(kSetter)) {
      if (!object.namesFunction)
        continue;
      const OpenObject library(object.path);
      if (void *setter = library.find(kSetter))
        reinterpret_cast<decltype(&snncc_set_last_diagnostic)>(setter)(snncc_last_diagnostic());
    }
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the status must do.
  }
}

} // namespace snncc::runtime
