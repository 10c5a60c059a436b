// What the command line says about an input file.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/array/Sequences.h"
#include "runtime/formats/events/Binning.h"

#include <optional>

namespace snncc::formats {

/// `--samples A:B`: from `first` to before `end`, counted from 0.
struct SampleRange {
  /// Takes "A:B", "A:" and ":B", where B is above A.
  static std::optional<SampleRange> parse(std::string_view text);

  int64_t first = 0;
  /// An end beyond the file's last sample is cut to fit.
  int64_t end = INT64_MAX;
};

/// A folder's files are sorted by name, as Python's `sorted` does, or by the numbers in them.
enum class FileOrder { Name, Number };

struct InputFormat {
  Layout layout = Layout::BatchFirst;
  /// With an explicit layout, an array is accepted even if its shape suggests another.
  bool isLayoutGiven = false;
  /// Each byte holds eight steps, the earliest in its top bit, as numpy.packbits makes it.
  bool packedTime = false;
  /// Events need a binning. Arrays are only checked against its steps.
  std::optional<Binning> binning;
  std::optional<SampleRange> samples;
  /// The input has no time axis, and each sample is shown for this many steps.
  std::optional<int64_t> repeat;
  std::optional<FileOrder> order;
  /// The encoding of CSV, as iconv names it. Empty means UTF-8.
  std::string encoding;

  TimeUnit timeUnit() const { return binning.value_or(Binning()).timeUnit(); }
  int64_t binnedSteps() const { return binning ? binning->steps : 0; }

  /// Selects from a file of `total` samples. Throws if the range holds none of them.
  Range selectSamples(const std::string &path, int64_t total) const;

  /// Throws if `packedTime` is set. `contents` describes a file that cannot be packed.
  void checkUnpacked(const std::string &path, std::string_view contents) const;
  /// Throws if an option is set that applies only to steps, and not to events.
  void checkFitsEvents(const std::string &path) const;
};

} // namespace snncc::formats
