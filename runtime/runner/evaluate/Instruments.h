// What `run` and `compare` can both collect as they go: a recording, and the model's activity.
#pragma once

#include "runtime/formats/npy/Writers.h"
#include "runtime/runner/evaluate/Description.h"
#include "runtime/runner/evaluate/Evaluate.h"
#include "runtime/runner/evaluate/Statistics.h"

namespace snncc::runner {

/// A .npz file with an array for each probe.
class Recording {
public:
  /// `leading` are the axes for batch and time. Throws if the program has no probes.
  Recording(const std::string &path, Shape leading);

  void add(const Chunk &chunk);
  OutputFile &finish() { return file.finish(); }

private:
  std::vector<Layer> layers;
  Shape leading;
  formats::NpzWriter file;
  std::vector<float> gathered;
};

struct InstrumentOptions {
  std::optional<std::string> record;
  bool stats = false;
};

class Instruments {
public:
  /// `needsActivity` has the spikes counted even without --stats.
  Instruments(const LoadedModel &model, const InputFile &input, const InstrumentOptions &options,
              bool needsActivity = false);

  void attachTo(Observer &observer);

  const Activity &activity() const { return *counts; }

  /// These two give nothing without --stats.
  void addStatistics(Json &json) const;
  std::string statisticsText() const;

  /// Commits the recording and the command's own file, if any, and notes what the statistics lack.
  void commitWith(OutputFile *own);

private:
  const InputFile &input;
  bool wantsStatistics;
  std::optional<Recording> recording;
  std::optional<Activity> counts;
};

} // namespace snncc::runner
