#include "runtime/formats/audio/Wav.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::formats {
namespace {

/// RF64 and BW64 are WAV with 64-bit sizes. RIFX is big-endian, and is known only to be refused.
constexpr std::array<std::string_view, 4> kContainers{"RIFF", "RF64", "BW64", "RIFX"};
constexpr size_t kFileHeadBytes = 12;
constexpr size_t kChunkHeadBytes = 8;

/// Recorders write 0, or a size from here up, when they do not know the length.
constexpr uint32_t kLeastUnknownSize = 0x7FFF0000;

enum FormatTag : uint16_t { kIntegers = 1, kFloats = 3, kExtensible = 0xFFFE };

struct FormatChunk {
  uint16_t tag;
  uint16_t channels;
  uint32_t rate;
  uint32_t bytesPerSecond;
  uint16_t frameBytes;
  uint16_t bits;
};

/// An extensible format chunk has its real tag here, as the start of a GUID.
constexpr size_t kExtendedTagOffset = 24;

constexpr std::string_view kConvert = "convert it, as with: sox IN -e signed -b 16 OUT.wav";

bool mayStartWav(std::string_view head) {
  const std::string_view kind = head.substr(std::min<size_t>(head.size(), 8), 4);
  return std::string_view("WAVE").starts_with(kind) &&
         std::ranges::any_of(kContainers,
                             [&](auto name) { return name.starts_with(head.substr(0, 4)); });
}

bool isChunkName(std::string_view id) {
  return std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; });
}

std::span<const uint8_t> peekHeader(const std::string &name, ByteSource &source, size_t count) {
  if (!source.has(count))
    throw Error(name, "the WAV header ends before any sample, so it is cut short or damaged",
                kSaveAgain);
  return source.peek(count);
}

FormatChunk readFormat(const std::string &name, ByteSource &source, uint32_t size) {
  const auto peek = [&](size_t count) {
    if (size < count)
      throw Error(name, fmt::format("the WAV format chunk needs {} bytes, but has {}", count, size),
                  kSaveAgain);
    return peekHeader(name, source, count).data();
  };
  auto format = loadLittle<FormatChunk>(peek(sizeof(FormatChunk)));
  if (format.tag == kExtensible)
    format.tag = loadLittle<uint16_t>(peek(kExtendedTagOffset + 2) + kExtendedTagOffset);
  return format;
}

AudioCoding codingOf(const std::string &name, const FormatChunk &format) {
  if (format.tag != kIntegers && format.tag != kFloats)
    throw Error(name,
                fmt::format("the samples must be integers or floats, but they are compressed, in "
                            "WAV format {:#x}",
                            format.tag),
                kConvert);
  // Bits that do not fill their bytes are the upper ones, so the bytes alone give the scale.
  const AudioCoding coding{format.tag == kFloats, (format.bits + 7U) / 8, format.channels};
  if (coding.isFloat ? format.bits != 32 && format.bits != 64 : format.bits < 8 || format.bits > 32)
    throw Error(name,
                fmt::format("the samples are {} of {} bits, but must be integers of 8 to 32, or "
                            "floats of 32 or 64",
                            coding.isFloat ? "floats" : "integers", format.bits),
                kConvert);
  if (format.channels == 0 || format.frameBytes != coding.frameBytes())
    throw Error(name,
                fmt::format("the WAV header gives {} of {} bits, which are not its frames of {}",
                            counted(format.channels, "channel"), format.bits,
                            counted(format.frameBytes, "byte")),
                "save the file again; with arecord, use -f S24_3LE in place of S24_LE");
  return coding;
}

double integerAt(const uint8_t *sample, size_t bytes) {
  uint32_t upperBits = 0;
  for (size_t byte = 0; byte < bytes; ++byte)
    upperBits = upperBits >> 8 | uint32_t{sample[byte]} << 24;
  // Single bytes are unsigned, with silence at 128.
  return static_cast<int32_t>(bytes == 1 ? upperBits ^ 0x80000000 : upperBits) * 0x1p-31;
}

double floatAt(const uint8_t *sample, size_t bytes) {
  return bytes == sizeof(float) ? loadLittle<float>(sample) : loadLittle<double>(sample);
}

} // namespace

void AudioCoding::decode(const uint8_t *frames, std::span<float> out) const {
  for (float &mean : out) {
    double sum = -0.0; // Adding to this changes no value, not even -0.
    for (size_t channel = 0; channel < channels; ++channel, frames += sampleBytes)
      sum += isFloat ? floatAt(frames, sampleBytes) : integerAt(frames, sampleBytes);
    mean = static_cast<float>(sum / static_cast<double>(channels));
  }
}

WavHeader::WavHeader(const std::string &name, ByteSource &source) {
  if (!startsAsWav(source))
    throw Error(name, "this is not a WAV file, which starts with RIFF and WAVE",
                fmt::format("{}; stream reads bare samples with --format pcm16", kConvert));
  if (source.peekText(4) == "RIFX")
    throw Error(name, "the WAV file is big-endian, but must be little-endian",
                "convert it, as with: sox IN -L OUT.wav");
  source.skip(kFileHeadBytes);

  std::optional<FormatChunk> format;
  while (true) {
    const auto size = loadLittle<uint32_t>(&peekHeader(name, source, kChunkHeadBytes)[4]);
    const std::string id(source.peekText(4));
    source.skip(kChunkHeadBytes);
    if (id == "data") {
      if (size > 0 && size < kLeastUnknownSize)
        dataBytes = size;
      break;
    }
    if (!isChunkName(id))
      throw Error(name,
                  fmt::format("the WAV header is damaged: no chunk starts at byte {}",
                              source.offset() - kChunkHeadBytes),
                  kSaveAgain);
    if (id == "fmt ")
      format = readFormat(name, source, size);
    if (id == "ds64" && size >= 16)
      if (const auto wideSize = loadLittle<uint64_t>(&peekHeader(name, source, 16)[8]))
        dataBytes = wideSize;
    source.skip(uint64_t{size} + size % 2);
  }
  if (!format)
    throw Error(name, "the WAV header has no format chunk before its samples", kSaveAgain);
  coding = codingOf(name, *format);
  rate = format->rate;
}

bool isWavFile(std::string_view path, std::string_view head) {
  return hasExtension(path, ".wav") || (head.size() >= kFileHeadBytes && mayStartWav(head));
}

bool startsAsWav(ByteSource &source) {
  for (size_t count = 1; count <= kFileHeadBytes; ++count)
    if (!source.has(count) || !mayStartWav(source.peekText(count)))
      return false;
  return true;
}

AfterSamples skipTrailer(ByteSource &source, uint64_t dataBytes) {
  for (uint64_t size = dataBytes;;) {
    // A chunk of an odd size should be padded with a zero, but some writers leave that out.
    if (size % 2 != 0 && source.has(1) && source.available()[0] == 0)
      source.skip(1);
    if (!source.has(1))
      return AfterSamples::Nothing;
    if (startsAsWav(source))
      return AfterSamples::AnotherFile;
    if (!source.has(kChunkHeadBytes) || !isChunkName(source.peekText(4)))
      return AfterSamples::StrayBytes;
    size = loadLittle<uint32_t>(&source.available()[4]);
    if (!source.skip(kChunkHeadBytes + size))
      return AfterSamples::StrayBytes;
  }
}

std::vector<std::string> describeEarlyEnd(const AudioCoding &coding,
                                          std::optional<uint64_t> dataBytes, uint64_t found) {
  if (found < dataBytes.value_or(0))
    return {fmt::format("the recording is cut short: it has {} of the {} samples in its header",
                        found / coding.frameBytes(), *dataBytes / coding.frameBytes())};
  if (found % coding.frameBytes() != 0)
    return {"the last sample is incomplete, and was dropped"};
  return {};
}

} // namespace snncc::formats
