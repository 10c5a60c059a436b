#include "compiler/import/nir/Hdf5.h"

#include "compiler/import/Limits.h"
#include "runtime/io/Text.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Endian.h"

#include <hdf5.h>

#include <array>

namespace snncc::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>);

constexpr std::string_view kSaveAgain = "copy or save the file again";
constexpr std::string_view kSelfContained = "the file must hold all of its data itself";

/// Memory for strings of variable length, whose lengths are known only as they are read.
struct StringArena {
  llvm::BumpPtrAllocator memory;
  bool refused = false;

  static void *allocate(size_t size, void *self) {
    auto &arena = *static_cast<StringArena *>(self);
    arena.refused |= size > kLongestName + 1;
    return arena.refused ? nullptr : arena.memory.Allocate(size, 1);
  }
  static void release(void * /*string*/, void * /*self*/) {}
};

/// Strings lie in "global heaps", which the library walks by each object's size, and forever if
/// damage has made one zero. A heap and each object in it start with 16 bytes that end in a size.
bool hasSoundHeaps(llvm::StringRef file) {
  constexpr llvm::StringRef kSignature("GCOL\1\0\0\0", 8);
  constexpr size_t kHeader = 16;
  const auto sizeOf = [](llvm::StringRef header) {
    return llvm::support::endian::read64le(header.data() + 8);
  };
  while ((file = file.substr(file.find(kSignature))).size() >= kHeader) {
    llvm::StringRef objects = file.slice(kHeader, sizeOf(file));
    file = file.substr(kHeader + objects.size());
    while (objects.size() >= kHeader) {
      // Object 0 is the free space, whose size includes its header.
      const bool isFreeSpace = llvm::support::endian::read16le(objects.data()) == 0;
      const uint64_t size = sizeOf(objects);
      if (size > objects.size() || (isFreeSpace && size == 0))
        return false;
      objects = objects.substr(isFreeSpace ? size : kHeader + llvm::alignTo(size, 8));
    }
  }
  return true;
}

} // namespace

Handle::~Handle() {
  if (id >= 0)
    H5Idec_ref(id);
}

io::Error Object::error(std::string_view cause, std::string_view note) const {
  return {file, io::concat(location.empty() ? "/" : location, ": ", cause), note};
}

int64_t Object::check(int64_t result) const {
  if (result < 0)
    throw error("the file is damaged here", kSaveAgain);
  return result;
}

Group Group::openRoot(const std::string &path, std::string_view kindOfFile,
                      std::string_view advice) {
  const io::Bytes contents = io::mapFile(path);

  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // Neither a file nor the environment may choose code to load, or a way to reach other files.
  H5PLset_loading_state(0);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(*access);
  // Locks fail on some network file systems, and while the exporter still has the file open.
  H5Pset_file_locking(*access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);

  if (H5Fis_accessible(path.c_str(), *access) == 0)
    throw io::Error(path, io::concat("this is not an HDF5 file, as ", kindOfFile, " must be"),
                    advice);
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  Handle root(*file < 0 ? H5I_INVALID_HID : H5Gopen2(*file, "/", H5P_DEFAULT));
  if (*root < 0 || !hasSoundHeaps(contents.text()))
    throw io::Error(path, "this HDF5 file is cut short or damaged", kSaveAgain);
  return {std::move(root), path, ""};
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
                    ? io::concat("there are more than ", most, " entries")
                    : io::concat("a name is longer than ", kLongestName, " bytes"));
  return std::move(listing.names);
}

bool Group::contains(const std::string &name) const {
  return check(H5Lexists(*handle, name.c_str(), H5P_DEFAULT)) > 0;
}

Group Group::open(const std::string &name, bool expectsGroup) const {
  // The library would read such a name as a path, and follow any link along it.
  if (name.find('/') != std::string::npos)
    throw error("the file is damaged here", kSaveAgain);
  if (!contains(name))
    throw error(io::quote(name) + " is missing");
  H5L_info2_t link{};
  check(H5Lget_info2(*handle, name.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_HARD)
    throw error(io::quote(name) + (link.type == H5L_TYPE_SOFT
                                       ? " is a soft link"
                                       : " is an external link to another file"),
                kSelfContained);

  Group child(Handle(H5Oopen(*handle, name.c_str(), H5P_DEFAULT)), file,
              io::concat(location, "/", name));
  if (H5Iget_type(child.check(*child.handle)) != (expectsGroup ? H5I_GROUP : H5I_DATASET))
    throw child.error(expectsGroup ? "expected a group" : "expected a dataset");
  return child;
}

Group Group::group(const std::string &name) const { return open(name, /*expectsGroup=*/true); }

Dataset Group::dataset(const std::string &name) const {
  return Dataset(open(name, /*expectsGroup=*/false));
}

Dataset::Dataset(Object object) : Object(std::move(object)) {
  // Asking for the shape of a virtual dataset can already open its sources.
  checkStorage();
  readShape();
}

void Dataset::checkStorage() const {
  const Handle creation(check(H5Dget_create_plist(*handle)));
  const int64_t layout = check(H5Pget_layout(*creation));
  if (layout == H5D_VIRTUAL)
    throw error("this is a virtual dataset, which may lead to another file", kSelfContained);
  if (check(H5Pget_external_count(*creation)) > 0)
    throw error("this dataset has external storage in another file", kSelfContained);

  for (int64_t i = 0, filters = check(H5Pget_nfilters(*creation)); i < filters; ++i) {
    std::array<char, 64> name{};
    const int64_t filter = check(H5Pget_filter2(*creation, i, nullptr, nullptr, nullptr,
                                                name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) <= 0)
      throw error(io::concat("this dataset needs the filter ", io::quote(name.data()), " (number ",
                             filter, "), which snncc lacks"),
                  "save the file again with gzip, which is nir.write's default");
  }

  if (layout == H5D_CHUNKED) {
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    const int64_t rank = check(H5Pget_chunk(*creation, chunk.size(), chunk.data()));
    if (boundedCount(std::span(chunk).first(rank)) > kMostValues)
      throw error(io::concat("a chunk claims more than ", kMostValues, " values"));
  }
}

void Dataset::readShape() {
  const Handle space(check(H5Dget_space(*handle)));
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int64_t rank = check(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  sizes.assign(extents.begin(), extents.begin() + rank);
  if (H5Sget_simple_extent_type(*space) == H5S_NULL)
    sizes = {0};
  if (size() > kMostValues)
    throw error(io::concat("the shape ", sizes, " has more than ", kMostValues, " values"));

  // The library would read what was never written as zeros.
  H5D_space_status_t status{};
  check(H5Dget_space_status(*handle, &status));
  if (size() > 0 && status != H5D_SPACE_STATUS_ALLOCATED)
    throw error(io::concat("the shape is ", sizes, ", but not all of the values were written"),
                kSaveAgain);
}

int64_t Dataset::size() const { return boundedCount(sizes); }

bool Dataset::holdsText() const {
  return H5Tget_class(*Handle(check(H5Dget_type(*handle)))) == H5T_STRING;
}

std::vector<double> Dataset::readNumbers() const {
  if (size() == 0)
    return {};
  // NumPy's bool is stored as an enumeration.
  const H5T_class_t typeClass = H5Tget_class(*Handle(check(H5Dget_type(*handle))));
  if (typeClass != H5T_FLOAT && typeClass != H5T_INTEGER && typeClass != H5T_ENUM)
    throw error("expected real numbers");
  std::vector<double> numbers(size());
  check(H5Dread(*handle, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
  return numbers;
}

std::vector<std::string> Dataset::readStrings() const {
  if (size() == 0)
    return {};
  if (!holdsText())
    throw error("expected text");
  const Handle type(check(H5Dget_type(*handle)));
  return check(H5Tis_variable_str(*type)) ? readVariableStrings(type) : readFixedStrings(type);
}

std::vector<std::string> Dataset::readFixedStrings(const Handle &type) const {
  const size_t width = H5Tget_size(*type);
  if (width > kLongestName)
    throw error(io::concat("a name is longer than ", kLongestName, " bytes"));
  std::string text(size() * width, '\0');
  check(H5Dread(*handle, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));

  const bool isSpacePadded = H5Tget_strpad(*type) == H5T_STR_SPACEPAD;
  std::vector<std::string> strings;
  for (int64_t i = 0; i < size(); ++i) {
    const llvm::StringRef padded = llvm::StringRef(text).substr(i * width, width);
    strings.emplace_back(isSpacePadded ? padded.rtrim(' ') : padded.split('\0').first);
  }
  return strings;
}

std::vector<std::string> Dataset::readVariableStrings(const Handle &type) const {
  StringArena arena;
  const Handle transfer(check(H5Pcreate(H5P_DATASET_XFER)));
  check(H5Pset_vlen_mem_manager(*transfer, StringArena::allocate, &arena, StringArena::release,
                                &arena));
  std::vector<const char *> pointers(size());
  const herr_t status =
      H5Dread(*handle, *type, H5S_ALL, H5S_ALL, *transfer, static_cast<void *>(pointers.data()));
  if (arena.refused)
    throw error(io::concat("a name is longer than ", kLongestName, " bytes"));
  check(status);

  std::vector<std::string> strings;
  strings.reserve(pointers.size());
  for (const char *pointer : pointers)
    strings.emplace_back(pointer ? pointer : "");
  return strings;
}

} // namespace snncc::hdf5
