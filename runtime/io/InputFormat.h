// What the command line says about an input file.
#pragma once

#include "runtime/io/Binning.h"
#include "runtime/io/Port.h"
#include "runtime/io/Sequences.h"

#include <optional>

namespace snncc::io {

/// `--samples A:B`: from `first` to before `end`, counted from 0.
struct SampleRange {
  /// Takes "A:B", "A:" and ":B", where B is above A.
  static std::optional<SampleRange> parse(std::string_view text);

  int64_t first = 0;
  /// An end past the file's is the file's.
  int64_t end = INT64_MAX;
};

/// Of a folder's files: as Python's `sorted` has their names, or by the numbers in them.
enum class FileOrder { Name, Number };

struct InputFormat {
  Layout layout = Layout::BatchFirst;
  /// If so, an array is taken as it is, even if its shape suggests something else.
  bool isLayoutGiven = false;
  /// Each byte holds eight steps, the earliest in its top bit, as numpy.packbits makes it.
  bool packedTime = false;
  /// Events need it. Arrays are only checked against its steps.
  std::optional<Binning> binning;
  std::optional<SampleRange> samples;
  /// The input has no time axis, and each sample is shown for this many steps.
  std::optional<int64_t> repeat;
  std::optional<FileOrder> order;

  static std::optional<int64_t> parseRepeat(std::string_view text);

  TimeUnit timeUnit() const { return binning.value_or(Binning()).timeUnit(); }
  /// Zero if no binning gives them.
  int64_t binnedSteps() const { return binning ? binning->steps : 0; }

  /// Of a file that has `total`. Throws if the range holds none of them.
  Range selectSamples(const std::string &path, int64_t total) const;

  /// For a file of `contents` that cannot be packed. Throws if it is said to be.
  void checkUnpacked(const std::string &path, std::string_view contents) const;
  /// Throws if it says of events what only holds for steps.
  void checkFitsEvents(const std::string &path) const;
};

} // namespace snncc::io
