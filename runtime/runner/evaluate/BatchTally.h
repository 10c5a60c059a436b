// Applies a decision to the chunks of a data set.
#pragma once

#include "runtime/runner/evaluate/Decision.h"
#include "runtime/runner/evaluate/Evaluate.h"

namespace snncc::runner {

/// What its functions return is valid until the next call.
class BatchTally {
public:
  explicit BatchTally(Decision &decision) : decision(decision) {}

  /// Returns the chunk's output after the vote, in the same order.
  std::span<const float> voteOn(const Chunk &chunk);

  /// A chunk that starts at step 0 begins the next batch.
  void add(const Chunk &chunk);
  /// Returns the batch's readouts, as [samples][the decision's width].
  std::span<const float> finish(int64_t steps) { return result = decision.finish(running, steps); }

private:
  Decision &decision;
  /// All the model's outputs, as one.
  Layer output{.port = outputPort(), .channels = outputElements()};
  std::vector<double> running;
  std::vector<float> result;
};

} // namespace snncc::runner
