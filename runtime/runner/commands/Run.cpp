// `run`: classifies an input file, and writes the output or scores the classes.
#include "runtime/formats/npy/Writers.h"
#include "runtime/judge/Rules.h"
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Json.h"
#include "runtime/runner/evaluate/BatchTally.h"
#include "runtime/runner/evaluate/Files.h"
#include "runtime/runner/evaluate/Instruments.h"

#include <algorithm>

namespace snncc::runner {
namespace {

void checkThereIsAResult(const RunOptions &options) {
  if (hasSeveralOutputs() && !options.output && !options.instruments.record &&
      !options.instruments.stats)
    throw Error(*options.input.path, "the model has several outputs, so it has no classes to print",
                "write the outputs with -o OUT.npz");
}

void checkOutputFormat(const std::string &path) {
  if (outputPort().parts.empty() && (hasExtension(path, ".npz") || hasExtension(path, ".csv")))
    throw Error(path, "the output is written in .npy format", "give -o a name ending in .npy");
}

/// What `run` prints for each sample: its class, or its readout if that is a single value.
struct Answers {
  void add(std::span<const float> readout) {
    classes.push_back(decision.classOf(readout));
    if (readout.size() == 1)
      values.push_back(readout.front());
  }

  std::string text() const {
    std::string lines;
    for (const float value : values)
      lines += describeNumber(value) + "\n";
    if (decision.hasClasses())
      for (const std::optional<int64_t> sampleClass : classes)
        lines += sampleClass && decision.hasNames()
                     ? *decision.nameOf(sampleClass) + "\n"
                     : fmt::format("{}\n", sampleClass.value_or(judge::kNoClass));
    return lines;
  }

  const Decision &decision;
  std::vector<std::optional<int64_t>> classes;
  std::vector<float> values;
};

void report(const RunOptions &options, const LoadedModel &model, const InputFile &input,
            const Answers &answers, const std::vector<int64_t> &labels,
            const Instruments &instruments) {
  const auto &[decision, classes, values] = answers;
  int64_t correct = 0;
  for (size_t sample = 0; sample < labels.size(); ++sample)
    correct += classes[sample] == labels[sample];
  const double accuracy = static_cast<double>(correct) / static_cast<double>(classes.size());

  if (options.json) {
    const int64_t undecided = std::ranges::count(classes, std::optional<int64_t>());
    Json json{{"device", model.device()},
              {"samples", classes.size()},
              {"classes", decision.hasClasses() ? Json(classes) : Json()},
              {"undecided", decision.hasClasses() ? Json(undecided) : Json()}};
    if (decision.hasNames())
      for (const std::optional<int64_t> sampleClass : classes)
        json["names"].push_back(decision.nameOf(sampleClass));
    if (!values.empty())
      json["readouts"] = values;
    if (input.listing()) {
      const auto first = input.listing()->files.begin() + input.firstSample();
      json["files"] = std::vector(first, first + input.samples());
    }
    if (!labels.empty())
      json.update({{"correct", correct}, {"accuracy", accuracy}});
    instruments.addStatistics(json);
    return printText(lineOf(json));
  }
  std::string lines;
  if (!labels.empty())
    lines = fmt::format("accuracy: {} ({} of {})\n", asPercent(accuracy), correct, classes.size());
  else if (!options.output)
    lines = answers.text();
  lines += instruments.statisticsText();
  if (!lines.empty())
    printText(lines);
}

} // namespace

ExitCode run(const RunOptions &options) {
  checkThereIsAResult(options);
  Decision decision(options.decision, options.batches.readout);
  LoadedModel model(options.model, options.instruments.stats);
  InputFile input(*options.input.path, inputPort(), model.withOwnBinning(options.input.format));
  model.chooseDeviceFor(input.samples(), input.steps(), options.batches.threads);
  const std::vector<int64_t> labels = readLabels(input, options.labels, decision.width());
  checkWrittenPaths(model,
                    {{input.path(), "the input"},
                     {options.labels, "the labels"},
                     {options.decision.classNames, "the names of the classes"},
                     {options.output, "the output", "-o"},
                     {options.instruments.record, "the recording", "--record"}},
                    options.json ? "--json" : nullptr);

  const Shape leading = batchAndTime(input);
  const bool writesSteps =
      options.batches.readout.value_or(Readout::Steps) == Readout::Steps && !outputPort().isReduced;
  std::optional<formats::ResultFile> writer;
  if (options.output) {
    checkOutputFormat(*options.output);
    writer.emplace(*options.output, decision.port(), input.samples(),
                   writesSteps ? std::optional(leading) : std::nullopt);
  }

  const int64_t width = decision.width();
  Answers answers{.decision = decision};
  BatchTally tally(decision);
  Observer observer{.layout = input.format().layout};
  if (writer && writesSteps)
    observer.onChunk.emplace_back([&](const Chunk &chunk) {
      const std::span<const float> output = tally.voteOn(chunk);
      chunk.forEachRun(leading, [&](int64_t first, Range frames) {
        writer->writeSteps(first, output.subspan(frames.first * width, frames.count * width));
      });
    });
  if (decision.needsTally())
    observer.onChunk.emplace_back([&](const Chunk &chunk) { tally.add(chunk); });
  observer.onReadouts = [&](Range samples, std::span<const float> ofSession) {
    const std::span<const float> readouts =
        decision.needsTally() ? tally.finish(input.steps()) : ofSession;
    for (int64_t sample = 0; sample < samples.count; ++sample)
      answers.add(readouts.subspan(sample * width, width));
    if (writer)
      writer->writeReadouts(samples.first, readouts);
  };
  Instruments instruments(model, input, options.instruments);
  instruments.attachTo(observer);
  evaluate(model, input, options.batches, observer);
  printNotes(input);

  // Printing can fail too, and an older output must then stay.
  report(options, model, input, answers, labels, instruments);
  instruments.commitWith(writer ? &writer->finish() : nullptr);
  return ExitCode::Done;
}

} // namespace snncc::runner
