// `run`: classifies an input file, and writes the output or scores the classes.
#include "runtime/io/Classes.h"
#include "runtime/io/ResultFile.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Files.h"
#include "runtime/runner/Instruments.h"

#include <algorithm>

namespace snncc::runner {
namespace {

using io::concat;

void checkThereIsAResult(const Options &options) {
  if (hasSeveralOutputs() && !options.output && !options.record && !options.stats)
    throw io::Error(*options.input, "the model has several outputs, so it has no classes to print",
                    "write the outputs with -o OUT.npz");
}

void checkOutputFormat(const std::string &path) {
  if (outputPort().parts.empty() &&
      (io::hasExtension(path, ".npz") || io::hasExtension(path, ".csv")))
    throw io::Error(path, "the output is written in .npy format", "give -o a name ending in .npy");
}

/// What `run` prints for each sample: its class, or its readout if that is a single value.
struct Answers {
  void add(std::span<const float> readout) {
    classes.push_back(io::classOf(readout));
    if (readout.size() == 1)
      values.push_back(readout.front());
  }

  std::string text() const {
    std::string lines;
    for (const float value : values)
      lines += concat(value, "\n");
    if (hasClasses())
      for (const std::optional<int64_t> sampleClass : classes)
        lines += concat(sampleClass.value_or(io::kNoClass), "\n");
    return lines;
  }

  std::vector<std::optional<int64_t>> classes;
  std::vector<float> values;
};

void report(const Options &options, const Model &model, const io::InputFile &input,
            const Answers &answers, const std::vector<int64_t> &labels,
            const Instruments &instruments) {
  const auto &[classes, values] = answers;
  int64_t correct = 0;
  for (size_t sample = 0; sample < labels.size(); ++sample)
    correct += classes[sample] == labels[sample];
  const double accuracy = static_cast<double>(correct) / static_cast<double>(classes.size());

  if (options.json) {
    const int64_t undecided = std::ranges::count(classes, std::optional<int64_t>());
    std::vector<Json::Member> members{{"device", model.device()},
                                      {"samples", classes.size()},
                                      {"classes", hasClasses() ? Json(classes) : Json()},
                                      {"undecided", hasClasses() ? Json(undecided) : Json()}};
    if (!values.empty())
      members.emplace_back("readouts", values);
    if (input.listing()) {
      const auto first = input.listing()->files.begin() + input.firstSample();
      members.emplace_back("files", std::vector(first, first + input.samples()));
    }
    if (!labels.empty())
      members.insert(members.end(), {{"correct", correct}, {"accuracy", accuracy}});
    instruments.addStatistics(members);
    return print(Json::object(members).text(), "\n");
  }
  std::string lines;
  if (!labels.empty())
    lines = concat("accuracy: ", asPercent(accuracy), " (", correct, " of ", classes.size(), ")\n");
  else if (!options.output)
    lines = answers.text();
  lines += instruments.statisticsText();
  if (!lines.empty())
    printText(lines);
}

} // namespace

ExitCode run(const Options &given) {
  checkThereIsAResult(given);
  Model model(given);
  const Options options = model.complete(given);
  io::InputFile input(*options.input, inputPort(), options.format);
  const std::vector<int64_t> labels = readLabels(input, options);
  checkWrittenPaths(options, model);

  const io::Shape leading = batchAndTime(input, options.format.layout);
  const bool writesSteps = options.readout.value_or(Readout::Steps) == Readout::Steps;
  std::optional<io::ResultFile> writer;
  if (options.output) {
    checkOutputFormat(*options.output);
    writer.emplace(*options.output, outputPort(),
                   writesSteps ? leading : io::Shape{input.samples()});
  }

  const int64_t width = outputElements();
  Answers answers;
  Observer observer{.layout = options.format.layout};
  if (writer && writesSteps)
    observer.onWindow.emplace_back([&](const Window &window) {
      window.forEachRun(leading, [&](int64_t first, io::Range frames) {
        writer->writeFrames(first,
                            window.output.subspan(frames.first * width, frames.count * width));
      });
    });
  observer.onReadouts = [&](io::Range samples, std::span<const float> readouts) {
    for (int64_t sample = 0; sample < samples.count; ++sample)
      answers.add(readouts.subspan(sample * width, width));
    if (writer && !writesSteps)
      writer->writeFrames(samples.first, readouts);
  };
  Instruments instruments(model, input, options);
  instruments.attachTo(observer);
  evaluate(model, input, options, observer);
  printNotes(input);

  // Printing can fail too, and an older output must then stay.
  report(options, model, input, answers, labels, instruments);
  instruments.commitWith(writer ? &writer->finish() : nullptr);
  return ExitCode::Done;
}

} // namespace snncc::runner
