#include "runtime/runner/Rhythm.h"

#include "runtime/runner/Console.h"

namespace snncc::runner {

Rhythm::Rhythm(const Options &options) : hop(options.hop.value_or(0)) {
  constexpr int64_t kMostLanes = 4096;
  const int64_t steps = options.format.repeat.value_or(options.format.binnedSteps());
  sampleSteps = options.continuous ? 0 : steps;
  window = options.window.value_or(std::max<int64_t>(steps, 1));
  if (!options.hop)
    return;
  const auto refusal = [](std::string_view cause, std::string_view note) {
    return io::Error(programName(), cause, note);
  };
  if (options.continuous)
    throw refusal("--hop starts samples afresh, but --continuous never does", "give only one");
  if (steps == 0)
    throw refusal("--hop needs the length of a sample, but the model's binning has no steps",
                  "give it, as with --binning step=0.001,steps=300");
  if (options.window.value_or(hop) != hop)
    throw refusal("--hop writes a line as each sample ends, so --window cannot differ from it",
                  "leave out --window");
  if (hop > io::Binning::kLargestCount || steps > io::Binning::kLargestCount ||
      lanes() > kMostLanes)
    throw refusal(io::concat("with samples of ", steps, " steps, --hop takes ",
                             (steps - 1) / kMostLanes + 1, " to ", io::Binning::kLargestCount),
                  io::concat("at most ", kMostLanes, " samples can overlap"));
}

} // namespace snncc::runner
