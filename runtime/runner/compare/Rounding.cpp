// Two causes that are no faults of the model: ties at the threshold, and rounding that has grown.
#include "runtime/io/Text.h"
#include "runtime/runner/compare/Cause.h"

namespace snncc::runner {

std::optional<Cause> findRounding(const Mismatch &mismatch) {
  using io::concat;
  const auto tried = std::ssize(mismatch.verdict.differences);
  int64_t unexplained = 0;
  bool hasGrown = false;
  std::string tie;
  for (const Difference &difference : mismatch.verdict.differences) {
    const auto &explanation = mismatch.experiments.explain(difference.sample);
    unexplained += !explanation;
    if (!isMost(tried - unexplained, unexplained))
      return std::nullopt;
    if (!explanation)
      continue;
    hasGrown |= explanation->hasGrown;
    if (tie.empty() && !explanation->tie.empty())
      tie = concat("in sample ", mismatch.replay.input.firstSample() + difference.sample, ", ",
                   explanation->tie);
  }

  const std::string shown =
      concat(tried - unexplained, " of ", io::counted(tried, "sample"), " tried");
  const char *excuse =
      mismatch.replay.options.allowTies
          ? ", but it has changed a class, or spread further than --allow-ties accepts"
          : ": see --allow-ties";
  if (hasGrown)
    return Cause{.kind = "rounding",
                 .message = concat("rounding that has grown in the network: errors of one float32 "
                                   "rounding a step grow as far, in ",
                                   shown),
                 .advice = concat("the model is right as far as float32 can show", excuse)};
  return Cause{.kind = "tie",
               .message = concat("a tie at the threshold: ", shown,
                                 " agree once a voltage moves by "
                                 "a few roundings (",
                                 tie, ")"),
               .advice =
                   concat("if many samples differ, check whether the neurons fire at > or >= (",
                          isFromNir() ? "fire=gt or fire=ge" : "fire(gt) or fire(ge)",
                          "); if few do, it is rounding", excuse)};
}

} // namespace snncc::runner
