#include "runtime/runner/compare/Comparison.h"

#include "runtime/judge/Rules.h"
#include "runtime/runner/evaluate/Description.h"
#include "runtime/support/Progress.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace snncc::runner {
namespace {

void keepEarlier(std::optional<Difference> &kept, const std::optional<Difference> &other) {
  if (other && (!kept || other->precedes(*kept)))
    kept = other;
}

void keepEarliest(std::vector<Difference> &kept, const Difference &other) {
  kept.insert(std::ranges::upper_bound(kept, other, &Difference::precedes), other);
  kept.resize(std::min(kept.size(), Verdict::kMostDifferences));
}

} // namespace

bool Difference::precedes(const Difference &other) const {
  return std::tie(step, layer, sample) < std::tie(other.step, other.layer, other.sample);
}

int64_t Verdict::count(Outcome::Match match) const {
  return std::ranges::count(samples, match, &Outcome::match);
}

std::optional<int64_t> Verdict::classesMatching() const {
  if (!classLayer)
    return std::nullopt;
  return std::ranges::count_if(
      samples, [](const Outcome &sample) { return sample.actualClass == sample.expectedClass; });
}

double Verdict::maxAbsError() const {
  return std::ranges::max(layers, {}, &Agreement::maxAbsError).maxAbsError;
}

Comparison::Comparison(Expected &expected) : layers(expected.layers) {
  result.layers.resize(layers.size());
  for (size_t layer = 0; layer < layers.size(); ++layer)
    if (hasClasses() && layers[layer].layer.isOutput())
      result.classLayer = layer;
}

void Comparison::addChunk(const Chunk &chunk) {
  // Read ahead through a whole sample, because its last step can widen the tolerance of its first.
  if (chunk.steps.first == 0)
    for (int64_t sample = chunk.samples.first; sample < chunk.samples.end(); ++sample)
      for (Expectation &expected : layers)
        batch.push_back({.expected = expected.totalsOf(sample),
                         .actualSums = std::vector<double>(expected.layer.channels)});

  auto track = batch.begin();
  for (int64_t sample = chunk.samples.first; sample < chunk.samples.end(); ++sample)
    for (size_t layer = 0; layer < layers.size(); ++layer)
      judge(*track++, layer, sample, chunk);
}

void Comparison::judge(Track &track, size_t layer, int64_t sample, const Chunk &chunk) {
  Agreement &agreement = result.layers[layer];
  for (int64_t step = chunk.steps.first; step < chunk.steps.end(); ++step) {
    const std::span<const float> actual = chunk.frame(layers[layer].layer, sample, step);
    layers[layer].read(sample, {step, 1}, frame);
    agreement.values += std::ssize(frame);
    for (int64_t index = 0; index < std::ssize(frame); ++index) {
      track.actualSums[index] += actual[index];
      if (actual[index] == frame[index])
        continue;
      const double error = judge::errorBetween(actual[index], frame[index]);
      agreement.maxAbsError = std::max(agreement.maxAbsError, error);
      if (error <= track.expected.bound.at(frame[index]))
        continue;
      ++agreement.valuesDiffering;
      if (!track.first)
        track.first = {step, layer, sample, index, actual[index], frame[index]};
    }
  }
}

void Comparison::finishBatch(std::span<const float> readouts) {
  const size_t samples = batch.size() / layers.size();
  const size_t width = readouts.size() / samples;
  for (size_t sample = 0; sample < samples; ++sample)
    finishSample(std::span(batch).subspan(sample * layers.size(), layers.size()),
                 readouts.subspan(sample * width, width));
  batch.clear();
}

void Comparison::finishSample(std::span<const Track> tracks, std::span<const float> readout) {
  std::optional<Difference> first;
  for (size_t layer = 0; layer < tracks.size(); ++layer) {
    const Track &track = tracks[layer];
    Agreement &agreement = result.layers[layer];
    agreement.samplesMatching += !track.first;
    agreement.expectedTotal +=
        std::accumulate(track.expected.sums.begin(), track.expected.sums.end(), 0.0);
    keepEarlier(agreement.first, track.first);
    keepEarlier(first, track.first);
  }

  Outcome outcome{Outcome::Match::Agrees, judge::classOf(readout), std::nullopt};
  bool keepsClass = true;
  if (result.classLayer) {
    const auto &[bound, sums] = tracks[*result.classLayer].expected;
    outcome.expectedClass = judge::classOf(std::vector<float>(sums.begin(), sums.end()));
    keepsClass = layers[*result.classLayer].tolerance.allowsClass(outcome.actualClass, sums, bound);
  }
  if (first || !keepsClass)
    outcome.match = Outcome::Match::Differs;
  result.samples.push_back(outcome);

  if (!first)
    return;
  keepEarliest(result.differences, *first);
  if (keepsClass)
    suspects.push_back({*first, areSumsClose(tracks)});
  else
    keepEarliest(ofOtherClasses, *first);
}

void Comparison::allowTies(Experiments &experiments) {
  // By then the model is plainly wrong, and more experiments would only take time.
  constexpr int64_t kMostFailures = 64;
  int64_t failures = 0;
  int64_t done = 0;
  Progress progress("testing for ties", std::ssize(suspects));
  result.allowsTies = true;
  result.differences = ofOtherClasses;
  for (const auto &[first, isClose] : suspects) {
    progress.update(done++);
    const auto explanation =
        isClose || failures < kMostFailures ? experiments.explain(first.sample) : std::nullopt;
    if (explanation && (isClose || explanation->isConclusive)) {
      result.samples[first.sample].match = Outcome::Match::Excused;
    } else {
      ++failures;
      keepEarliest(result.differences, first);
    }
  }
}

/// If no output is expected, the last expected layer is judged in its place.
bool Comparison::areSumsClose(std::span<const Track> tracks) const {
  const auto isOutput = [](const Expectation &expected) { return expected.layer.isOutput(); };
  const bool hasOutput = std::ranges::any_of(layers, isOutput);
  for (size_t layer = 0; layer < tracks.size(); ++layer) {
    const Track &track = tracks[layer];
    const bool decides = hasOutput ? isOutput(layers[layer]) : layer + 1 == tracks.size();
    if (decides && track.first && !judge::areSumsClose(track.actualSums, track.expected.sums))
      return false;
  }
  return true;
}

} // namespace snncc::runner
