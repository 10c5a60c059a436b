#include "compiler/import/hdf5/Recording.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

#include <array>

namespace snncc::hdf5 {
namespace {

using formats::Event;

constexpr int64_t kPieceEvents = 1 << 16;

constexpr std::array kFields{"t", "x", "y", "p"};
constexpr std::array kMembers{&Event::t, &Event::x, &Event::y, &Event::p};

std::optional<formats::SensorSize> readGeometry(const Object &holder) {
  const std::optional<std::string> text = holder.textAttribute("geometry");
  if (!text)
    return std::nullopt;
  const std::string_view size = trim(*text);
  const size_t cross = std::min(size.find_first_of("xX"), size.size());
  const int64_t width = parseWhole(size.substr(0, cross)).value_or(0);
  const int64_t height = parseWhole(size.substr(std::min(cross + 1, size.size()))).value_or(0);
  if (std::min(width, height) < 1 || std::max(width, height) > formats::Binning::kLargestCount)
    throw holder.error(fmt::format("the attribute geometry is {}", quote(*text)),
                       "it must be the sensor's WIDTHxHEIGHT, such as 1280x720");
  return formats::SensorSize{width, height};
}

} // namespace

Recording::Recording(const std::string &file, const Group &root)
    : EventReader(file, {file, std::vector<std::string_view>(kFields.begin(), kFields.end())}),
      geometry(readGeometry(root)) {
  if (root.contains("CD"))
    openRecords(root);
  else
    openColumns(root);
}

void Recording::openRecords(const Group &root) {
  const Group group = root.group("CD");
  columns.push_back(group.series("events", kFields));
  if (!geometry)
    geometry = readGeometry(group);
  if (!geometry)
    geometry = readGeometry(columns.front());
}

void Recording::openColumns(const Group &root) {
  const Group group = root.group("events");
  for (const char *name : kFields) {
    const Series &column = columns.emplace_back(group.series(name));
    if (column.size() != size())
      throw column.error(
          fmt::format("this has {}, but t has {}", counted(column.size(), "value"), size()));
  }
  if (!root.contains("t_offset"))
    return;
  const Series offset = root.series("t_offset");
  if (offset.size() != 1)
    throw offset.error(fmt::format("expected one number, but there are {}", offset.size()));
  offset.read(0, std::span(&timeOffset, 1));
}

void Recording::readPiece() {
  pieceStart += std::ssize(piece);
  piece.resize(std::min(kPieceEvents, size() - pieceStart));
  const size_t width = kFields.size() / columns.size();
  values.resize(piece.size() * width);
  for (size_t field = 0; field < kFields.size(); ++field) {
    if (field % width == 0)
      columns[field / width].read(pieceStart, values);
    for (size_t index = 0; index < piece.size(); ++index)
      piece[index].*kMembers[field] = values[index * width + field % width];
  }
  for (Event &event : piece)
    if (__builtin_add_overflow(event.t, timeOffset, &event.t))
      throw columns.front().error("a time does not fit int64 once t_offset is added");
}

std::span<const Event> Recording::next() {
  block = {block.end(), std::min(kMostAtATime, size() - block.end())};
  if (block.end() > pieceStart + std::ssize(piece))
    readPiece();
  return std::span(piece).subspan(block.first - pieceStart, block.count);
}

std::string Recording::positionOf(size_t index) const {
  return fmt::format("event {}", block.first + index);
}

} // namespace snncc::hdf5
