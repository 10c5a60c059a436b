// The report's sections on single samples.
#include "runtime/judge/Rules.h"
#include "runtime/runner/report/Report.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace snncc::runner {
namespace {

// A raster takes at most 270 kB.
constexpr int64_t kMostSamples = 3;
constexpr int64_t kMostRasters = 5;
constexpr size_t kMostTraces = 3;

class CloseUp {
public:
  /// `difference` is the sample's first, or null.
  CloseUp(const Findings &findings, int64_t sample, const Difference *difference)
      : findings(findings), sample(sample), difference(difference),
        steps(stepsAround(difference ? difference->step : 0, findings.replay.input.steps(),
                          kMostDrawnSteps)) {}

  Html draw() const {
    const Html legend =
        difference ? drawLegend({{"agree", "both"},
                                 {"ours", "ours, or ours higher"},
                                 {"expected", "expected, or expected higher"},
                                 {"ring", "first difference"}})
                   : drawLegend({{"agree", "both"}, {"ours", "ours"}, {"expected", "expected"}});
    const bool isCut = steps.count < findings.replay.input.steps();
    return Tag("section")(
        legend,
        Tag("h2")("Sample ", findings.numberOf(sample),
                  Tag("small")(describeClass(), isCut ? fmt::format("; {} of {} steps", steps.count,
                                                                    findings.replay.input.steps())
                                                      : "")),
        drawRasters(), drawTraces());
  }

private:
  std::string describeClass() const {
    const Outcome &outcome = findings.verdict.samples[sample];
    return fmt::format(
        "{}{}{}{}", outcome.match == Outcome::Match::Differs ? "differs" : "passes",
        hasClasses() ? fmt::format("; class {}", outcome.actualClass.value_or(judge::kNoClass))
                     : "",
        findings.verdict.classLayer
            ? fmt::format(", expected {}", outcome.expectedClass.value_or(judge::kNoClass))
            : "",
        findings.labels.empty() ? "" : fmt::format(", label {}", findings.labels[sample]));
  }

  Excerpt take(Expectation &expected) const {
    return findings.expected.hasSteps ? findings.replay.take(expected, true, sample, steps)
                                      : findings.replay.take(expected.layer, sample, steps);
  }

  static Html title(const Layer &layer, const Html &remark) {
    return Tag("h3")(Tag("code")(shortened(layer.name())), Tag("small")(remark));
  }

  /// Draws a raster for each layer or, if there are many, for those around the first that differs.
  Html drawRasters() const {
    std::vector<Expectation> &layers = findings.expected.layers;
    const int64_t focus = difference ? difference->layer : 0;
    const Range shown = stepsAround(focus, std::ssize(layers), kMostRasters);
    Html rasters;
    for (int64_t layer = shown.first; layer < shown.end(); ++layer) {
      const Excerpt excerpt = take(layers[layer]);
      const int64_t differing = excerpt.countDiffering();
      const bool hasSteps = findings.expected.hasSteps;
      rasters += title(layers[layer].layer,
                       !hasSteps       ? "ours alone, as the file has no steps"
                       : differing > 0 ? fmt::format("differs in {}", counted(differing, "value"))
                                       : "agrees") +
                 drawRaster(excerpt, hasSteps && layer == focus ? difference : nullptr);
    }
    return rasters;
  }

  /// Returns the expected output that differs first, or else the last, or null if there is none.
  Expectation *expectedOutput() const {
    std::vector<Expectation> &layers = findings.expected.layers;
    if (difference && layers[difference->layer].layer.isOutput())
      return &layers[difference->layer];
    Expectation *last = nullptr;
    for (Expectation &expected : layers)
      last = expected.layer.isOutput() ? &expected : last;
    return last;
  }

  /// Picks the channels that differ most, and otherwise the strongest.
  static std::vector<int64_t> channelsToTrace(const Excerpt &excerpt) {
    std::vector<std::pair<double, double>> weights(excerpt.channels);
    for (int64_t position = 0; position < std::ssize(excerpt.actual); ++position) {
      auto &[error, sum] = weights[position % excerpt.channels];
      error += excerpt.differsAt(position) ? excerpt.errorAt(position) : 0;
      sum += std::isfinite(excerpt.actual[position]) ? excerpt.actual[position] : 0;
    }
    std::vector<int64_t> channels(excerpt.channels);
    std::iota(channels.begin(), channels.end(), 0);
    std::ranges::stable_sort(channels, std::greater(),
                             [&](int64_t channel) { return weights[channel]; });
    channels.resize(std::min(channels.size(), kMostTraces));
    return channels;
  }

  Html drawTraces() const {
    Expectation *expected = expectedOutput();
    const Layer layer = expected ? expected->layer : outputLayers().front();
    const Excerpt excerpt = expected ? take(*expected) : findings.replay.take(layer, sample, steps);
    Html traces;
    for (const int64_t channel : channelsToTrace(excerpt))
      traces +=
          Tag("div")(title(layer, fmt::format("index {}{}", channel,
                                              layer.isReal() ? "" : ", running count of spikes")),
                     drawTrace(excerpt, channel, /*isCumulative=*/!layer.isReal()));
    Html readout;
    if (!findings.expected.hasSteps)
      readout = title(layer, "readout") +
                drawReadout(findings.replay.take(*expected, false, sample, {0, 1}),
                            difference ? difference->index : 0);
    return Tag("div", "traces")(traces) + readout;
  }

  const Findings &findings;
  int64_t sample;
  const Difference *difference;
  Range steps;
};

} // namespace

Html drawCloseUps(const Findings &findings) {
  const std::vector<Difference> &differences = findings.verdict.differences;
  if (differences.empty())
    return CloseUp(findings, 0, nullptr).draw();
  Html sections;
  for (int64_t index = 0; index < std::min(kMostSamples, std::ssize(differences)); ++index)
    sections += CloseUp(findings, differences[index].sample, &differences[index]).draw();
  return sections;
}

} // namespace snncc::runner
