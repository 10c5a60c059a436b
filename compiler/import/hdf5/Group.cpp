// Opens a file, and finds what it holds.
#include "compiler/import/Limits.h"
#include "compiler/import/hdf5/Guard.h"
#include "compiler/import/hdf5/Hdf5.h"
#include "runtime/support/Text.h"

#include <hdf5.h>

#include <cstdlib>
#include <filesystem>

namespace snncc::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>);

/// Neither a file nor the environment may choose code to load, or how files are reached.
void startLibrary() {
  // It reads these as it starts, and they outrank its callers.
  for (const char *name : {"HDF5_DRIVER", "HDF5_VOL_CONNECTOR", "HDF5_USE_FILE_LOCKING"})
    ::unsetenv(name);
  // After a damaged file, its cleaning up at exit could fail too.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
}

/// The library seeks, and would wait for ever to open a named pipe a second time.
void refusePipe(const std::string &path) {
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored))
    throw Error(path, "HDF5 cannot be read from a pipe or a device", "save it as a file first");
}

herr_t refuseExternalLink(const char * /*file*/, const char * /*group*/, const char * /*otherFile*/,
                          const char * /*otherObject*/, unsigned * /*flags*/, hid_t /*access*/,
                          void *wasRefused) {
  *static_cast<bool *>(wasRefused) = true;
  return -1;
}

} // namespace

Group Group::openRoot(const std::string &path, std::string_view kindOfFile,
                      std::string_view advice) {
  refusePipe(path);
  auto guard = std::make_shared<const Guard>(path);
  startLibrary();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Locks fail on some network file systems, and while the exporter still has the file open.
  H5Pset_file_locking(*access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  // Each dataset keeps its last chunk, so that reading it in pieces unpacks it only once.
  H5Pset_cache(*access, 0, /*rdcc_nslots=*/1, kLargestChunk, /*rdcc_w0=*/1);

  if (H5Fis_accessible(path.c_str(), *access) <= 0) {
    mapFile(path); // This throws the usual error for a missing, empty or unreadable file.
    throw Error(path, fmt::format("this is not an HDF5 file, as {} must be", kindOfFile), advice);
  }
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  Handle root(*file < 0 ? H5I_INVALID_HID : H5Gopen2(*file, "/", H5P_DEFAULT));
  if (*root < 0)
    throw Error(path, "this HDF5 file is cut short or damaged", kSaveAgain);
  return {std::move(guard), std::move(root), ""};
}

std::vector<std::string> Group::names(int64_t most) const {
  struct Listing {
    std::vector<std::string> names;
    int64_t most;
  } listing{{}, most};
  const auto collect = [](hid_t, const char *name, const H5L_info2_t *, void *data) -> herr_t {
    auto &[names, limit] = *static_cast<Listing *>(data);
    names.emplace_back(name);
    return std::ssize(names) > limit || names.back().size() > kLongestName ? H5_ITER_STOP
                                                                           : H5_ITER_CONT;
  };
  if (check(H5Literate2(*handle, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &listing)) > 0)
    throw error(std::ssize(listing.names) > most
                    ? fmt::format("there are more than {} entries", most)
                    : fmt::format("a name is longer than {} bytes", kLongestName));
  return std::move(listing.names);
}

bool Group::contains(const std::string &name) const {
  return check(H5Lexists(*handle, name.c_str(), H5P_DEFAULT)) > 0;
}

Group Group::open(const std::string &name, bool expectsGroup) const {
  // The library would read such a name as a path.
  if (name.find('/') != std::string::npos)
    throw error("the file is damaged here", kSaveAgain);
  if (!contains(name))
    throw error(quote(name) + " is missing");
  H5L_info2_t link{};
  check(H5Lget_info2(*handle, name.c_str(), &link, H5P_DEFAULT));

  // A soft link stays in the file, unless its path has an external link on it.
  bool leavesFile = false;
  const Handle access(check(H5Pcreate(H5P_LINK_ACCESS)));
  check(H5Pset_elink_cb(*access, refuseExternalLink, &leavesFile));
  Group child(file, Handle(H5Oopen(*handle, name.c_str(), *access)),
              fmt::format("{}/{}", location, name));
  if (leavesFile)
    throw error(quote(name) + " is an external link to another file", kSelfContained);
  if (*child.handle < 0 && link.type != H5L_TYPE_HARD)
    throw error(quote(name) + " is a link that leads nowhere", kSelfContained);
  if (H5Iget_type(child.check(*child.handle)) != (expectsGroup ? H5I_GROUP : H5I_DATASET))
    throw child.error(expectsGroup ? "expected a group" : "expected a dataset");
  return child;
}

Group Group::group(const std::string &name) const { return open(name, /*expectsGroup=*/true); }

Dataset Group::dataset(const std::string &name) const {
  return Dataset(open(name, /*expectsGroup=*/false));
}

Series Group::series(const std::string &name, std::span<const char *const> fields) const {
  return {open(name, /*expectsGroup=*/false), fields};
}

} // namespace snncc::hdf5
