#include "runtime/formats/npy/Writers.h"

#include "runtime/formats/npy/Npy.h"
#include "runtime/formats/npy/Zip.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Text.h"

#include <zlib.h>

namespace snncc::formats {
namespace {

constexpr uint16_t kZip64Version = 45;
constexpr uint16_t kNameIsUtf8 = 1 << 11;
constexpr uint16_t kNewYear1980 = 0x21; // A fixed date, so that the same output is the same file.

/// Packs the values in little-endian order, each as wide as its type.
std::string fields(std::unsigned_integral auto... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char *>(&values), sizeof(values)), ...);
  return bytes;
}

std::string endRecords(uint64_t entries, uint64_t directory, uint64_t directorySize) {
  constexpr uint64_t kRestOfRecord = 44;
  constexpr uint32_t kDisk = 0;
  constexpr uint32_t kDisks = 1;
  constexpr uint16_t kCommentSize = 0;
  return fields(zip::kZip64EndRecord, kRestOfRecord, kZip64Version, kZip64Version, kDisk, kDisk,
                entries, entries, directorySize, directory) +
         fields(zip::kZip64Locator, kDisk, directory + directorySize, kDisks) +
         fields(zip::kEndRecord, kDisk, /*entries=*/zip::kSeeZip64, /*size=*/zip::kSeeZip64,
                /*offset=*/zip::kSeeZip64, kCommentSize);
}

} // namespace

std::string npyHeader(const Shape &shape, DType dtype) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefixSize = kNpyMagic.size() + 4;

  std::string text =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}", codeOf(dtype),
                  fmt::join(shape, ", "), shape.size() == 1 ? ",), }" : "), }");
  text.append(kAlignment - 1 - (kPrefixSize + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string versionAndLength{1, 0, static_cast<char>(text.size() & 0xff),
                                     static_cast<char>(text.size() >> 8)};
  return fmt::format("{}{}{}", kNpyMagic, versionAndLength, text);
}

void NpzWriter::add(std::string_view name, const Shape &shape, DType dtype) {
  Member &member = members.emplace_back(Member{.name = fmt::format("{}.npy", name), .header = end});
  if (member.name.size() > UINT16_MAX)
    throw Error(path, fmt::format("the name {} is too long for a .npz file", quote(name)));
  const std::string npy = npyHeader(shape, dtype);
  member.contents = member.header + describe(member, /*inDirectory=*/false).size();
  member.values = member.contents + npy.size();
  end = member.end = member.values + elementCount(shape) * sizeOf(dtype);
  write(member, member.contents, bytesOf(npy));
}

void NpzWriter::write(Member &member, uint64_t offset, std::span<const uint8_t> bytes) {
  file.writeAt(offset, bytes);
  // A CRC is linear: each piece adds its own, carried on over the bytes that follow it.
  member.crc ^= crc32_combine(crcOf(bytes), 0, member.end - offset - bytes.size());
}

OutputFile &NpzWriter::finish() {
  std::string directory;
  for (const Member &member : members) {
    file.writeAt(member.header, bytesOf(describe(member, /*inDirectory=*/false)));
    directory += describe(member, /*inDirectory=*/true);
  }
  file.writeAt(end, bytesOf(directory + endRecords(members.size(), end, directory.size())));
  return file;
}

/// Returns a member's local header, or its entry in the directory.
std::string NpzWriter::describe(const Member &member, bool inDirectory) {
  constexpr uint16_t kMidnight = 0;
  constexpr size_t kCommentDiskAndAttributes = 10;
  const uint64_t size = member.end - member.contents;
  const std::string wide = fields(size, size) + (inDirectory ? fields(member.header) : "");
  const std::string extra =
      fields(zip::kZip64ExtraField, static_cast<uint16_t>(wide.size())) + wide;
  const std::string common =
      fields(kZip64Version, kNameIsUtf8, ZipMember::kStored, kMidnight, kNewYear1980, member.crc,
             zip::kSeeZip64, zip::kSeeZip64, static_cast<uint16_t>(member.name.size()),
             static_cast<uint16_t>(extra.size()));
  if (!inDirectory)
    return fmt::format("{}{}{}{}", fields(zip::kLocalHeader), common, member.name, extra);
  return fmt::format("{}{}{}{}{}{}", fields(zip::kDirectoryEntry, kZip64Version), common,
                     std::string(kCommentDiskAndAttributes, '\0'), fields(zip::kSeeZip64),
                     member.name, extra);
}

ResultFile::ResultFile(const std::string &path, const Port &port, int64_t samples,
                       const std::optional<Shape> &stepAxes)
    : frameSize(elementCount(port.shape)) {
  const auto addArray = [&](const Port &array) {
    arrays.push_back({elementCount(array.shape), stepAxes && !array.isReduced});
    return shapeAfter(arrays.back().hasSteps ? *stepAxes : Shape{samples}, array);
  };
  if (port.parts.empty()) {
    const std::string header = npyHeader(addArray(port));
    npy.emplace(path).write(header);
    headerSize = header.size();
    return;
  }
  if (hasExtension(path, ".npy") || hasExtension(path, ".csv"))
    throw Error(path, "the model has named outputs, which are written in .npz format",
                "give -o a name ending in .npz");
  npz.emplace(path);
  for (const Port &named : port.parts)
    npz->add(named.name, addArray(named));
}

void ResultFile::write(bool areSteps, int64_t first, std::span<const float> frames) {
  int64_t offset = 0;
  for (size_t array = 0; array < arrays.size(); offset += arrays[array++].size) {
    const auto [size, hasSteps] = arrays[array];
    if (hasSteps != areSteps)
      continue;
    if (npy)
      return npy->writeAt(headerSize + first * frameSize * sizeof(float),
                          {reinterpret_cast<const uint8_t *>(frames.data()), frames.size_bytes()});
    part.clear();
    for (int64_t start = offset; start < std::ssize(frames); start += frameSize)
      part.insert(part.end(), frames.begin() + start, frames.begin() + start + size);
    npz->writeAt(array, first * size, part);
  }
}

OutputFile &ResultFile::finish() { return npy ? *npy : npz->finish(); }

Shape shapeAfter(Shape leading, const Port &port) {
  leading.insert(leading.end(), port.shape.begin(), port.shape.end());
  return leading;
}

} // namespace snncc::formats
