#include "runtime/formats/input/InputFile.h"

#include "runtime/formats/cameras/Cameras.h"
#include "runtime/formats/input/Adapters.h"
#include "runtime/formats/input/InputArray.h"
#include "runtime/formats/input/Rasters.h"
#include "runtime/formats/input/Recordings.h"
#include "runtime/formats/npy/Npz.h"
#include "runtime/support/Lines.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr std::string_view kHdf5Magic = "\x89HDF";
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZipRecord = "PK\3\4";
constexpr std::string_view kEmptyZip = "PK\5\6";

bool isArchive(std::string_view head) {
  return head.starts_with(kZipRecord) || head.starts_with(kEmptyZip);
}

/// Explains what to do with a file, such as HDF5 or gzip, that needs converting first.
void refuseNearMisses(const std::string &path, std::string_view text) {
  if (text.starts_with(kHdf5Magic))
    throw Error(path, "an HDF5 file cannot be read as input",
                "make an event file of it: snncc convert FILE.h5 -o FILE.npz");
  if (text.starts_with(kGzipMagic) && !hasExtension(path, ".bin"))
    throw Error(path, "the file is compressed with gzip", "unpack it first");
  for (const char *extension : {".flac", ".mp3", ".ogg", ".opus", ".m4a", ".aiff"})
    if (hasExtension(path, extension) && !isWavFile(path, text))
      throw Error(path, "audio must be a WAV file",
                  "convert it at the model's rate, as with: ffmpeg -i IN -ar 8000 OUT.wav");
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
  if (isCsv(path, text, format))
    return parseCsv(path, contents, port, format);
  if (isWavFile(path, text))
    return {.steps = std::make_unique<Recordings>(path, contents, port, format)};
  if (isCameraFile(path, text))
    return {.events = parseCameraFile(path, contents)};
  if (hasExtension(path, ".bin") && !text.starts_with(kNpyMagic) && !isArchive(text))
    return {.events = parseNmnist(path, contents, format.timeUnit())};
  if (!port.parts.empty())
    return {.steps = std::make_unique<NamedInputs>(parseArrays(path, contents, port, "input"), port,
                                                   format)};
  if (text.starts_with(kZipMagic))
    return fromNpz(path, Npz(path, contents), port, format);
  if (!text.starts_with(kNpyMagic.front()))
    throw Error(path,
                "this is not a .npy or .npz file, CSV, WAV, a camera's file or N-MNIST's .bin",
                fmt::format("write it with numpy.save; for CSV, {}", kNameEncoding));
  return fromNpy(parseNpyContents({path}, contents), port, format);
}

std::optional<Array> labelsOf(const StoredInput &stored) {
  if (stored.folder)
    return stored.folder->labels();
  return stored.events ? stored.events->labels() : std::nullopt;
}

} // namespace

bool isCsv(std::string_view path, std::string_view head, const InputFormat &format) {
  constexpr size_t kInspected = 256;
  if (head.starts_with(kNpyMagic.front()) || head.starts_with(kHdf5Magic) || isArchive(head) ||
      hasExtension(path, ".npy") || hasExtension(path, ".npz") || hasExtension(path, ".bin") ||
      isWavFile(path, head) || isCameraFile(path, head))
    return false;
  return hasExtension(path, ".csv") || !format.encoding.empty() ||
         head.substr(0, kInspected).find('\0') == std::string_view::npos;
}

StoredInput parseInput(const std::string &path, const Bytes &contents, const Port &port,
                       const InputFormat &format) {
  StoredInput input = parseByFormat(path, contents, port, format);
  if (input.events)
    format.checkFitsEvents(path);
  else if (isCsv(path, contents.text(), format))
    format.checkUnpacked(path, "CSV");
  if (input.steps && format.repeat)
    input.steps = std::make_unique<Repeated>(std::move(input.steps), port, *format.repeat);
  return input;
}

StoredInput openInputFile(const std::string &path, const Port &port, const InputFormat &format) {
  // N-MNIST's format has no header, so a sample without events is an empty file.
  const bool isSilent =
      hasExtension(path, ".bin") && isRegularFile(path) && std::filesystem::is_empty(path);
  return parseInput(path, isSilent ? Bytes() : mapFile(path), port, format);
}

StoredInput openInput(const std::string &path, const Port &port, const InputFormat &format) {
  if (isFolder(path))
    return openFolder(path, port, format);
  return openInputFile(path, port, format);
}

InputFile::InputFile(const std::string &path, const Port &port, const InputFormat &format)
    : InputFile(path, openInput(path, port, format), port, format) {}

InputFile::InputFile(const Array &array, const Port &port, const InputFormat &format)
    : InputFile(array.location().file, {.steps = std::make_unique<InputArray>(array, port, format)},
                port, format) {}

InputFile::InputFile(const std::string &path, StoredInput stored, const Port &port,
                     const InputFormat &format)
    : file(path), given(format), width(elementCount(port.shape)), storedLabels(labelsOf(stored)),
      folder(std::move(stored.folder)),
      source(stored.events ? std::make_unique<Rasters>(path, std::move(stored.events), port, format)
                           : std::move(stored.steps)),
      selected(format.selectSamples(path, source->samples())) {}

std::vector<std::string> InputFile::notes() const {
  std::vector<std::string> lines = source->notes();
  for (std::string &line : lines)
    line = fmt::format("{}: {}", file, line);
  return lines;
}

} // namespace snncc::formats
