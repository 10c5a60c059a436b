// The charts that are made of cells: the samples, and the confusion matrix.
#include "runtime/judge/Rules.h"
#include "runtime/runner/console/Console.h"
#include "runtime/runner/evaluate/Evaluate.h"
#include "runtime/runner/report/Report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace snncc::runner {
namespace {

/// Returns the classes in order. If there are too many, it keeps those that are confused most.
std::vector<int64_t> classesToShow(std::span<const Outcome> samples,
                                   std::span<const int64_t> labels) {
  constexpr size_t kMostClasses = 40;
  std::vector<int64_t> classes(outputElements());
  std::iota(classes.begin(), classes.end(), 0);
  std::vector<int64_t> errors(classes.size());
  for (size_t sample = 0; sample < samples.size(); ++sample)
    if (const Outcome::Class taken = samples[sample].actualClass; taken != labels[sample]) {
      if (taken)
        ++errors[*taken];
      ++errors[labels[sample]];
    }
  std::ranges::stable_sort(classes, std::greater(), [&](int64_t which) { return errors[which]; });
  classes.resize(std::min(classes.size(), kMostClasses));
  std::ranges::sort(classes);
  return classes;
}

} // namespace

Html drawSamples(std::span<const Outcome> samples, int64_t firstNumber) {
  constexpr int64_t kMostCells = 1000;
  constexpr std::array kStyles{"good", "excused", "bad"};
  const int64_t perCell = (std::ssize(samples) + kMostCells - 1) / kMostCells;
  Html cells;
  forEachRange(std::ssize(samples), perCell, [&](Range range) {
    const Outcome worst =
        std::ranges::max(samples.subspan(range.first, range.count), {}, &Outcome::match);
    const int64_t number = firstNumber + range.first;
    cells += Tag("i", kStyles[static_cast<size_t>(worst.match)])
                 .with("title", range.count == 1 ? fmt::format("sample {}", number)
                                                 : fmt::format("samples {} to {}", number,
                                                               number + range.count - 1))();
  });
  return Tag("div", "samples")(cells);
}

Html drawConfusion(std::span<const Outcome> samples, std::span<const int64_t> labels,
                   Outcome::Class Outcome::*chosen) {
  const std::vector<int64_t> classes = classesToShow(samples, labels);
  std::vector<int64_t> columns = classes;
  if (!std::ranges::all_of(samples, [&](const Outcome &one) { return (one.*chosen).has_value(); }))
    columns.push_back(judge::kNoClass);
  const size_t size = classes.size();
  const size_t width = columns.size();
  std::vector<int64_t> counts(size * width);
  for (size_t sample = 0; sample < samples.size(); ++sample) {
    const int64_t taken = (samples[sample].*chosen).value_or(judge::kNoClass);
    const size_t row = std::ranges::find(classes, labels[sample]) - classes.begin();
    const size_t column = std::ranges::find(columns, taken) - columns.begin();
    if (row < size && column < width)
      ++counts[row * width + column];
  }

  const auto most = static_cast<double>(std::ranges::max(counts));
  const auto drawCell = [&](int64_t count, bool isCorrect) {
    if (count == 0)
      return Tag("td")();
    const double depth = std::sqrt(static_cast<double>(count) / most);
    return Tag("td", isCorrect ? "good" : "bad")
        .with("style", "--depth:" + withDigits(depth, 2))(count);
  };
  Html header = Tag("th")();
  for (const int64_t column : columns)
    header += Tag("th")(column);
  Html rows;
  for (size_t row = 0; row < size; ++row) {
    Html cells = Tag("th")(classes[row]);
    for (size_t column = 0; column < width; ++column)
      cells += drawCell(counts[row * width + column], row == column);
    rows += Tag("tr")(cells);
  }
  const Html caption = std::ssize(classes) < outputElements()
                           ? Tag("caption")("The ", size, " classes that are confused most")
                           : Html();
  return Tag("table", "confusion")(caption, Tag("tr")(header), rows);
}

} // namespace snncc::runner
