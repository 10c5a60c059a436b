#include "runtime/runner/evaluate/BatchTally.h"

namespace snncc::runner {

std::span<const float> BatchTally::voteOn(const Chunk &chunk) {
  if (decision.voters() == 1)
    return chunk.output;
  result.clear();
  for (int64_t frame = 0; frame < chunk.frames(); ++frame)
    for (const double mean : decision.vote(chunk.frame(output, frame)))
      result.push_back(roundOutput(mean));
  return result;
}

void BatchTally::add(const Chunk &chunk) {
  const int64_t width = decision.width();
  running.resize(chunk.samples.count * width);
  for (int64_t row = 0; row < chunk.samples.count; ++row)
    for (int64_t step = chunk.steps.first; step < chunk.steps.end(); ++step)
      decision.tally(std::span(running).subspan(row * width, width),
                     chunk.frame(output, chunk.samples.first + row, step), step);
}

} // namespace snncc::runner
