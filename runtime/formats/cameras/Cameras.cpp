// Tells which camera format a file or a pipe is in, and explains those that are not read.
#include "runtime/formats/cameras/Cameras.h"

#include "runtime/formats/cameras/Formats.h"
#include "runtime/formats/cameras/PropheseeHeader.h"
#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/formats/npy/Npy.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr std::string_view kConvertIt =
    "the formats are EVT2, EVT3, .dat, AEDAT 2.0, 3.1 and 4, and .es: save the recording as one";

/// Other programs save tables and arrays as .dat and .raw too, but not under these names.
bool hasOwnExtension(std::string_view name) {
  return hasExtension(name, ".aedat") || hasExtension(name, ".aedat2") ||
         hasExtension(name, ".aedat3") || hasExtension(name, ".aedat4") ||
         hasExtension(name, ".es");
}

/// The byte after the name is a version, which tells the file from a table with that title.
bool isEventStream(std::string_view head) {
  const size_t length = kEventStreamMagic.size();
  return head.starts_with(kEventStreamMagic) && head.size() > length && isBinary(head[length]);
}

/// Two bytes of an N-MNIST file can be "% " too, but not a whole line.
bool startsWithPropheseeLine(std::string_view head) {
  const std::string_view line = head.substr(0, head.find('\n'));
  return line.size() > 4 && line.starts_with("% ") && isLetter(line[2]) &&
         std::ranges::none_of(line, isBinary);
}

/// Whether it is text with more than a camera's header, as when MATLAB's comments start a table.
bool isTable(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    return true;
  const std::string_view text = trim(head);
  return std::ranges::none_of(text, isBinary) &&
         !text.substr(text.rfind('\n') + 1).starts_with('%') && text.find("% evt ") == text.npos &&
         text.find("% format EVT") == text.npos;
}

std::unique_ptr<EventReader> readAedat(CameraInput input) {
  const std::optional<std::string> line = readHeaderLine(input, "#");
  if (!line)
    throw input.error("the line that gives the version of AEDAT is damaged");
  const std::string_view version = trim(std::string_view(*line).substr(kAedatMagic.size() - 1));
  if (version == "2.0")
    return readAedat2(std::move(input));
  if (version == "3.1")
    return readAedat3(std::move(input));
  if (version == "4.0")
    return readAedat4(std::move(input));
  throw input.error(fmt::format("version {} of AEDAT is not read", quote(version)), kConvertIt);
}

std::optional<CameraPipe> evtFormatOf(const PropheseeHeader &header, const CameraInput &input) {
  if (header.format.empty())
    return std::nullopt;
  if (isOneOf(header.format, {"EVT2", "EVT20", "EVT2.0"}))
    return CameraPipe::Evt2;
  if (isOneOf(header.format, {"EVT3", "EVT30", "EVT3.0"}))
    return CameraPipe::Evt3;
  throw input.error(fmt::format("the header gives the format {}{}, but only EVT2 and EVT3 are read",
                                quote(header.format),
                                equalsInAnyCase(header.format, "EVT21") ? " (EVT 2.1)" : ""),
                    "set the camera to EVT3, or convert the recording to .dat with Metavision");
}

std::unique_ptr<EventReader> readEvt(CameraPipe format, CameraInput input) {
  return format == CameraPipe::Evt2 ? readEvt2(std::move(input)) : readEvt3(std::move(input));
}

/// A .dat file that was converted from a .raw one may still name that one's format.
bool isDat(const PropheseeHeader &header, CameraInput &input) {
  const std::string_view typeAndSize = input.bytes.peekText(2);
  const bool hasRecordSize = typeAndSize.size() == 2 && typeAndSize[1] == 8;
  const bool isCalledDat = header.describesContents || hasExtension(input.name, ".dat");
  if (!header.format.empty() || input.bytes.offset() == 0)
    return isCalledDat && hasRecordSize;
  return isCalledDat || !header.version.empty() ||
         (hasRecordSize && !hasExtension(input.name, ".raw"));
}

std::unique_ptr<EventReader> readProphesee(CameraInput input) {
  const PropheseeHeader header(input);
  if (isDat(header, input)) {
    if (isOneOf(header.version, {"0", "1"}))
      throw input.error(fmt::format("version {} of .dat is not read", header.version), kConvertIt);
    return readDat(std::move(input));
  }
  if (const std::optional<CameraPipe> format = evtFormatOf(header, input))
    return readEvt(*format, std::move(input));
  constexpr std::string_view kNameFormat =
      "start the file with the line '% evt 2.0' or '% evt 3.0', or pipe it into stream --format";
  if (input.bytes.offset() > 0)
    throw input.error("the header names no format, such as EVT2 or EVT3", kNameFormat);
  throw input.error("the file has no header, so its format is not known",
                    hasExtension(input.name, ".raw") ? kNameFormat : kConvertIt);
}

/// Returns what a file that starts like this is, unless it is EVT. It waits for no more bytes than
/// it takes to tell.
std::optional<std::string_view> findOtherFormat(ByteSource &bytes) {
  const auto startsWith = [&](std::string_view magic) {
    for (size_t length = 1; length <= magic.size(); ++length)
      if (bytes.peekText(length) != magic.substr(0, length))
        return false;
    return true;
  };
  if (startsWith(kAedatMagic))
    return "an AEDAT file";
  if (startsWith(kEventStreamMagic))
    return "an .es file";
  return std::nullopt;
}

} // namespace

bool hasCameraExtension(std::string_view name) {
  return hasOwnExtension(name) || hasExtension(name, ".raw") || hasExtension(name, ".dat");
}

bool isCameraFile(std::string_view path, std::string_view head) {
  constexpr size_t kInspected = 4096;
  head = head.substr(0, kInspected);
  if (head.starts_with(kAedatMagic) || isEventStream(head))
    return true;
  if (head.starts_with(kNpyMagic) || head.starts_with("PK\3\4") || head.starts_with("\x89HDF"))
    return false;
  if (hasOwnExtension(path))
    return true;
  return (hasCameraExtension(path) || startsWithPropheseeLine(head)) && !isTable(head);
}

std::unique_ptr<EventFile> parseCameraFile(const std::string &path, const Bytes &contents) {
  return std::make_unique<SingleSample>([=] {
    CameraInput input{.name = path, .bytes = ByteSource(contents), .size = contents.span.size()};
    if (contents.text().starts_with(kAedatMagic))
      return readAedat(std::move(input));
    if (contents.text().starts_with(kEventStreamMagic))
      return readEventStream(std::move(input));
    if (hasOwnExtension(path) && !contents.text().starts_with('%'))
      throw input.error(hasExtension(path, ".es")
                            ? "the file does not start with 'Event Stream', as an .es file does"
                            : "the file does not start with '#!AER-DAT', so it is damaged, or it "
                              "is AEDAT 1.0, which is not read",
                        kConvertIt);
    return readProphesee(std::move(input));
  });
}

std::unique_ptr<EventReader> readCameraPipe(std::string name, CameraPipe format,
                                            Lines::Supply supply, std::string_view earlierDecoder) {
  const auto resumed = [&](std::unique_ptr<EventReader> reader) {
    if (!earlierDecoder.empty())
      static_cast<CameraReader &>(*reader).resume(earlierDecoder);
    return reader;
  };
  CameraInput input{.name = std::move(name), .bytes = ByteSource(std::move(supply))};
  if (format == CameraPipe::Events)
    return resumed(readFaeryRecords(std::move(input)));

  const auto nameOf = [](CameraPipe evt) { return evt == CameraPipe::Evt2 ? "evt2" : "evt3"; };
  const auto refuse = [&](std::string_view found) {
    return input.error(fmt::format("--format is {}, but this is {}", nameOf(format), found),
                       "name the file on the command line, and leave out --format");
  };
  if (const std::optional<std::string_view> other = findOtherFormat(input.bytes))
    throw refuse(*other);
  const PropheseeHeader header(input);
  const std::optional<CameraPipe> named = evtFormatOf(header, input);
  if (!named && (header.describesContents || header.version == "2"))
    throw refuse("a .dat file");
  if (named && named != format)
    throw input.error(
        fmt::format("--format is {}, but the header gives {}", nameOf(format), header.format),
        fmt::format("pass --format {}", nameOf(*named)));
  return resumed(readEvt(format, std::move(input)));
}

CameraProgress progressOf(const EventReader &reader) {
  return static_cast<const CameraReader &>(reader).progress();
}

} // namespace snncc::formats
