// Tests whether time and batch are swapped in the expected file, in the input, or in both.
#include "runtime/io/Text.h"
#include "runtime/runner/compare/Cause.h"

#include <sys/stat.h>

#include <algorithm>

namespace snncc::runner {
namespace {

using io::concat;

/// Which files are read in the other layout than the comparison read them in.
struct Flip {
  bool input;
  bool expected;
};

/// Nothing where the file cannot be read twice, as a pipe, or not in the other layout.
std::optional<io::InputFile> reopenFlipped(const Options &options) {
  struct stat status{};
  if (options.format.samples || ::stat(options.input->c_str(), &status) != 0 ||
      !S_ISREG(status.st_mode))
    return std::nullopt;
  io::InputFormat format = options.format;
  format.layout = opposite(format.layout);
  format.isLayoutGiven = true;
  return io::InputFile(*options.input, inputPort(), format);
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
    expectation.values =
        io::Sequences(expectation.values.array(), frameRank, opposite(mismatch.expected.layout));
    std::swap(sample, step);
  }
  std::optional<io::InputFile> flipped = flip.input ? reopenFlipped(given.options) : std::nullopt;
  if (flip.input && !flipped)
    return false;
  io::InputFile &input = flipped ? *flipped : given.input;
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

const char *describe(io::Layout layout) {
  return layout == io::Layout::BatchFirst ? "batch first" : "time first";
}

/// `isInInput` and `isInExpected` tell which files are not in the layout that was asked for.
Cause describeSwap(bool isInInput, bool isInExpected, io::Layout asked) {
  const bool isInBoth = isInInput && isInExpected;
  return {.kind = "swap",
          .message = concat("time and batch are swapped: ",
                            isInBoth    ? "both files have "
                            : isInInput ? "the input has "
                                        : "the expected file has ",
                            describe(opposite(asked)),
                            isInBoth ? "" : concat(", and the other file ", describe(asked))),
          .advice = isInBoth
                        ? concat("give --layout ", asked == io::Layout::BatchFirst ? "tbf" : "btf")
                        : "exchange its first two axes, as numpy.swapaxes(array, 0, 1) does"};
}

} // namespace

std::optional<Cause> findSwap(const Mismatch &mismatch) {
  const io::Layout asked = mismatch.replay.options.format.layout;
  const bool isShapeSwapped = mismatch.expected.layout != asked;
  if (!mismatch.verdict.differences.empty())
    for (const Flip flip : {Flip{false, true}, {true, true}, {true, false}}) {
      try {
        if (agreesWhenFlipped(mismatch, flip))
          return describeSwap(flip.input, flip.expected != isShapeSwapped, asked);
      } catch (const io::Error &) {
        continue; // Read in this way, the input does not suit the model.
      }
    }
  if (isShapeSwapped)
    return describeSwap(/*isInInput=*/false, /*isInExpected=*/true, asked);
  return std::nullopt;
}

} // namespace snncc::runner
