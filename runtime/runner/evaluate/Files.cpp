#include "runtime/runner/evaluate/Files.h"

#include "runtime/formats/csv/CsvColumn.h"
#include "runtime/formats/npy/Npz.h"
#include "runtime/runner/console/Console.h"
#include "runtime/support/Paths.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

/// Whether the labels fit the input's second axis and not its first.
bool suggestTimeFirst(int64_t labels, const InputFile &input) {
  const InputFormat &format = input.format();
  const int64_t storedSteps = format.packedTime ? (input.steps() + 7) / 8 : input.steps();
  return labels == storedSteps && labels != input.totalSamples() && !format.isLayoutGiven &&
         !format.repeat;
}

void checkOrderIsClear(const InputFile &input) {
  if (!input.listing() || !input.listing()->inDoubt)
    return;
  const auto &[byName, byNumber] = *input.listing()->inDoubt;
  throw Error(input.path(),
              fmt::format("the labels may follow either of two orders: {} comes before {} by name, "
                          "but after it by number",
                          quote(byName), quote(byNumber)),
              "give --order number, or --order name for the order of Python's sorted");
}

formats::Array readLabelFile(const std::string &path, const InputFile &input) {
  if (std::ranges::none_of(std::array{".csv", ".tsv", ".txt"},
                           [&](const char *extension) { return hasExtension(path, extension); }))
    return formats::readArray(path);
  try {
    return formats::readCsvColumn(path, input.format().encoding);
  } catch (const Error &error) {
    throw Error(error.subject(), error.cause(), "give the labels as one class number on each line");
  }
}

} // namespace

std::vector<int64_t> selectLabels(const formats::Array &array, const InputFile &input,
                                  int64_t classes) {
  const InputFormat &format = input.format();
  const auto longAxes = std::ranges::count_if(array.shape(), [](int64_t size) { return size > 1; });
  const std::optional<int64_t> first = findSelection(input, array.size());
  const bool mayBeTimeFirst = suggestTimeFirst(array.size(), input);
  if (!first || longAxes > 1 || (mayBeTimeFirst && input.steps() != format.binnedSteps()))
    throw array.location().error(
        fmt::format("the labels have shape {}, but the input has {}{}", array.shape(),
                    counted(input.totalSamples(), "sample"),
                    input.samples() < input.totalSamples()
                        ? fmt::format(", of which --samples takes {}", input.samples())
                        : ""),
        mayBeTimeFirst ? "there is a label for each step: give --layout tbf if time comes first in "
                         "the input, or --repeat if it has no time axis, or else --layout btf"
                       : "give one class number for each sample; of one-hot rows, take the argmax");
  const std::vector<double> values = array.toDoubles();
  const auto lastClass = static_cast<double>(classes - 1);
  std::vector<int64_t> labels;
  for (int64_t sample = *first; sample < *first + input.samples(); ++sample) {
    const double label = values[sample];
    if (label != std::floor(label) || label < 0 || label > lastClass)
      throw array.location().error(
          fmt::format("the label of sample {} is {}, but the model's classes are 0 to {}", sample,
                      describeNumber(label), describeNumber(lastClass)));
    labels.push_back(static_cast<int64_t>(label));
  }
  return labels;
}

void printNotes(const InputFile &input) {
  for (const std::string &note : input.notes())
    printNote(note);
}

std::optional<int64_t> findSelection(const InputFile &input, int64_t samples) {
  if (samples == input.totalSamples())
    return input.firstSample();
  return samples == input.samples() ? std::optional<int64_t>(0) : std::nullopt;
}

std::vector<int64_t> readLabels(const InputFile &input, const std::optional<std::string> &path,
                                int64_t classes) {
  const bool canScore = hasClasses() && classes > 1;
  if (path && !canScore)
    throw Error(*path,
                fmt::format("the model has {}, so it has no classes to score",
                            hasSeveralOutputs() ? "several outputs" : "one output value"),
                "leave out --labels");
  if (path) {
    checkOrderIsClear(input);
    return selectLabels(readLabelFile(*path, input), input, classes);
  }
  if (!input.labels() || !canScore)
    return {};
  // Labels that the user did not ask to score must not stop a model with other classes.
  try {
    return selectLabels(*input.labels(), input, classes);
  } catch (const Error &error) {
    printNote(fmt::format("the labels in {} are not scored: {}", error.subject(), error.cause()));
    return {};
  }
}

InputFormat withBinningOfWeights(InputFormat format, const Binning &stated, std::string_view path) {
  const Binning given = format.binning.value_or(Binning());
  format.binning = stated.overriddenBy(given);
  if (format.binning != storedBinning().value_or(Binning()).overriddenBy(given))
    printNote(fmt::format("{}: using the binning that these weights were made for, {}", path,
                          stated.text()));
  return format;
}

void checkWrittenPaths(const LoadedModel &model, std::vector<NamedPath> files,
                       const char *printed) {
  files.insert(files.begin(), {snncc_model_weights_path(model.get()), "the weight file"});
  checkWrittenPaths(std::move(files), printed);
}

void checkWrittenPaths(std::vector<NamedPath> files, const char *printed) {
  files.insert(files.begin(), {"/proc/self/exe", "this program"});
  std::erase_if(files, [](const NamedPath &file) { return !file.path; });
  for (const NamedPath &file : files) {
    if (!file.flag)
      continue;
    for (const NamedPath &other : std::span(&files.front(), &file - files.data()))
      if (isSameFile(*file.path, *other.path) ||
          (other.flag && isSameDestination(*file.path, *other.path)))
        throw Error(*file.path, fmt::format("{} would overwrite {}", file.role, other.role),
                    fmt::format("give {} another name", file.flag));
    if (!isStandardOutput(*file.path))
      continue;
    // Text for people moves to standard error, but what other programs read cannot.
    if (printed)
      throw Error(programName(),
                  fmt::format("{} and {} would both write to standard output", file.flag, printed),
                  fmt::format("give {} a file's name", file.flag));
    printToStandardError();
  }
}

} // namespace snncc::runner
