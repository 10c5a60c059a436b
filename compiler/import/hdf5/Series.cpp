// Reads a long list of whole numbers, or of records of them, a piece at a time.
#include "compiler/import/hdf5/Filters.h"
#include "compiler/import/hdf5/Guard.h"
#include "compiler/import/hdf5/Hdf5.h"
#include "runtime/support/Text.h"

#include <hdf5.h>

namespace snncc::hdf5 {

Series::Series(Object object, std::span<const char *const> fields)
    : Object(std::move(object)), rowType(makeRowType(fields)),
      width(std::max<int64_t>(std::ssize(fields), 1)) {
  checkSelfContained();
  checkFilters();
  readExtent();
}

Handle Series::makeRowType(std::span<const char *const> fields) const {
  // NumPy's bool is stored as an enumeration.
  const auto isWhole = [](H5T_class_t type) { return type == H5T_INTEGER || type == H5T_ENUM; };
  const Handle stored(check(H5Dget_type(*handle)));
  if (fields.empty()) {
    if (!isWhole(H5Tget_class(*stored)))
      throw error("expected whole numbers", "save them as integers, with times in microseconds");
    return Handle(check(H5Tcopy(H5T_NATIVE_INT64)));
  }
  Handle row(check(H5Tcreate(H5T_COMPOUND, fields.size() * sizeof(int64_t))));
  for (size_t index = 0; index < fields.size(); ++index) {
    const int member = H5Tget_member_index(*stored, fields[index]);
    if (member < 0 || !isWhole(H5Tget_member_class(*stored, member)))
      throw error(
          fmt::format("expected records with a whole number called {}", quote(fields[index])));
    check(H5Tinsert(*row, fields[index], index * sizeof(int64_t), H5T_NATIVE_INT64));
  }
  return row;
}

void Series::checkFilters() const {
  for (const Filter &filter : filters()) {
    provideFilter(filter.number);
    if (filter.number == kEcfFilter && H5Zfilter_avail(kEcfFilter) <= 0)
      throw error("the events are compressed with ECF, which needs Prophesee's plugin for HDF5",
                  "install hdf5_ecf and set HDF5_PLUGIN_PATH to its folder, or use the camera's "
                  ".raw file instead");
    checkIsAvailable(filter, "save the file again with gzip or Blosc");
  }
}

void Series::readExtent() {
  constexpr int64_t kMostRows = int64_t{1} << 48;
  const Handle space(check(H5Dget_space(*handle)));
  if (const int64_t rank = check(H5Sget_simple_extent_ndims(*space)); rank > 1)
    throw error(fmt::format("expected one axis, but there are {}", rank));
  rows = check(H5Sget_simple_extent_npoints(*space));

  const Handle creation(check(H5Dget_create_plist(*handle)));
  hsize_t chunkRows = 0;
  if (check(H5Pget_layout(*creation)) == H5D_CHUNKED)
    check(H5Pget_chunk(*creation, 1, &chunkRows));
  const size_t rowBytes = H5Tget_size(*Handle(check(H5Dget_type(*handle))));
  if (chunkRows > kLargestChunk / std::max<size_t>(rowBytes, 1))
    throw error(fmt::format("a chunk claims more than {} bytes", kLargestChunk),
                "save the file again with smaller chunks");
  chunkBytes = chunkRows * rowBytes;

  H5D_space_status_t status{};
  // It counts the chunks, of which a day's recording has millions.
  Guard::expectCall(std::min<int64_t>(rows / 100, 10'000'000));
  check(H5Dget_space_status(*handle, &status));
  if (rows > kMostRows || (rows > 0 && status != H5D_SPACE_STATUS_ALLOCATED))
    throw error(fmt::format("there are {} values, but not all of them were written", rows),
                kSaveAgain);
}

void Series::read(int64_t first, std::span<int64_t> out) const {
  const hsize_t start = first;
  const hsize_t count = out.size() / width;
  const Handle selection(check(H5Dget_space(*handle)));
  if (std::cmp_less(count, rows))
    check(H5Sselect_hyperslab(*selection, H5S_SELECT_SET, &start, nullptr, &count, nullptr));
  const Handle piece(check(H5Screate_simple(1, &count, nullptr)));
  expectChunksOf(chunkBytes);
  Guard::expectCall(static_cast<int64_t>(out.size() + chunkBytes / sizeof(int64_t)));
  check(H5Dread(*handle, *rowType, *piece, *selection, H5P_DEFAULT, out.data()));
}

} // namespace snncc::hdf5
