// Reads HDF5 files that may be damaged, or may point at other files. A failure is an Error,
// or else the end of the process: see Guard.h.
#pragma once

#include "runtime/formats/array/Array.h"

#include <memory>
#include <optional>
#include <utility>

namespace snncc::hdf5 {

class Guard;

/// Owns one of the library's identifiers, which is negative after a failed call.
class Handle {
public:
  explicit Handle(int64_t id) : id(id) {}
  Handle(Handle &&other) noexcept : id(std::exchange(other.id, -1)) {}
  ~Handle();

  int64_t operator*() const { return id; }

private:
  int64_t id;
};

/// Something in a file, and where it is.
class Object {
public:
  /// Returns an error about this object, such as "/node/type: CAUSE".
  Error error(std::string_view cause, std::string_view note = {}) const;

  /// Returns nothing if there is no such attribute.
  std::optional<std::string> textAttribute(const char *name) const;

protected:
  struct Filter {
    int64_t number;
    std::string name;
  };

  static constexpr size_t kLargestChunk = size_t{1} << 30;
  static constexpr std::string_view kSelfContained = "the file must hold all of its data itself";

  Object(std::shared_ptr<const Guard> file, Handle handle, std::string location)
      : file(std::move(file)), handle(std::move(handle)), location(std::move(location)) {}

  /// Passes on what a call to the library returned, unless that is a failure. The next call
  /// gets its own time from the guard.
  int64_t check(int64_t result) const;

  /// These three are for datasets.
  void checkSelfContained() const;
  std::vector<Filter> filters() const;
  void checkIsAvailable(const Filter &filter, std::string_view advice) const;

  /// The guard must outlast the handle, whose release is a call to the library too.
  std::shared_ptr<const Guard> file;
  Handle handle;
  std::string location;
};

/// Its values all lie in the file itself, in a form that the library can decode. Bound `size()`
/// before reading them: a small file can claim any size.
class Dataset : public Object {
public:
  const Shape &shape() const { return sizes; }
  /// Returns the number of values, capped as by `boundedCount`.
  int64_t size() const;

  bool holdsText() const;
  std::vector<double> readNumbers() const;
  std::vector<std::string> readStrings() const;
  /// Reads one entry of a one-dimensional dataset whose entries are lists of any length.
  std::vector<double> readList(int64_t index) const;

private:
  friend class Group;
  explicit Dataset(Object object);

  void readShape();
  int64_t countStoredValues() const;
  std::vector<std::string> readFixedStrings(const Handle &type) const;
  std::vector<std::string> readVariableStrings(const Handle &type) const;

  Shape sizes;
  /// The library inflates whole chunks, however little of them the shape covers.
  int64_t storedValues = 0;
};

/// A dataset of any length, whose rows are whole numbers or records of them.
class Series : public Object {
public:
  int64_t size() const { return rows; }

  /// Fills `out` with the rows from `first` on. A record gives the fields that were asked for.
  void read(int64_t first, std::span<int64_t> out) const;

private:
  friend class Group;
  Series(Object object, std::span<const char *const> fields);

  Handle makeRowType(std::span<const char *const> fields) const;
  void checkFilters() const;
  void readExtent();

  Handle rowType;
  int64_t width;
  int64_t rows = 0;
  size_t chunkBytes = 0;
};

class Group : public Object {
public:
  /// The file stays open while anything in it is. `kindOfFile` and `advice` go into the error for a
  /// file that is not HDF5.
  static Group openRoot(const std::string &path, std::string_view kindOfFile,
                        std::string_view advice);

  /// Returns the members' names, sorted. Throws if there are more than `most`.
  std::vector<std::string> names(int64_t most) const;
  bool contains(const std::string &name) const;

  /// These follow links within the file only.
  Group group(const std::string &name) const;
  Dataset dataset(const std::string &name) const;
  Series series(const std::string &name, std::span<const char *const> fields = {}) const;

private:
  using Object::Object;
  Group open(const std::string &name, bool expectsGroup) const;
};

} // namespace snncc::hdf5
