// `compare`: checks the output, a readout or probed layers against a file.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Files.h"
#include "runtime/runner/Instruments.h"
#include "runtime/runner/compare/Findings.h"
#include "runtime/runner/report/Report.h"

namespace snncc::runner {
namespace {

Observer observerFor(Comparison &comparison, const Expected &expected, const Options &options) {
  Observer observer{.wantsProbes = expected.hasProbes(), .layout = options.format.layout};
  if (expected.hasSteps)
    observer.onWindow.emplace_back(std::bind_front(&Comparison::addWindow, &comparison));
  observer.onReadouts = [&](io::Range samples, std::span<const float> readouts) {
    if (!expected.hasSteps)
      comparison.addWindow({.samples = samples, .steps = {0, 1}, .output = readouts});
    comparison.finishBatch(readouts);
  };
  return observer;
}

} // namespace

ExitCode compare(const Options &given) {
  Model model(given);
  const Options options = model.complete(given);
  io::InputFile input(*options.input, inputPort(), options.format);
  Expected expected = readExpected(input, options);
  std::vector<int64_t> labels = readLabels(input, options);
  checkWrittenPaths(options, model);
  std::optional<io::OutputFile> report;
  if (options.report)
    report.emplace(*options.report);

  Comparison comparison(expected);
  Observer observer = observerFor(comparison, expected, options);
  Instruments instruments(model, input, options);
  instruments.attachTo(observer);
  evaluate(model, input, options, observer);
  printNotes(input);

  Experiments experiments(input, expected, options);
  if (options.allowTies)
    comparison.allowTies(experiments);
  const Replay replay{.model = model, .input = input, .options = options};
  const Findings findings({replay, expected, comparison.verdict(), experiments}, std::move(labels));
  if (findings.passed() && !expected.hasNumbers)
    throw io::provesNothing(*options.expected, "zero, infinite or NaN");
  if (report)
    report->write(drawReport(findings, instruments.activity()));
  if (options.json) {
    std::vector<Json::Member> members = findings.json();
    instruments.addStatistics(members);
    print(Json::object(members).text(), "\n");
  } else {
    print(findings.text(), instruments.statisticsText());
  }
  instruments.commitWith(report ? &*report : nullptr);
  return findings.passed() ? ExitCode::Done : ExitCode::Differs;
}

} // namespace snncc::runner
