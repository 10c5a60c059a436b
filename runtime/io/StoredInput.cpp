#include "runtime/io/StoredInput.h"

#include "runtime/io/ArrayFile.h"
#include "runtime/io/CsvFile.h"
#include "runtime/io/EventArrays.h"
#include "runtime/io/EventFolder.h"
#include "runtime/io/NamedInputs.h"
#include "runtime/io/Nmnist.h"
#include "runtime/io/Repeated.h"
#include "runtime/io/Text.h"
#include "runtime/io/Utf16.h"

#include <sys/stat.h>

namespace snncc::io {
namespace {

constexpr std::string_view kHdf5Magic = "\x89HDF";
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZipRecord = "PK\3\4";
constexpr std::string_view kEmptyZip = "PK\5\6";

bool isArchive(std::string_view head) {
  return head.starts_with(kZipRecord) || head.starts_with(kEmptyZip);
}

/// For the formats that are one step away from an input.
void refuseNearMisses(const std::string &path, std::string_view text) {
  if (text.starts_with(kHdf5Magic))
    throw Error(path, "an HDF5 file cannot be read as input",
                "for SHD or SSC, make an event file of it: snncc convert FILE.h5 -o FILE.npz");
  if (text.starts_with(kGzipMagic) && !hasExtension(path, ".bin"))
    throw Error(path, "the file is compressed with gzip", "unpack it first");
  if (isArchive(text) && (hasExtension(path, ".xlsx") || hasExtension(path, ".ods")))
    throw Error(path, "a spreadsheet cannot be read as input", "save the sheet as CSV");
}

StoredInput fromNpy(NpyContents npy, const Port &port, const InputFormat &format) {
  if (!npy.fields.empty())
    return {.events = parseEventRecords(npy, format.timeUnit())};
  return {.steps = std::make_unique<InputArray>(std::move(npy.array), port, format)};
}

StoredInput fromNpz(const std::string &path, const Npz &archive, const Port &port,
                    const InputFormat &format) {
  if (holdsEvents(archive))
    return {.events = parseEventArchive(path, archive, format.timeUnit())};
  return fromNpy(archive.onlyContents(), port, format);
}

StoredInput parseByFormat(const std::string &path, const Bytes &contents, const Port &port,
                          const InputFormat &format) {
  const std::string_view text = contents.text();
  refuseNearMisses(path, text);
  if (isCsv(path, text))
    return parseCsv(path, contents, port, format.timeUnit());
  if (hasExtension(path, ".bin") && !text.starts_with(kNpyMagic) && !isArchive(text))
    return {.events = parseNmnist(path, contents, format.timeUnit())};
  if (!port.parts.empty())
    return {.steps = std::make_unique<NamedInputs>(parseArrays(path, contents, port, "input"), port,
                                                   format)};
  if (text.starts_with(kZipMagic))
    return fromNpz(path, Npz(path, contents), port, format);
  if (!text.starts_with(kNpyMagic.front()))
    throw Error(path, "this is not a .npy or .npz file, CSV, or N-MNIST's .bin",
                "write it with numpy.save");
  return fromNpy(parseNpyContents({path}, contents), port, format);
}

} // namespace

bool isCsv(std::string_view path, std::string_view head) {
  constexpr size_t kInspected = 256;
  if (head.starts_with(kNpyMagic.front()) || head.starts_with(kHdf5Magic) || isArchive(head) ||
      hasExtension(path, ".npy") || hasExtension(path, ".npz") || hasExtension(path, ".bin"))
    return false;
  return hasExtension(path, ".csv") || hasUtf16Mark(head) ||
         head.substr(0, kInspected).find('\0') == std::string_view::npos;
}

StoredInput parseInput(const std::string &path, const Bytes &contents, const Port &port,
                       const InputFormat &format) {
  StoredInput input = parseByFormat(path, contents, port, format);
  if (input.events)
    format.checkFitsEvents(path);
  else if (isCsv(path, contents.text()))
    format.checkUnpacked(path, "CSV");
  if (input.steps && format.repeat)
    input.steps = std::make_unique<Repeated>(std::move(input.steps), port, *format.repeat);
  return input;
}

StoredInput openInputFile(const std::string &path, const Port &port, const InputFormat &format) {
  // N-MNIST's format has no header, so a sample without events is an empty file.
  struct stat status{};
  const bool isSilent = hasExtension(path, ".bin") && ::stat(path.c_str(), &status) == 0 &&
                        S_ISREG(status.st_mode) && status.st_size == 0;
  return parseInput(path, isSilent ? Bytes() : mapFile(path), port, format);
}

bool isFolder(const std::string &path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

StoredInput openInput(const std::string &path, const Port &port, const InputFormat &format) {
  if (isFolder(path))
    return {.events = openEventFolder(path, port, format)};
  return openInputFile(path, port, format);
}

} // namespace snncc::io
