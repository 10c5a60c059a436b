// A file of events, whatever its format.
#pragma once

#include "runtime/io/Binner.h"

#include <memory>
#include <optional>

namespace snncc::io {

/// Which of a file's columns, fields or arrays are which member of an event.
struct EventFields {
  struct Field {
    std::string_view name;
    int64_t Event::*member;
    /// Its position among the file's names.
    size_t column;
  };

  /// Names match in any letter case, and `t` and `p` have several.
  static bool isKnown(std::string_view name);
  static bool isTime(std::string_view name);
  /// Whether `t` and `x` are.
  static bool areAmong(std::span<const std::string_view> names);

  /// Throws if `t` or `x` is missing, or a member is named twice.
  EventFields(const Origin &origin, std::span<const std::string_view> names);

  /// Throws if the binner needs a field that is missing. Gives a note about those that it has no
  /// use for.
  std::vector<std::string> checkAgainst(const Binner &binner, const std::string &path) const;

  std::vector<Field> present;
  /// As a list for people.
  std::string unused;
};

/// Goes through the events of one sample, in the order in which they are stored.
class EventReader {
public:
  static constexpr int64_t kMostAtATime = 256;

  EventReader(std::string path, EventFields fields)
      : path(std::move(path)), fields(std::move(fields)) {}
  virtual ~EventReader() = default;

  /// Some more events, which are valid until the next call. None at the end.
  virtual std::span<const Event> next() = 0;

  /// Where the last call found one of its events, as in "event 7" or "line 9".
  virtual std::string positionOf(size_t index) const = 0;

  /// The error for one of the last call's `events` that the binner does not admit.
  Error refuse(int64_t sample, std::span<const Event> events, const Event &event,
               const Binner &binner) const;

  const std::string path;
  const EventFields fields;
};

/// The files of a folder's samples.
struct FolderListing {
  /// Within the folder, in the order of the samples.
  std::vector<std::string> files;
  /// Two files whose order by name is not that by number, unless the user has chosen one.
  std::optional<std::pair<std::string, std::string>> inDoubt;
};

class EventFile {
public:
  virtual ~EventFile() = default;

  virtual int64_t samples() const { return 1; }
  /// The reader may outlive the file.
  virtual std::unique_ptr<EventReader> read(int64_t sample) const = 0;
  virtual std::optional<Array> labels() const { return std::nullopt; }
  virtual std::vector<std::string> notes() const { return {}; }
  virtual std::optional<FolderListing> listing() const { return std::nullopt; }
};

/// The binner for the events of `path`. Throws if there is no binning, or it does not fit.
Binner binnerFor(const std::string &path, const Port &port, const std::optional<Binning> &binning);

} // namespace snncc::io
