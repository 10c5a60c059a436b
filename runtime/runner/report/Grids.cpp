// The charts that are made of cells: the samples, and the confusion matrix.
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/report/Charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace snncc::runner {
namespace {

using io::concat;

/// In order. Of too many, those that are confused most.
std::vector<int64_t> classesToShow(std::span<const Outcome> samples,
                                   std::span<const int64_t> labels) {
  constexpr size_t kMostClasses = 40;
  std::vector<int64_t> classes(outputElements());
  std::iota(classes.begin(), classes.end(), 0);
  std::vector<int64_t> errors(classes.size());
  for (size_t sample = 0; sample < samples.size(); ++sample)
    if (samples[sample].actualClass != labels[sample]) {
      ++errors[samples[sample].actualClass];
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
  forEachRange(std::ssize(samples), perCell, [&](io::Range range) {
    const Outcome worst =
        std::ranges::max(samples.subspan(range.first, range.count), {}, &Outcome::match);
    const int64_t number = firstNumber + range.first;
    cells += Tag("i", kStyles[static_cast<size_t>(worst.match)])
                 .with("title", range.count == 1 ? concat("sample ", number)
                                                 : concat("samples ", number, " to ",
                                                          number + range.count - 1))();
  });
  return Tag("div", "samples")(cells);
}

Html drawConfusion(std::span<const Outcome> samples, std::span<const int64_t> labels,
                   int32_t Outcome::*chosen) {
  const std::vector<int64_t> classes = classesToShow(samples, labels);
  const size_t size = classes.size();
  const auto placeOf = [&](int64_t which) -> size_t {
    return std::ranges::find(classes, which) - classes.begin();
  };
  std::vector<int64_t> counts(size * size);
  for (size_t sample = 0; sample < samples.size(); ++sample) {
    const size_t row = placeOf(labels[sample]);
    const size_t column = placeOf(samples[sample].*chosen);
    if (row < size && column < size)
      ++counts[row * size + column];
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
  Html rows;
  for (size_t row = 0; row < size; ++row) {
    header += Tag("th")(classes[row]);
    Html cells = Tag("th")(classes[row]);
    for (size_t column = 0; column < size; ++column)
      cells += drawCell(counts[row * size + column], row == column);
    rows += Tag("tr")(cells);
  }
  const Html caption = std::ssize(classes) < outputElements()
                           ? Tag("caption")("The ", size, " classes that are confused most")
                           : Html();
  return Tag("table", "confusion")(caption, Tag("tr")(header), rows);
}

} // namespace snncc::runner
