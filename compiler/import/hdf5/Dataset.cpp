// Checks how a dataset is stored, and reads its numbers, strings or lists.
#include "compiler/import/Limits.h"
#include "compiler/import/hdf5/Guard.h"
#include "compiler/import/hdf5/Hdf5.h"
#include "runtime/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MathExtras.h"

#include <hdf5.h>

#include <array>

namespace snncc::hdf5 {
namespace {

constexpr int64_t kMostStoredValues = 2 * kMostValues;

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

/// A list's length is known only as it is read.
void *allocateList(size_t size, void *arena) {
  return size > kMostValues * sizeof(double)
             ? nullptr
             : static_cast<llvm::BumpPtrAllocator *>(arena)->Allocate(size, alignof(double));
}

} // namespace

Dataset::Dataset(Object object) : Object(std::move(object)) {
  // Asking for the shape of a virtual dataset can already open its sources.
  checkSelfContained();
  for (const Filter &filter : filters())
    checkIsAvailable(filter, "save the file again with gzip, which is nir.write's default");
  readShape();
}

int64_t Dataset::countStoredValues() const {
  const Handle creation(check(H5Dget_create_plist(*handle)));
  if (size() == 0 || check(H5Pget_layout(*creation)) != H5D_CHUNKED)
    return size();
  std::vector<hsize_t> chunk(H5S_MAX_RANK);
  chunk.resize(check(H5Pget_chunk(*creation, chunk.size(), chunk.data())));
  if (boundedCount(chunk) > kMostValues)
    throw error(fmt::format("a chunk claims more than {} values", kMostValues));
  uint64_t covered = 1;
  for (const auto [extent, step] : llvm::zip(sizes, chunk))
    covered = llvm::SaturatingMultiply<uint64_t>(covered,
                                                 llvm::alignTo(extent, std::max<hsize_t>(step, 1)));
  if (covered > kMostStoredValues)
    throw error(fmt::format("the chunks that cover the shape {} hold more than {} values", sizes,
                            kMostStoredValues),
                "save the file again with smaller chunks");
  return covered;
}

void Dataset::readShape() {
  const Handle space(check(H5Dget_space(*handle)));
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int64_t rank = check(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  sizes.assign(extents.begin(), extents.begin() + rank);
  if (H5Sget_simple_extent_type(*space) == H5S_NULL)
    sizes = {0};
  if (size() > kMostValues)
    throw error(fmt::format("the shape {} has more than {} values", sizes, kMostValues));
  storedValues = countStoredValues();

  // The library reads what was never written as the fill value, which the writer may have chosen.
  H5D_fill_value_t fill{};
  check(H5Pfill_value_defined(*Handle(check(H5Dget_create_plist(*handle))), &fill));
  H5D_space_status_t status{};
  Guard::expectCall(size());
  check(H5Dget_space_status(*handle, &status));
  if (size() > 0 && status != H5D_SPACE_STATUS_ALLOCATED && fill != H5D_FILL_VALUE_USER_DEFINED)
    throw error(fmt::format("the shape is {}, but not all of the values were written", sizes),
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
  Guard::expectCall(storedValues);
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
    throw error(fmt::format("a name is longer than {} bytes", kLongestName));
  std::string text(size() * width, '\0');
  Guard::expectCall(storedValues);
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
  Guard::expectCall(storedValues);
  const herr_t status =
      H5Dread(*handle, *type, H5S_ALL, H5S_ALL, *transfer, static_cast<void *>(pointers.data()));
  if (arena.refused)
    throw error(fmt::format("a name is longer than {} bytes", kLongestName));
  check(status);

  std::vector<std::string> strings;
  strings.reserve(pointers.size());
  for (const char *pointer : pointers)
    strings.emplace_back(pointer ? pointer : "");
  return strings;
}

std::vector<double> Dataset::readList(int64_t index) const {
  const Handle stored(check(H5Dget_type(*handle)));
  if (sizes.size() != 1 || H5Tget_class(*stored) != H5T_VLEN)
    throw error("expected a list of numbers for each sample",
                "store it with a type of variable length, as h5py.vlen_dtype makes");
  const Handle element(check(H5Tget_super(*stored)));
  if (H5Tget_class(*element) != H5T_FLOAT && H5Tget_class(*element) != H5T_INTEGER)
    throw error("expected lists of integers or of floats");
  // SHD's float16 is read as it is stored, since the library is slow to widen it.
  const bool isHalf = check(H5Tequal(*element, H5T_IEEE_F16LE)) > 0;
  const Handle type(check(H5Tvlen_create(isHalf ? H5T_IEEE_F16LE : H5T_NATIVE_DOUBLE)));

  const hsize_t first = index;
  const hsize_t count = 1;
  const Handle selection(check(H5Dget_space(*handle)));
  check(H5Sselect_hyperslab(*selection, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  const Handle single(check(H5Screate_simple(1, &count, nullptr)));

  llvm::BumpPtrAllocator arena;
  const Handle transfer(check(H5Pcreate(H5P_DATASET_XFER)));
  check(H5Pset_vlen_mem_manager(*transfer, allocateList, &arena, [](void *, void *) {}, nullptr));
  hvl_t list{};
  Guard::expectCall(storedValues);
  check(H5Dread(*handle, *type, *single, *selection, *transfer, &list));

  std::vector<double> numbers(list.len);
  formats::convert(isHalf ? formats::DType::Float16 : formats::DType::Float64,
                   static_cast<const uint8_t *>(list.p), std::span(numbers));
  return numbers;
}

} // namespace snncc::hdf5
