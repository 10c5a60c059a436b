#include "runtime/runner/Files.h"

#include "runtime/io/ArrayFile.h"
#include "runtime/io/OutputFile.h"
#include "runtime/runner/Console.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace snncc::runner {
namespace {

using io::concat;

/// Whether the labels fit the input's second axis and not its first.
bool suggestTimeFirst(int64_t labels, const io::InputFile &input, const io::InputFormat &format) {
  const int64_t storedSteps = format.packedTime ? (input.steps() + 7) / 8 : input.steps();
  return labels == storedSteps && labels != input.totalSamples() && !format.isLayoutGiven &&
         !format.repeat;
}

void checkOrderIsClear(const io::InputFile &input, const Options &options) {
  if (!input.listing() || !input.listing()->inDoubt)
    return;
  const auto &[byName, byNumber] = *input.listing()->inDoubt;
  throw io::Error(*options.input,
                  concat("the labels may follow either of two orders: ", io::quote(byName),
                         " comes before ", io::quote(byNumber), " by name, but after it by number"),
                  "give --order number, or --order name for the order of Python's sorted");
}

std::vector<int64_t> selectLabels(const io::Array &array, const io::InputFile &input,
                                  const io::InputFormat &format) {
  const auto longAxes = std::ranges::count_if(array.shape(), [](int64_t size) { return size > 1; });
  const std::optional<int64_t> first = findSelection(input, array.size());
  const bool mayBeTimeFirst = suggestTimeFirst(array.size(), input, format);
  if (!first || longAxes > 1 || (mayBeTimeFirst && input.steps() != format.binnedSteps()))
    throw array.origin().error(
        concat("the labels have shape ", array.shape(), ", but the input has ",
               io::counted(input.totalSamples(), "sample"),
               input.samples() < input.totalSamples()
                   ? concat(", of which --samples takes ", input.samples())
                   : ""),
        mayBeTimeFirst ? "there is a label for each step: give --layout tbf if time comes first in "
                         "the input, or --repeat if it has no time axis, or else --layout btf"
                       : "give one class number for each sample");
  const std::vector<double> values = array.toDoubles();
  const auto lastClass = static_cast<double>(outputElements() - 1);
  std::vector<int64_t> labels;
  for (int64_t sample = *first; sample < *first + input.samples(); ++sample) {
    const double label = values[sample];
    if (label != std::floor(label) || label < 0 || label > lastClass)
      throw array.origin().error(concat("the label of sample ", sample, " is ", label,
                                        ", but the model's classes are 0 to ", lastClass));
    labels.push_back(static_cast<int64_t>(label));
  }
  return labels;
}

struct NamedPath {
  std::optional<std::string> path;
  const char *role;
  const char *flag = nullptr;
};

/// Text for people moves to standard error, but what other programs read cannot.
void yieldStandardOutput(const NamedPath &file, const Options &options) {
  if (options.json || options.saveState)
    throw io::Error(programName(),
                    concat(file.flag, " and ", options.saveState ? "the stream's lines" : "--json",
                           " would both write to standard output"),
                    concat("give ", file.flag, " a file's name"));
  printToStandardError();
}

} // namespace

void printNotes(const io::InputFile &input) {
  for (const std::string &note : input.notes())
    printNote(note);
}

std::optional<int64_t> findSelection(const io::InputFile &input, int64_t samples) {
  if (samples == input.totalSamples())
    return input.firstSample();
  return samples == input.samples() ? std::optional<int64_t>(0) : std::nullopt;
}

std::vector<int64_t> readLabels(const io::InputFile &input, const Options &options) {
  if (options.labels && !hasClasses())
    throw io::Error(*options.labels,
                    concat("the model has ",
                           hasSeveralOutputs() ? "several outputs" : "one output value",
                           ", so it has no classes to score"),
                    "leave out --labels");
  if (options.labels) {
    checkOrderIsClear(input, options);
    return selectLabels(io::readArray(*options.labels), input, options.format);
  }
  if (!input.labels() || !hasClasses())
    return {};
  // Labels that nobody asked for must not keep a model of other classes from running.
  try {
    return selectLabels(*input.labels(), input, options.format);
  } catch (const io::Error &error) {
    printNote(concat("the labels in ", error.file(), " are not scored: ", error.cause()));
    return {};
  }
}

void checkWrittenPaths(const Options &options, const Model &model) {
  std::vector<NamedPath> taken{{options.input, "the input"},
                               {options.expected, "the expected output"},
                               {options.labels, "the labels"},
                               {snncc_model_weights_path(model.get()), "the weight file"},
                               {"/proc/self/exe", "this program"}};
  const std::array<NamedPath, 4> written{{{options.output, "the output", "-o"},
                                          {options.record, "the recording", "--record"},
                                          {options.report, "the report", "--report"},
                                          {options.saveState, "the state", "--save-state"}}};
  for (const NamedPath &file : written) {
    if (!file.path)
      continue;
    for (const NamedPath &other : taken)
      if (other.path && (io::isSameFile(*file.path, *other.path) ||
                         (other.flag && io::isSameDestination(*file.path, *other.path))))
        throw io::Error(*file.path, concat(file.role, " would overwrite ", other.role),
                        concat("give ", file.flag, " another name"));
    if (io::isStandardOutput(*file.path))
      yieldStandardOutput(file, options);
    taken.push_back(file);
  }
}

} // namespace snncc::runner
