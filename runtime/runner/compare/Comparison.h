// Judges the model's layers against expected ones, as they arrive.
#pragma once

#include "runtime/runner/compare/Experiments.h"

namespace snncc::runner {

/// `sample` counts from the first selected sample, and `layer` indexes the expected layers.
struct Difference {
  int64_t step;
  size_t layer;
  int64_t sample;
  int64_t index;
  double actual;
  double expected;

  /// Differences are ordered by step, then by layer (upstream first), then by sample.
  bool precedes(const Difference &other) const;
};

/// How well one layer agrees, before --allow-ties excuses any sample.
struct Agreement {
  int64_t samplesMatching = 0;
  int64_t values = 0;
  int64_t valuesDiffering = 0;
  /// This is infinite if a value that is not finite disagrees.
  double maxAbsError = 0;
  /// The sum of all the expected values.
  double expectedTotal = 0;
  std::optional<Difference> first;
};

struct Outcome {
  using Class = std::optional<int64_t>;
  /// `Excused` differs, but passes under --allow-ties. A sample `Differs` by a value, or by its
  /// class alone.
  enum class Match : uint8_t { Agrees, Excused, Differs };

  Match match;
  Class actualClass;
  Class expectedClass;
};

struct Verdict {
  /// This many are enough to tell a cause from a coincidence.
  static constexpr size_t kMostDifferences = 8;

  std::vector<Agreement> layers;
  std::vector<Outcome> samples;
  /// The expected layer that gives the classes, if any does.
  std::optional<size_t> classLayer;
  /// The first difference of each sample that fails by a value, in order; only the earliest are
  /// kept.
  std::vector<Difference> differences;
  bool allowsTies = false;

  int64_t count(Outcome::Match match) const;
  int64_t samplesMatching() const { return std::ssize(samples) - count(Outcome::Match::Differs); }
  std::optional<int64_t> classesMatching() const;
  double maxAbsError() const;
};

class Comparison {
public:
  explicit Comparison(Expected &expected);

  /// A batch's chunks come in the order of their steps. A readout is a chunk of one step.
  void addChunk(const Chunk &chunk);

  /// Ends a batch, given the readouts that its classes come from.
  void finishBatch(std::span<const float> readouts);

  /// Excuses each sample that the experiments show to differ by rounding alone.
  void allowTies(Experiments &experiments);

  const Verdict &verdict() const { return result; }

private:
  /// One layer of one sample.
  struct Track {
    Totals expected;
    std::vector<double> actualSums;
    std::optional<Difference> first;
  };

  /// A sample that differs but keeps its class, so that --allow-ties may excuse it.
  struct Suspect {
    Difference first;
    bool hasCloseSums;
  };

  void judge(Track &track, size_t layer, int64_t sample, const Chunk &chunk);
  void finishSample(std::span<const Track> tracks, std::span<const float> readout);
  bool areSumsClose(std::span<const Track> tracks) const;

  std::vector<Expectation> &layers;
  std::vector<double> frame;
  /// The tracks of the current batch, as [sample][layer].
  std::vector<Track> batch;
  std::vector<Suspect> suspects;
  /// The earliest differences of the other samples that differ.
  std::vector<Difference> ofOtherClasses;
  Verdict result;
};

} // namespace snncc::runner
