// Reads ragged datasets, in which each value is a list of its own length.
#include "compiler/import/Limits.h"
#include "compiler/import/nir/Hdf5.h"
#include "runtime/io/Text.h"

#include "llvm/Support/Allocator.h"

#include <hdf5.h>

namespace snncc::hdf5 {
namespace {

std::optional<io::DType> dtypeOf(hid_t type) {
  const H5T_class_t typeClass = H5Tget_class(type);
  if (typeClass != H5T_FLOAT && typeClass != H5T_INTEGER)
    return std::nullopt;
  const char *kind = typeClass == H5T_FLOAT ? "f" : H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "i";
  return io::dtypeOf(io::concat(kind, H5Tget_size(type)));
}

/// A list's length is known only as it is read.
void *allocateList(size_t size, void *arena) {
  return size > kMostValues * sizeof(double)
             ? nullptr
             : static_cast<llvm::BumpPtrAllocator *>(arena)->Allocate(size, alignof(double));
}

} // namespace

std::vector<double> Dataset::readList(int64_t index) const {
  const Handle stored(check(H5Dget_type(*handle)));
  if (sizes.size() != 1 || H5Tget_class(*stored) != H5T_VLEN)
    throw error("expected a list of numbers for each sample",
                "store it with a type of variable length, as h5py.vlen_dtype makes");
  // The numbers are read as they are stored, since the library is slow to widen float16.
  const Handle element(check(H5Tget_super(*stored)));
  const std::optional<io::DType> dtype = dtypeOf(*element);
  if (!dtype)
    throw error("expected lists of integers, or of floats of 16 to 64 bits");
  check(H5Tset_order(*element, H5T_ORDER_LE));
  const Handle type(check(H5Tvlen_create(*element)));

  const hsize_t first = index;
  const hsize_t count = 1;
  const Handle selection(check(H5Dget_space(*handle)));
  check(H5Sselect_hyperslab(*selection, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  const Handle single(check(H5Screate_simple(1, &count, nullptr)));

  llvm::BumpPtrAllocator arena;
  const Handle transfer(check(H5Pcreate(H5P_DATASET_XFER)));
  check(H5Pset_vlen_mem_manager(*transfer, allocateList, &arena, [](void *, void *) {}, nullptr));
  hvl_t list{};
  check(H5Dread(*handle, *type, *single, *selection, *transfer, &list));

  std::vector<double> numbers(list.len);
  io::convert(*dtype, static_cast<const uint8_t *>(list.p), std::span(numbers));
  return numbers;
}

} // namespace snncc::hdf5
