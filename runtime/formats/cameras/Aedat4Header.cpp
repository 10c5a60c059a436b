#include "runtime/formats/cameras/Aedat4Header.h"

#include "runtime/formats/cameras/FlatTable.h"
#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

struct Stream {
  int64_t number;
  std::string_view type, width, height;
};

/// Returns the value of an attribute in a tag such as `node name="0" path="/outInfo/0/"`.
std::string_view attributeOf(std::string_view tag, std::string_view name) {
  for (Split rest = splitAt(tag, " \t\r\n"); !rest.after.empty();) {
    const Split start = splitAt(rest.after, "\"'");
    rest = splitAt(start.after, "\"'");
    if (splitAt(start.before, "=").before == name)
      return rest.before;
  }
  return {};
}

/// A stream is a `node` whose name is a number. The `attr` elements up to the next one describe it.
std::vector<Stream> findEventStreams(std::string_view xml) {
  std::vector<Stream> streams;
  for (Split rest = splitAt(xml, "<"); !rest.after.empty();) {
    rest = splitAt(rest.after, "<");
    const auto [tag, text] = splitAt(rest.before, ">");
    const std::string_view key = attributeOf(tag, "key");
    const std::optional<int64_t> number = parseWhole(attributeOf(tag, "name"));
    if (tag.starts_with("node") && number)
      streams.push_back({.number = *number});
    else if (key == "typeIdentifier" && !streams.empty())
      streams.back().type = text;
    else if ((key == "sizeX" || key == "sizeY") && !streams.empty())
      (key == "sizeX" ? streams.back().width : streams.back().height) = text;
  }
  std::erase_if(streams, [](const Stream &stream) { return stream.type != "EVTS"; });
  return streams;
}

/// The bytes are valid until the input is read again.
std::span<const uint8_t> takeFlatBuffer(CameraInput &input) {
  if (!input.bytes.has(4))
    throw input.error(kCutHeader);
  const size_t size = loadLittle<uint32_t>(input.bytes.available().data());
  if (size > kMostHeaderBytes)
    throw input.error(fmt::format("the header claims {} bytes, but at most {} MiB are read", size,
                                  kMostHeaderBytes >> 20));
  input.bytes.skip(4);
  const std::span<const uint8_t> bytes = input.bytes.peek(size);
  if (!input.bytes.skip(size))
    throw input.error(kCutHeader);
  return bytes;
}

} // namespace

Aedat4Header::Aedat4Header(CameraInput &input) {
  using enum Compression;
  // Each library has a quick setting and a thorough one, which are read alike.
  constexpr std::array kCompressions{None, Lz4, Lz4, Zstd, Zstd};
  FlatTable table(takeFlatBuffer(input));
  const auto setting = table.scalar<uint32_t>(0, 0);
  const auto end = table.scalar<int64_t>(1, -1);
  const Bytes xml{table.vector(2, 1), nullptr};
  if (table.isDamaged() || (end != -1 && std::cmp_less(end, input.bytes.offset())))
    throw input.error("the header is damaged");
  if (setting >= kCompressions.size())
    throw input.error(fmt::format("the header gives the unknown compression {}", setting),
                      "save the recording with LZ4, with Zstd, or without compression");
  compression = kCompressions[setting];
  if (end != -1)
    packetsEnd = end;

  const std::vector<Stream> streams = findEventStreams(xml.text());
  if (streams.empty())
    throw input.error("the header lists no stream of events (EVTS)",
                      "frames, IMU samples and triggers are not read, so record the events too");
  const Stream chosen = std::ranges::min(streams, {}, &Stream::number);
  stream = chosen.number;
  hasOtherCameras = streams.size() > 1;
  if (!chosen.width.empty() && !chosen.height.empty())
    input.sensor = input.parseSensor(chosen.width, chosen.height);
}

} // namespace snncc::formats
