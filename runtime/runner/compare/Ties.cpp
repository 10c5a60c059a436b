// Tests for a tie: a voltage so near its threshold that rounding, or > against >=, decides a spike.
//
// Making every synapse a hair stronger or weaker flips just such spikes, in any layer and any kind
// of neuron, whether it is probed or not.
#include "runtime/runner/Console.h"
#include "runtime/runner/compare/Cause.h"

#include <array>

namespace snncc::runner {
namespace {

/// From a few float32 roundings to those of a long sum. A larger one flips spikes that are no ties.
constexpr std::array kGains{4e-7, -4e-7, 2e-6, -2e-6, 1e-5, -1e-5};

/// Whether the other run agrees up to and with the step at which this one went wrong.
bool isMendedBy(const Replay &other, const Difference &difference, const Mismatch &mismatch) {
  // A spike changes a real value by a jump, where the gain itself only shades it.
  constexpr double kLargestRemainder = 0.25;
  const Excerpt excerpt =
      mismatch.examine(other, difference.layer, difference.sample, difference.step);
  return excerpt.largestError(difference.step + 1) <= excerpt.allowedError &&
         excerpt.errorAt(excerpt.startOf(difference.step) + difference.index) <=
             kLargestRemainder * errorBetween(difference.actual, difference.expected);
}

} // namespace

std::optional<Cause> findTie(const Mismatch &mismatch) {
  Options options = mismatch.replay.options;
  options.device = "cpu";
  options.stats = false;

  std::vector<Difference> unexplained = mismatch.verdict.differences;
  double largestGain = 0;
  Vote vote;
  for (const double gain : kGains) {
    if (unexplained.empty())
      break;
    try {
      Model nudged(options, gain);
      const Replay other{nudged, mismatch.replay.input, options};
      std::erase_if(unexplained, [&](const Difference &difference) {
        if (!isMendedBy(other, difference, mismatch))
          return false;
        vote.add(true);
        largestGain = std::abs(gain);
        return true;
      });
    } catch (const std::runtime_error &) {
      // Weights from a pipe cannot be read again, and a count may now overflow.
      return std::nullopt;
    }
  }
  for (size_t left = 0; left < unexplained.size(); ++left)
    vote.add(false);
  if (!vote.isWon())
    return std::nullopt;
  return Cause{
      .kind = "tie",
      .message = io::concat("a tie at the threshold: the difference goes away when all weights "
                            "change by a share of just ",
                            largestGain),
      .advice = "if many samples differ, check whether the neurons fire at > or >= (fire=gt or "
                "fire=ge); if few do, it is rounding: see --allow-ties"};
}

} // namespace snncc::runner
