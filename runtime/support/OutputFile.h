// Writes a file so that it appears whole or not at all.
#pragma once

#include "runtime/support/Bytes.h"
#include "runtime/support/FileDescriptor.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace snncc {

/// Until `commit`, an older file of the name is untouched, and destruction leaves no trace.
///
/// A symbolic link stays, and its target is replaced. A pipe or a device gets all the bytes at
/// `commit`. "-" is standard output.
class OutputFile {
public:
  /// Data keeps an older file's permissions; otherwise the umask applies.
  enum class Mode { Data, Executable };

  explicit OutputFile(const std::string &path, Mode mode = Mode::Data);
  OutputFile(const OutputFile &) = delete;
  ~OutputFile();

  void write(std::span<const uint8_t> bytes) { writeAt(size, bytes); }
  void write(std::string_view text) { write(bytesOf(text)); }

  void writeAt(uint64_t offset, std::span<const uint8_t> bytes);

  /// Not even a power cut leaves a partial file under the name. Call it once, last.
  void commit() { commitTogether({this}); }

  /// Commits files that belong together. All that can fail for lack of space is done before any
  /// replaces an older one, signals wait until all have, and a failure puts the older ones back.
  static void commitTogether(const std::vector<OutputFile *> &files);

private:
  void openTemporary(const std::string &folder, int permissions);
  void copyToStream();
  static void replaceTargets(std::span<OutputFile *const> files);
  void check(bool hasSucceeded) const;

  std::string path;
  FileDescriptor file;
  uint64_t size = 0;
  /// `commit` either renames `file` to this, or copies it into the stream.
  std::string target;
  FileDescriptor stream;
  /// The name that `file` has until it is renamed, and a second name for the file that it replaces.
  std::string temporary;
  std::string older;
};

} // namespace snncc
