// `run`: classifies an input file, and writes the output or scores the classes.
#include "runtime/io/Npz.h"
#include "runtime/io/ResultFile.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/Json.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

using io::concat;

void checkOutputPath(const std::string &path, const Options &options, const Model &model) {
  const auto protect = [&](const std::optional<std::string> &other, std::string_view role) {
    if (other && io::isSameFile(path, *other))
      throw io::Error(path, concat("the output would overwrite ", role), "give -o another name");
  };
  protect(options.input, "the input");
  protect(options.labels, "the labels");
  protect(snncc_model_weights_path(model.get()), "the weight file");
  protect("/proc/self/exe", "this program");
  if (outputPort().parts.empty() &&
      (io::hasExtension(path, ".npz") || io::hasExtension(path, ".csv")))
    throw io::Error(path, "the output is written in .npy format", "give -o a name ending in .npy");
}

void checkClassesAreNotNeeded(const Options &options) {
  if (options.labels)
    throw io::Error(*options.labels, "the model has several outputs, so it has no classes to score",
                    "leave out --labels, and write the outputs with -o OUT.npz");
  if (!options.output)
    throw io::Error(*options.input, "the model has several outputs, so it has no classes to print",
                    "write the outputs with -o OUT.npz");
}

std::vector<double> readLabels(const std::string &path, int64_t samples) {
  const io::Array array = io::readArray(path);
  const auto longAxes = std::ranges::count_if(array.shape(), [](int64_t size) { return size > 1; });
  if (array.size() != samples || longAxes > 1)
    throw array.origin().error(concat("the labels have shape ", array.shape(),
                                      ", but the input has ", io::counted(samples, "sample")),
                               "give one class number for each sample");
  std::vector<double> labels = array.toDoubles();
  const auto lastClass = static_cast<double>(outputElements() - 1);
  for (int64_t sample = 0; sample < samples; ++sample)
    if (const double label = labels[sample];
        label != std::floor(label) || label < 0 || label > lastClass)
      throw array.origin().error(concat("the label of sample ", sample, " is ", label,
                                        ", but the model's classes are 0 to ", lastClass));
  return labels;
}

/// Writes a window of a file whose leading axes are [any][innerSize].
void writeWindow(io::ResultFile &writer, io::Range outer, io::Range inner, int64_t innerSize,
                 std::span<const float> values) {
  const int64_t width = outputElements();
  if (inner.count == innerSize)
    return writer.writeFrames(outer.first * innerSize, values);
  const int64_t rowSize = inner.count * width;
  for (int64_t row = 0; row < outer.count; ++row)
    writer.writeFrames((outer.first + row) * innerSize + inner.first,
                       values.subspan(row * rowSize, rowSize));
}

void report(const Options &options, const Model &model, const std::vector<int64_t> &classes,
            const std::vector<double> &labels) {
  int64_t correct = 0;
  for (size_t sample = 0; sample < labels.size(); ++sample)
    correct += static_cast<double>(classes[sample]) == labels[sample];
  const double accuracy = static_cast<double>(correct) / static_cast<double>(classes.size());

  if (options.json) {
    std::vector<Json::Member> members{{"device", model.device()},
                                      {"samples", classes.size()},
                                      {"classes", hasClasses() ? Json(classes) : Json()}};
    if (options.labels)
      members.insert(members.end(), {{"correct", correct}, {"accuracy", accuracy}});
    print(Json::object(members).text(), "\n");
  } else if (options.labels) {
    print("accuracy: ", withDigits(100 * accuracy, 4), "% (", correct, " of ", classes.size(),
          ")\n");
  } else if (!options.output) {
    std::string lines;
    for (const int64_t sampleClass : classes)
      lines += concat(sampleClass, "\n");
    printText(lines);
  }
}

} // namespace

ExitCode run(const Options &options) {
  if (!hasClasses())
    checkClassesAreNotNeeded(options);
  Model model(options);
  io::InputFile input(*options.input, inputPort(), options.format);
  const std::vector<double> labels =
      options.labels ? readLabels(*options.labels, input.samples()) : std::vector<double>();

  const io::Layout layout = options.format.layout;
  const bool writesSteps = options.readout.value_or(Readout::Steps) == Readout::Steps;
  std::optional<io::ResultFile> writer;
  if (options.output) {
    checkOutputPath(*options.output, options, model);
    writer.emplace(*options.output, outputPort(),
                   writesSteps ? batchAndTime(input, layout) : io::Shape{input.samples()});
  }

  const int64_t width = outputElements();
  std::vector<int64_t> classes(input.samples());
  Observer observer{.layout = layout};
  if (writer && writesSteps)
    observer.onSteps = [&](io::Range samples, io::Range steps, std::span<const float> output) {
      if (layout == io::Layout::BatchFirst)
        writeWindow(*writer, samples, steps, input.steps(), output);
      else
        writeWindow(*writer, steps, samples, input.samples(), output);
    };
  observer.onReadouts = [&](io::Range samples, std::span<const float> readouts) {
    for (int64_t sample = 0; sample < samples.count; ++sample)
      classes[samples.first + sample] = classOf(readouts.subspan(sample * width, width));
    if (writer && !writesSteps)
      writer->writeFrames(samples.first, readouts);
  };
  evaluate(model, input, options, observer);

  // Printing can fail too, and an older output must then stay.
  report(options, model, classes, labels);
  if (writer)
    writer->commit();
  return ExitCode::Done;
}

} // namespace snncc::runner
