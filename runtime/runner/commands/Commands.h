// The commands of an emitted program, and the options of each. They throw when they fail.
#pragma once

#include "runtime/runner/compare/Expected.h"
#include "runtime/runner/evaluate/Instruments.h"
#include "runtime/runner/stream/StreamInput.h"

// NOLINTNEXTLINE(readability-identifier-naming): the library names it.
namespace CLI {
class App;
}

namespace snncc::runner {

enum class ExitCode { Done = 0, Differs = 1, BadInput = 2, BadDevice = 3 };

struct InputOptions {
  /// `bench` and `stream` can do without a file.
  std::optional<std::string> path;
  InputFormat format;
};

struct RunOptions {
  ModelOptions model;
  InputOptions input;
  BatchOptions batches;
  DecisionOptions decision;
  InstrumentOptions instruments;
  std::optional<std::string> output;
  std::optional<std::string> labels;
  bool json = false;
};
ExitCode run(const RunOptions &options);

struct CompareOptions {
  ModelOptions model;
  InputOptions input;
  ExpectedOptions expected;
  BatchOptions batches;
  InstrumentOptions instruments;
  std::optional<std::string> labels;
  std::optional<std::string> report;
  bool allowTies = false;
  bool json = false;
};
ExitCode compare(const CompareOptions &options);

struct BenchOptions {
  ModelOptions model;
  InputOptions input;
  BatchOptions batches;
  bool timesSingleSteps = false;
  bool json = false;
};
ExitCode bench(const BenchOptions &options);

struct StreamOptions {
  ModelOptions model;
  InputOptions input;
  SampleOptions samples;
  DecisionOptions decision;
  std::optional<Readout> readout;
  std::optional<PipeFormat> pipeFormat;
  bool isLive = false;
  std::optional<int64_t> chunk;
  std::optional<std::string> loadState;
  std::optional<std::string> saveState;
};
ExitCode stream(const StreamOptions &options);

struct InfoOptions {
  ModelOptions model;
  std::optional<Binning> binning;
  bool json = false;
};
ExitCode info(const InfoOptions &options);

struct DoctorOptions {
  ModelOptions model;
  bool json = false;
};
ExitCode doctor(const DoctorOptions &options);

/// Only a program that was compiled with --train defines this, and has any of that command's code.
[[gnu::weak, gnu::visibility("hidden")]] void addTrainCommand(CLI::App &app, ExitCode &result);
inline bool canTrain() { return addTrainCommand != nullptr; }

} // namespace snncc::runner
