// What the command line asks for.
#pragma once

#include "runtime/include/snncc.h"
#include "runtime/io/InputFile.h"

#include <optional>
#include <string>

namespace snncc::runner {

enum class ExitCode { Done = 0, Differs = 1, BadInput = 2, BadDevice = 3 };

/// Any ahead of `Steps` summarises the output over time.
enum class Readout {
  Sum = SNNCC_READOUT_SUM,
  Mean = SNNCC_READOUT_MEAN,
  Max = SNNCC_READOUT_MAX,
  Last = SNNCC_READOUT_LAST,
  Steps,
};

struct Options {
  std::optional<std::string> input;
  std::optional<std::string> expected;
  std::optional<std::string> output;
  std::optional<std::string> labels;
  std::optional<std::string> record;
  std::optional<std::string> report;
  std::optional<std::string> weights;
  std::optional<std::string> device;
  std::optional<std::string> isa;
  std::optional<std::string> loadState;
  std::optional<std::string> saveState;
  std::optional<int64_t> threads;
  std::optional<int64_t> batch;
  std::optional<int64_t> chunk;
  std::optional<int64_t> window;
  std::optional<int64_t> hop;
  std::optional<Readout> readout;
  std::optional<double> rtol;
  std::optional<double> atol;
  /// Its binning is only what the user gave, until Model::complete has added the model's.
  io::InputFormat format;
  bool json = false;
  bool stats = false;
  bool allowTies = false;
  bool continuous = false;
  /// Whether `bench` times single steps.
  bool stream = false;

  /// If so, no other device may stand in for it.
  bool namesDevice() const { return device && device != "auto"; }

  /// The summary over time that classes are taken from.
  Readout summary() const { return readout && readout != Readout::Steps ? *readout : Readout::Sum; }
};

} // namespace snncc::runner
