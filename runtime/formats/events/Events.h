// A file of events, whatever its format, and the parser of each format.
#pragma once

#include "runtime/formats/events/Binner.h"
#include "runtime/formats/npy/Npz.h"

#include <memory>
#include <optional>

namespace snncc::formats {

/// Maps a file's columns, fields or arrays to the members of an Event.
struct EventFields {
  struct Field {
    std::string_view name;
    int64_t Event::*member;
    /// Its position among the file's names.
    size_t column;
  };

  /// Names match in any letter case, and `t` and `p` have several.
  static bool isKnown(std::string_view name);
  /// Also takes a unit after the name, as in "time_ms" and "Time (s)", which events cannot have.
  static bool isTimeInAnyUnit(std::string_view name);
  static bool areAmong(std::span<const std::string_view> names);

  /// Throws if `t` or `x` is missing, or a member is named twice.
  EventFields(const ArrayLocation &location, std::span<const std::string_view> names);

  /// Throws if the binner needs a field that is missing. Gives a note about those that it has no
  /// use for.
  std::vector<std::string> checkAgainst(const Binner &binner, const std::string &path) const;

  std::vector<Field> present;
  /// The names of the other fields, joined for a message.
  std::string unused;
};

struct SensorSize {
  int64_t width = 0;
  int64_t height = 0;

  bool operator==(const SensorSize &) const = default;
};

/// Goes through the events of one sample, in the order in which they are stored.
class EventReader {
public:
  static constexpr int64_t kMostAtATime = 256;

  EventReader(std::string path, EventFields fields)
      : path(std::move(path)), fields(std::move(fields)) {}
  virtual ~EventReader() = default;

  /// Returns more events, which are valid until the next call, or none at the end.
  virtual std::span<const Event> next() = 0;

  /// Says where the last call found one of its events, as in "event 7" or "line 9".
  virtual std::string positionOf(size_t index) const = 0;

  /// Returns the size that the file's header gives.
  virtual std::optional<SensorSize> sensor() const { return std::nullopt; }
  /// A camera's times are microseconds on a clock of its own, whose wraps the reader has undone.
  virtual bool isCamera() const { return false; }
  /// Says what was dropped on the way. It is complete once `next` has reached the end.
  virtual std::vector<std::string> notes() const { return {}; }

  /// Returns the error for one of the last call's `events` that the binner does not admit.
  Error refuse(int64_t sample, std::span<const Event> events, const Event &event,
               const Binner &binner) const;

  const std::string path;
  const EventFields fields;
};

class EventFile {
public:
  virtual ~EventFile() = default;

  virtual int64_t samples() const { return 1; }
  /// The reader may outlive the file.
  virtual std::unique_ptr<EventReader> read(int64_t sample) const = 0;
  virtual std::optional<Array> labels() const { return std::nullopt; }
  virtual std::vector<std::string> notes() const { return {}; }
};

/// A file of one sample, which `open` reads from its start.
class SingleSample : public EventFile {
public:
  using Open = std::function<std::unique_ptr<EventReader>()>;
  explicit SingleSample(Open open) : open(std::move(open)) {}

  std::unique_ptr<EventReader> read(int64_t /*sample*/) const override { return open(); }

private:
  Open open;
};

/// Makes the binner for the events of `path`. Throws if there is no binning, or it does not fit.
Binner binnerFor(const std::string &path, const Port &port, const std::optional<Binning> &binning);

/// Completes a binning with what the reader knows. Its sensor is the default for `channels`. A
/// camera's origin defaults to its first event, and its unit is microseconds whatever is given.
/// Throws if there is no binning, or the result does not fit the sensor or the port.
Binning binningFor(const EventReader &reader, const Port &port,
                   const std::optional<Binning> &given);

/// Reads one sample from a structured array such as Tonic's.
std::unique_ptr<EventFile> parseEventRecords(const NpyContents &records, TimeUnit unit);

bool holdsEvents(const Npz &archive);

/// Beside an array for each field, `offsets` tells where each sample starts and the last one ends.
/// Without it there is one sample.
std::unique_ptr<EventFile> parseEventArchive(const std::string &path, const Npz &archive,
                                             TimeUnit unit);

/// An event is five bytes: x, y, a bit of polarity and 23 big-endian bits of microseconds. Its
/// times are always microseconds, and `unit` only chooses the ticks that they are converted to.
std::unique_ptr<EventFile> parseNmnist(const std::string &path, const Bytes &contents,
                                       TimeUnit unit);

} // namespace snncc::formats
