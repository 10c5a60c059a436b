// Tests whether time and batch are swapped in the expected file, in the input, or in both.
#include "runtime/runner/compare/Cause.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::runner {
namespace {

/// Which files are read in the other layout than the comparison read them in.
struct Flip {
  bool input;
  bool expected;
};

/// Returns nothing if the file cannot be read twice, as a pipe, or not in the other layout.
std::optional<InputFile> reopenFlipped(const InputFile &input) {
  if (input.format().samples || !isRegularFile(input.path()))
    return std::nullopt;
  InputFormat format = input.format();
  format.layout = opposite(format.layout);
  format.isLayoutGiven = true;
  return InputFile(input.path(), inputPort(), format);
}

/// The place of the first difference must agree, and so must a few samples from all over the file.
bool agreesWhenFlipped(const Mismatch &mismatch, Flip flip) {
  constexpr int64_t kOthers = 4;
  const Difference &first = mismatch.verdict.differences.front();
  const Replay &given = mismatch.replay;

  Expectation expectation = mismatch.expected.layers[first.layer];
  const int64_t frameRank = std::ssize(expectation.layer.port.shape);
  int64_t sample = first.sample;
  int64_t step = first.step;
  if (flip.expected) {
    if (!mismatch.expected.hasSteps || expectation.values.array().rank() != frameRank + 2)
      return false;
    expectation.values = formats::Sequences(expectation.values.array(), frameRank,
                                            opposite(mismatch.expected.layout));
    std::swap(sample, step);
  }
  std::optional<InputFile> flipped = flip.input ? reopenFlipped(given.input) : std::nullopt;
  if (flip.input && !flipped)
    return false;
  InputFile &input = flipped ? *flipped : given.input;
  const int64_t steps = expectation.values.steps();
  if (expectation.values.samples() != input.totalSamples() ||
      (mismatch.expected.hasSteps && steps != input.steps()))
    return false;

  const Replay replay{.model = given.model, .input = input, .options = given.options};
  bool isTelling = false;
  for (int64_t trial = 0; trial <= kOthers; ++trial) {
    const int64_t last = input.samples() - 1;
    const Excerpt excerpt =
        replay.take(expectation, mismatch.expected.hasSteps,
                    trial == 0 ? std::min(sample, last) : last * trial / kOthers,
                    Mismatch::stepsToExamine(expectation.layer, step, steps));
    if (!excerpt.agrees())
      return false;
    isTelling |= std::ranges::any_of(
        excerpt.expected, [&](double value) { return std::abs(value) > excerpt.bound.at(value); });
  }
  return isTelling;
}

const char *describe(Layout layout) {
  return layout == Layout::BatchFirst ? "batch first" : "time first";
}

/// `isInInput` and `isInExpected` tell which files are not in the layout that was asked for.
Cause describeSwap(bool isInInput, bool isInExpected, Layout asked) {
  const bool isInBoth = isInInput && isInExpected;
  return {.kind = "swap",
          .message =
              fmt::format("time and batch are swapped: {}{}{}",
                          isInBoth    ? "both files have "
                          : isInInput ? "the input has "
                                      : "the expected file has ",
                          describe(opposite(asked)),
                          isInBoth ? "" : fmt::format(", and the other file {}", describe(asked))),
          .advice = isInBoth ? fmt::format("give --layout {}",
                                           asked == Layout::BatchFirst ? "tbf" : "btf")
                             : "exchange its first two axes, as numpy.swapaxes(array, 0, 1) does"};
}

} // namespace

std::optional<Cause> findSwap(const Mismatch &mismatch) {
  const Layout asked = mismatch.replay.input.format().layout;
  const bool isShapeSwapped = mismatch.expected.layout != asked;
  if (!mismatch.verdict.differences.empty())
    for (const Flip flip : {Flip{false, true}, {true, true}, {true, false}}) {
      try {
        if (agreesWhenFlipped(mismatch, flip))
          return describeSwap(flip.input, flip.expected != isShapeSwapped, asked);
      } catch (const Error &error) {
        // Read in this way, the input need not suit the model.
        if (error.blamesDevice())
          throw;
      }
    }
  if (isShapeSwapped)
    return describeSwap(/*isInInput=*/false, /*isInExpected=*/true, asked);
  return std::nullopt;
}

} // namespace snncc::runner
