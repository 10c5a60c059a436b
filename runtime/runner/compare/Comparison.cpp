#include "runtime/runner/compare/Comparison.h"

#include "runtime/io/Classes.h"
#include "runtime/runner/Api.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace snncc::runner {
namespace {

void keepEarlier(std::optional<Difference> &kept, const std::optional<Difference> &other) {
  if (other && (!kept || other->precedes(*kept)))
    kept = other;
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

Comparison::Comparison(Expected &expected, bool allowsTies)
    : layers(expected.layers), allowsTies(allowsTies) {
  result.layers.resize(layers.size());
  for (size_t layer = 0; layer < layers.size(); ++layer)
    if (hasClasses() && layers[layer].layer.isOutput())
      result.classLayer = layer;
}

void Comparison::addWindow(const Window &window) {
  // Read ahead through a whole sample, because its last step can widen the tolerance of its first.
  if (window.steps.first == 0)
    for (int64_t sample = window.samples.first; sample < window.samples.end(); ++sample)
      for (Expectation &expected : layers)
        batch.push_back({.expected = expected.survey(sample),
                         .actualSums = std::vector<double>(expected.layer.channels)});

  auto track = batch.begin();
  for (int64_t sample = window.samples.first; sample < window.samples.end(); ++sample)
    for (size_t layer = 0; layer < layers.size(); ++layer)
      judge(*track++, layer, sample, window);
}

void Comparison::judge(Track &track, size_t layer, int64_t sample, const Window &window) {
  Agreement &agreement = result.layers[layer];
  for (int64_t step = window.steps.first; step < window.steps.end(); ++step) {
    const std::span<const float> actual = window.frame(layers[layer].layer, sample, step);
    layers[layer].read(sample, {step, 1}, frame);
    agreement.values += std::ssize(frame);
    for (int64_t index = 0; index < std::ssize(frame); ++index) {
      track.actualSums[index] += actual[index];
      if (actual[index] == frame[index])
        continue;
      const double error = io::errorBetween(actual[index], frame[index]);
      agreement.maxAbsError = std::max(agreement.maxAbsError, error);
      if (error <= track.expected.allowedError)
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

  Outcome outcome{Outcome::Match::Agrees, io::classOf(readout), std::nullopt};
  if (result.classLayer) {
    const std::vector<double> &sums = tracks[*result.classLayer].expected.sums;
    outcome.expectedClass = io::classOf(std::vector<float>(sums.begin(), sums.end()));
  }
  if (first)
    outcome.match = isExcused(tracks, outcome) ? Outcome::Match::Excused : Outcome::Match::Differs;
  result.samples.push_back(outcome);

  if (outcome.match == Outcome::Match::Differs) {
    std::vector<Difference> &kept = result.differences;
    kept.insert(std::ranges::upper_bound(kept, *first, &Difference::precedes), *first);
    kept.resize(std::min(kept.size(), Verdict::kMostDifferences));
  }
}

/// Where no output is expected, the layer that is nearest to them is judged as one.
bool Comparison::isExcused(std::span<const Track> tracks, const Outcome &outcome) const {
  if (!allowsTies || (result.classLayer && outcome.actualClass != outcome.expectedClass))
    return false;
  const auto isOutput = [](const Expectation &expected) { return expected.layer.isOutput(); };
  const bool hasOutput = std::ranges::any_of(layers, isOutput);
  for (size_t layer = 0; layer < tracks.size(); ++layer) {
    const bool decides = hasOutput ? isOutput(layers[layer]) : layer + 1 == tracks.size();
    if (!(decides ? tracks[layer].hasCloseSums() : tracks[layer].hasLikeSums()))
      return false;
  }
  return true;
}

/// A flipped spike changes a hidden neuron's count by far more than 2%, but not its layer's.
bool Comparison::Track::hasLikeSums() const {
  constexpr double kShareOfTotal = 0.1;
  double total = 0;
  double error = 0;
  for (size_t index = 0; index < actualSums.size(); ++index) {
    if (std::isfinite(expected.sums[index]))
      total += std::abs(expected.sums[index]);
    error += io::errorBetween(actualSums[index], expected.sums[index]);
  }
  return !first || error <= std::max(kShareOfTotal * total, 1.0);
}

bool Comparison::Track::hasCloseSums() const {
  return !first || io::areSumsClose(actualSums, expected.sums);
}

} // namespace snncc::runner
