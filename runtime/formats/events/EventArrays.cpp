// Reads events from NumPy's formats, in place.
#include "runtime/formats/events/Events.h"

#include "runtime/formats/array/Sequences.h"
#include "runtime/support/Text.h"
#include "runtime/support/memory/Mappings.h"

#include <algorithm>
#include <array>

namespace snncc::formats {
namespace {

constexpr int64_t kBlock = EventReader::kMostAtATime;

/// This limits a file's offsets, and its labels.
constexpr int64_t kMostSamples = int64_t{1} << 27;

/// Whole numbers that lie at a fixed distance from each other in an array.
class Column {
public:
  explicit Column(const Array &plain)
      : Column(plain, {.name = plain.location().array,
                       .dtype = plain.dtype(),
                       .bigEndian = plain.isBigEndian()}) {
    if (plain.rank() != 1)
      throw plain.location().error(
          fmt::format("expected one axis, but the shape is {}", plain.shape()));
  }

  Column(const Array &records, NpyField field) : array(records), field(std::move(field)) {
    if (!this->field.dtype)
      throw array.location().error(
          fmt::format("the field {} is not a number", quote(this->field.name)));
  }

  int64_t size() const { return array.shape().front(); }

  /// Marks the column as times, so that its values are read as ticks.
  void holdTimesIn(TimeUnit timeUnit) { unit = timeUnit; }

  /// Takes up to `kBlock` values.
  void read(int64_t first, std::span<int64_t> out) const {
    if (unit && takesDecimals(*unit))
      return readDecimalTimes(first, out);
    if (convertFrom(first, out))
      return;
    int64_t index = first;
    while (index + 1 < first + std::ssize(out) && convertFrom(index, out.first(1)))
      ++index;
    throw refuse(index);
  }

private:
  void readDecimalTimes(int64_t index, std::span<int64_t> out) const {
    for (int64_t &time : out) {
      const std::optional<int64_t> ticks = ticksOf(valueAt(index), *field.dtype, *unit);
      if (!ticks)
        throw refuse(index);
      time = *ticks;
      ++index;
    }
  }

  double valueAt(int64_t index) const {
    double value = 0;
    convert(*field.dtype, element(index).data(), std::span(&value, 1));
    return value;
  }

  Error refuse(int64_t index) const {
    return {array.location().file,
            fmt::format("{}[{}] is {}, but must be {}", field.name, index,
                        describeNumber(valueAt(index)),
                        describeValidTime(unit.value_or(TimeUnit::Microsecond))),
            unit ? adviseOnBadTime(*unit) : ""};
  }

  const uint8_t *address(int64_t index) const {
    return array.data() + index * array.strides().front() + field.offset;
  }

  std::array<uint8_t, 8> element(int64_t index) const {
    std::array<uint8_t, 8> bytes{};
    const auto end = std::copy_n(address(index), sizeOf(*field.dtype), bytes.begin());
    if (field.bigEndian)
      std::reverse(bytes.begin(), end);
    return bytes;
  }

  bool convertFrom(int64_t first, std::span<int64_t> out) const {
    if (!field.bigEndian)
      return convert(*field.dtype, address(first), array.strides().front(), out);
    std::array<std::array<uint8_t, 8>, kBlock> swapped{};
    for (int64_t i = 0; i < std::ssize(out); ++i)
      swapped[i] = element(first + i);
    return convert(*field.dtype, reinterpret_cast<const uint8_t *>(swapped.data()),
                   sizeof(swapped.front()), out);
  }

  Array array;
  NpyField field;
  std::optional<TimeUnit> unit;
};

/// A column for each field that is present.
using Columns = std::shared_ptr<const std::vector<Column>>;

/// What an archive says of all its samples.
struct Header {
  std::optional<SensorSize> sensor;
  bool isCamera = false;
};

class ColumnReader : public EventReader {
public:
  ColumnReader(std::string file, EventFields named, Columns columns, Header header, Range sample)
      : EventReader(std::move(file), std::move(named)), columns(std::move(columns)), header(header),
        sample(sample), block{sample.first, 0} {}

  std::span<const Event> next() override {
    block = {block.end(), std::min(kBlock, sample.end() - block.end())};
    std::array<int64_t, kBlock> room;
    const std::span values = std::span(room).first(block.count);
    for (size_t field = 0; field < columns->size(); ++field) {
      (*columns)[field].read(block.first, values);
      int64_t Event::*const member = fields.present[field].member;
      for (size_t i = 0; i < values.size(); ++i)
        events[i].*member = values[i];
    }
    countMappedRead(columns->size() * values.size_bytes());
    return std::span(events).first(block.count);
  }

  std::string positionOf(size_t index) const override {
    return fmt::format("event {}", block.first - sample.first + index);
  }

  std::optional<SensorSize> sensor() const override { return header.sensor; }
  bool isCamera() const override { return header.isCamera; }

private:
  Columns columns;
  Header header;
  Range sample;
  Range block;
  std::array<Event, kBlock> events;
};

class ColumnFile : public EventFile {
public:
  ColumnFile(std::string path, EventFields fields, std::vector<Column> arrays,
             std::optional<Column> offsets = {}, std::optional<Array> labels = {},
             Header header = {})
      : path(std::move(path)), fields(std::move(fields)),
        columns(std::make_shared<std::vector<Column>>(std::move(arrays))),
        offsets(std::move(offsets)), storedLabels(std::move(labels)), header(header) {
    checkLengths();
    checkOffsets();
    checkLabels();
  }

  int64_t samples() const override { return offsets ? offsets->size() - 1 : 1; }

  std::unique_ptr<EventReader> read(int64_t sample) const override {
    return std::make_unique<ColumnReader>(path, fields, columns, header, eventsOf(sample));
  }

  std::optional<Array> labels() const override { return storedLabels; }

private:
  int64_t eventCount() const { return columns->front().size(); }

  Range eventsOf(int64_t sample) const {
    std::array<int64_t, 2> bounds{0, eventCount()};
    if (offsets)
      offsets->read(sample, bounds);
    const auto [first, end] = bounds;
    if (first < 0 || end < first || end > eventCount() || (sample == 0 && first != 0) ||
        (sample == samples() - 1 && end != eventCount()))
      throw Error(
          path, fmt::format("the offsets give sample {} the events {} to {}", sample, first, end),
          fmt::format("offsets must rise from 0 to the number of events, {}", eventCount()));
    return {first, end - first};
  }

  void checkLengths() const {
    for (size_t field = 0; field < columns->size(); ++field)
      if (const int64_t length = (*columns)[field].size(); length != eventCount())
        throw Error(path, fmt::format("{} has {}, but {} has {}", fields.present[field].name,
                                      counted(length, "value"), fields.present.front().name,
                                      eventCount()));
  }

  void checkOffsets() const {
    if (samples() < 1)
      throw Error(path, "the input has no samples", "offsets has one value more than the samples");
    if (samples() > kMostSamples)
      throw Error(path, fmt::format("the offsets give more than {} samples", kMostSamples));
    for (int64_t sample = 0; sample < samples(); ++sample)
      eventsOf(sample);
  }

  /// Labels that do not suit the model are passed over, but damage to those that might is an error.
  void checkLabels() const {
    if (storedLabels && storedLabels->size() > kMostSamples)
      throw Error(path, fmt::format("there are more than {} labels", kMostSamples));
    if (storedLabels && !offsets && storedLabels->size() > 1 &&
        storedLabels->size() != eventCount())
      throw Error(path, fmt::format("there are {} labels, but no offsets", storedLabels->size()),
                  "add the array offsets: where each sample starts, then the number of events");
    if (storedLabels && storedLabels->size() <= samples())
      storedLabels->data();
  }

  std::string path;
  EventFields fields;
  Columns columns;
  std::optional<Column> offsets;
  std::optional<Array> storedLabels;
  Header header;
};

std::vector<Column> columnsOf(const EventFields &fields, TimeUnit unit, auto columnAt) {
  std::vector<Column> columns;
  for (const EventFields::Field &field : fields.present) {
    columns.push_back(columnAt(field.column));
    if (field.member == &Event::t)
      columns.back().holdTimesIn(unit);
  }
  return columns;
}

/// Takes the array that has a name, in any letter case, out of `names`.
std::optional<Array> takeArray(const Npz &archive, std::vector<std::string> &names,
                               std::string_view name) {
  const auto found =
      std::ranges::find_if(names, [&](const auto &other) { return equalsInAnyCase(other, name); });
  if (found == names.end())
    return std::nullopt;
  Array array = archive.get(*found);
  names.erase(found);
  return array;
}

/// Likewise, but only if it is that many numbers. Anything else, such as `sensor="DVS128"`, stays
/// among the arrays that are not used.
std::optional<Array> takeNumbers(const Npz &archive, std::vector<std::string> &names,
                                 std::string_view name, int64_t count) {
  try {
    std::vector<std::string> others = names;
    std::optional<Array> array = takeArray(archive, others, name);
    if (!array || array->size() != count || array->shape().size() > 1)
      return std::nullopt;
    names = std::move(others);
    return array;
  } catch (const Error &) {
    return std::nullopt;
  }
}

SensorSize readSensor(const Array &array) {
  std::array<int64_t, 2> size{};
  Column(array).read(0, size);
  return {size[0], size[1]};
}

/// `snncc convert` counts a recording's times from its first event.
bool startsAtZero(const Array &times) {
  int64_t first = -1;
  if (times.dtype() == DType::Int64 && times.size() > 0)
    Column(times).read(0, std::span(&first, 1));
  return first == 0;
}

} // namespace

std::unique_ptr<EventFile> parseEventRecords(const NpyContents &records, TimeUnit unit) {
  std::vector<std::string_view> names;
  names.reserve(records.fields.size());
  for (const NpyField &field : records.fields)
    names.push_back(!EventFields::isKnown(field.name) && EventFields::isKnown(field.title)
                        ? field.title
                        : field.name);
  const ArrayLocation &location = records.array.location();
  EventFields fields(location, names);
  std::vector<Column> columns = columnsOf(
      fields, unit, [&](size_t index) { return Column(records.array, records.fields[index]); });
  return std::make_unique<ColumnFile>(location.file, std::move(fields), std::move(columns));
}

bool holdsEvents(const Npz &archive) {
  const std::vector<std::string> names = archive.names();
  return EventFields::areAmong(std::vector<std::string_view>(names.begin(), names.end()));
}

std::unique_ptr<EventFile> parseEventArchive(const std::string &path, const Npz &archive,
                                             TimeUnit unit) {
  std::vector<std::string> names = archive.names();
  const std::optional<Array> offsets = takeArray(archive, names, "offsets");
  std::optional<Array> labels = takeArray(archive, names, "labels");
  const std::optional<Array> sensor = takeNumbers(archive, names, "sensor", 2);
  const bool hasOrigin = takeNumbers(archive, names, "origin", 1).has_value();
  EventFields fields(path, std::vector<std::string_view>(names.begin(), names.end()));
  const auto times = std::ranges::find(fields.present, &Event::t, &EventFields::Field::member);
  const Header header{.sensor = sensor ? std::optional(readSensor(*sensor)) : std::nullopt,
                      .isCamera =
                          hasOrigin && !offsets && startsAtZero(archive.get(names[times->column]))};
  std::vector<Column> columns =
      columnsOf(fields, header.isCamera ? TimeUnit::Microsecond : unit,
                [&](size_t index) { return Column(archive.get(names[index])); });
  return std::make_unique<ColumnFile>(path, std::move(fields), std::move(columns),
                                      offsets ? std::optional(Column(*offsets)) : std::nullopt,
                                      std::move(labels), header);
}

} // namespace snncc::formats
