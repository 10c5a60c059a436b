// Writes a file so that it appears whole or not at all.
#pragma once

#include "runtime/io/Bytes.h"
#include "runtime/io/FileDescriptor.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace snncc::io {

/// Until `commit`, an older file of the name is untouched, and destruction leaves no trace.
///
/// A symbolic link stays, and its target is replaced. A pipe or a terminal gets all the bytes at
/// `commit`. A device that can seek, such as /dev/null, is written directly. "-" is standard
/// output.
class OutputFile {
public:
  /// Data keeps an older file's permissions; otherwise the umask applies.
  enum class Mode { Data, Executable };

  explicit OutputFile(const std::string &path, Mode mode = Mode::Data);
  OutputFile(const OutputFile &) = delete;
  ~OutputFile();

  /// Appends.
  void write(std::span<const uint8_t> bytes) { writeAt(size, bytes); }
  void write(std::string_view text) { write(bytesOf(text)); }

  void writeAt(uint64_t offset, std::span<const uint8_t> bytes);

  /// Not even a power cut leaves a part under the name. Call it once, last.
  void commit() { commitTogether({this}); }

  /// For files that belong together. All that can fail for lack of space is done before any
  /// replaces an older one, signals wait until all have, and a failure puts the older ones back.
  static void commitTogether(const std::vector<OutputFile *> &files);

private:
  void openTemporary(const std::string &folder, int permissions);
  void openSpool(FileDescriptor destination);
  void sync();
  void nameTemporary();
  void replaceTarget();
  void copyToStream();

  std::string path;
  FileDescriptor file;
  uint64_t size = 0;
  /// The name of `file` if it is a temporary one, and has a name.
  std::string temporary;
  /// Where `commit` puts `file`. At most one of the two is set.
  std::string target;
  FileDescriptor stream;
};

/// For a program's `main`. A file that took the number of a closed standard output would receive
/// what is printed. Writing to the read-only stand-in still fails.
void reserveStandardStreams();

/// Whether the path is "-", or leads to the file or pipe that standard output goes to.
bool isStandardOutput(const std::string &path);

/// Whether it leads to /dev/null.
bool discardsOutput(const std::string &path);

/// Whether it leads to standard output, a pipe or a device.
bool isStream(const std::string &path);

/// Whether two outputs would end up in one place, which need not exist yet.
bool isSameDestination(const std::string &first, const std::string &second);

/// Whether both paths lead to one existing regular file.
bool isSameFile(const std::string &first, const std::string &second);

} // namespace snncc::io
