#include "runtime/runner/compare/Replay.h"

#include "runtime/runner/evaluate/Evaluate.h"

#include <algorithm>

namespace snncc::runner {

double Excerpt::largestError() const {
  double largest = 0;
  for (int64_t position = 0; position < std::ssize(actual); ++position)
    largest = std::max(largest, errorAt(position));
  return largest;
}

int64_t Excerpt::countDiffering() const {
  int64_t count = 0;
  for (int64_t position = 0; position < std::ssize(actual); ++position)
    count += differsAt(position);
  return count;
}

Range stepsAround(int64_t step, int64_t total, int64_t most) {
  const int64_t count = std::min(total, most);
  return {std::clamp<int64_t>(step - count / 3, 0, total - count), count};
}

Excerpt Replay::take(const Layer &layer, int64_t sample, Range steps) const {
  Excerpt excerpt{.steps = steps, .channels = layer.channels};
  Observer observer{.wantsProbes = layer.probe != nullptr};
  observer.onChunk.emplace_back([&](const Chunk &chunk) {
    for (int64_t step = std::max(steps.first, chunk.steps.first); step < chunk.steps.end();
         ++step) {
      const std::span<const float> frame = chunk.frame(layer, sample, step);
      excerpt.actual.insert(excerpt.actual.end(), frame.begin(), frame.end());
    }
  });
  evaluateSample(model, input, sample, steps.end(), options, observer);
  return excerpt;
}

Excerpt Replay::take(Expectation &expected, bool hasSteps, int64_t sample, Range steps) const {
  const Layer &layer = expected.layer;
  Excerpt excerpt{.steps = steps, .channels = layer.channels};
  if (hasSteps) {
    excerpt = take(layer, sample, steps);
  } else {
    const auto keep = [&](Range /*samples*/, std::span<const float> readout) {
      readout = readout.subspan(layer.offset, layer.channels);
      excerpt.actual.assign(readout.begin(), readout.end());
    };
    evaluateSample(model, input, sample, input.steps(), options, {.onReadouts = keep});
  }
  expected.read(sample, steps, excerpt.expected);
  excerpt.bound = expected.totalsOf(sample).bound;
  return excerpt;
}

} // namespace snncc::runner
