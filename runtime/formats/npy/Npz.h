// Reads NumPy's .npz format: a zip archive of .npy files.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/npy/Npy.h"
#include "runtime/formats/npy/Zip.h"

namespace snncc::formats {

/// Arrays may outlive the archive. A stored one is a view of the file; a deflated one is inflated
/// into memory when it is first read.
class Npz {
public:
  explicit Npz(const std::string &path) : Npz(path, mapFile(path)) {}
  Npz(std::string path, const Bytes &contents);

  /// Returns the names in the archive's order, without ".npy".
  std::vector<std::string> names() const;
  bool contains(std::string_view name) const;

  Array get(std::string_view name) const;

  /// Returns the only array, whatever its name. Throws if there are several, or none.
  Array only() const { return onlyContents().numbers(); }
  NpyContents onlyContents() const;

private:
  NpyContents parse(const ZipMember &member) const;
  std::string describeContents() const;

  std::string path;
  std::vector<ZipMember> members;
  /// The bytes needed to inflate the arrays that have been handed out, but not yet read.
  std::shared_ptr<uint64_t> memoryOwed = std::make_shared<uint64_t>();
};

/// Reads a .npy file, or a .npz file of one array. It goes by the contents and not by the
/// extension, which a pipe lacks.
Array readArray(const std::string &path);

/// Returns an array for each of `port.arrays()`, and throws if the file has others. `role` is
/// "input" or "output".
std::vector<Array> readArrays(const std::string &path, const Port &port, std::string_view role);

/// Does what readArrays does, for a port that has parts and a file that is in memory.
std::vector<Array> parseArrays(const std::string &path, const Bytes &contents, const Port &port,
                               std::string_view role);

} // namespace snncc::formats
