#include "runtime/formats/events/Binner.h"

#include "runtime/support/Text.h"

#include <cmath>

namespace snncc::formats {
namespace {

/// A float counts in ones up to 2^24.
int64_t largestCountOf(ValueKind kind) {
  return kind == ValueKind::Spikes ? 1 : kind == ValueKind::Counts ? 255 : 1 << 24;
}

} // namespace

Ratio::Ratio(int64_t numerator, int64_t denominator)
    : above(numerator), below(denominator), whole(numerator / denominator),
      fraction(((__uint128_t{1} << 64) * (numerator % denominator) + denominator - 1) /
               denominator),
      largestMultiplied(std::min<uint64_t>(UINT64_MAX / denominator, INT64_MAX / numerator)) {}

Binner::Binner(const Binning &binning, const Port &port, std::string_view source)
    : keys(binning), tickNanoseconds(static_cast<int64_t>(tickOf(binning.timeUnit()))),
      largestCount(binning.clip ? binning.clip : largestCountOf(port.kind)) {
  if (binning.stepNanoseconds <= 0)
    throw Error(source, "the binning has no step",
                fmt::format("give its seconds, as in {}", Binning::kExample));
  stepsPerTick = Ratio(tickNanoseconds, binning.stepNanoseconds);
  if (port.parts.size() > 1)
    throw Error(source, "the model has several inputs, but events can feed only one");
  if (const int64_t most = largestCountOf(port.kind); largestCount > most)
    throw Error(source,
                fmt::format("clip is {}, but the model's input holds 0 to {}", largestCount, most),
                fmt::format("use clip={}{}{}", most, port.kind == ValueKind::Real ? "" : ", or ",
                            adviseOnBadValue(port.kind, static_cast<double>(largestCount))));

  const Shape &shape = port.parts.empty() ? port.shape : port.parts.front().shape;
  const Binning seen = binning.crop ? Binning{.crop = binning.crop}
                                    : Binning{.width = binning.width, .height = binning.height};
  if (!(seen.crop ? fitAxes(seen.crop->width, seen.crop->height, shape)
                  : fitAxes(seen.width, seen.height, shape)))
    throw Error(
        source,
        fmt::format("{} does not fit the model's input of shape {}",
                    seen == Binning() ? "binning" : seen.text(), shape),
        fmt::format("channels=N feeds [x] or [p, x]; {}=WxH feeds [y, x] or [p, y, x], or a "
                    "flat input of W*H or 2*W*H values",
                    seen.crop ? "crop" : "channels"));
  if (binning.crop)
    placeCrop(*binning.crop, source);
  isRealPlane = port.kind == ValueKind::Real && planes == 1;
  checkPolarityKey(source);
}

void Binner::checkPolarityKey(std::string_view source) const {
  if (keys.polarity && planes > 1)
    throw Error(
        source,
        fmt::format(
            "polarity={} is for an input of one plane, but the model's has one for each polarity",
            keys.valueOf("polarity")),
        "leave out the key polarity");
  if (isSigned() && !isRealPlane)
    throw Error(source, "polarity=signed gives negative values, so it needs a real input",
                fmt::format("use polarity=merge, or {}", adviseOnBadValue(ValueKind::Counts, -1)));
}

std::optional<int64_t> Binner::fixedOrigin() const {
  const TimeOrigin origin = keys.origin.value_or(TimeOrigin());
  return origin.isFirstEvent ? std::nullopt
                             : std::optional(origin.microseconds * (1000 / tickNanoseconds));
}

int64_t Binner::startOf(int64_t step) const {
  const auto nanoseconds = static_cast<__int128_t>(step) * keys.stepNanoseconds;
  return static_cast<int64_t>(
      std::min<__int128_t>((nanoseconds + tickNanoseconds - 1) / tickNanoseconds, INT64_MAX));
}

int64_t Binner::clipSigned(std::span<float> counts) const {
  const auto largest = static_cast<float>(largestCount);
  int64_t cut = 0;
  for (float &count : counts)
    if (std::abs(count) > largest) {
      cut += static_cast<int64_t>(std::abs(count) - largest);
      count = std::copysign(largest, count);
    }
  return cut;
}

bool Binner::fitAxes(int64_t width, int64_t height, Shape shape) {
  const int64_t pixels = width * height;
  if (shape.size() == 1 && height > 1) {
    if (shape[0] != pixels && shape[0] != 2 * pixels)
      return false;
    shape = {shape[0] / pixels, height, width};
  }
  if (shape.size() == 2 && (width ? height <= 1 : shape[0] <= 2))
    shape = {shape[0], 1, shape[1]};
  while (shape.size() > 3 && shape.front() == 1)
    shape.erase(shape.begin());
  if (shape.size() > 3)
    return false;
  shape.insert(shape.begin(), 3 - shape.size(), 1);

  planes = shape[0];
  rows = {Ratio(shape[1], height ? height : shape[1])};
  columns = {Ratio(shape[2], width ? width : shape[2])};
  rows.pixels = rows.kept();
  columns.pixels = columns.kept();
  const bool lacksHeight = width && !height && rows.inputs() > 1;
  return !lacksHeight && (planes <= 2 || rows.inputs() > 1);
}

void Binner::placeCrop(const Crop &crop, std::string_view source) {
  columns.first = crop.left;
  rows.first = crop.top;
  // The crop alone sets the scale, so the sensor's size need not be known.
  columns.pixels = keys.width ? keys.width : INT64_MAX;
  rows.pixels = keys.width ? std::max<int64_t>(keys.height, 1) : INT64_MAX;
  if (crop.left + crop.width > columns.pixels || crop.top + crop.height > rows.pixels)
    throw Error(source,
                fmt::format("crop={} reaches beyond the sensor, which is {}x{}",
                            keys.valueOf("crop"), columns.pixels, rows.pixels),
                "crop=WxH+X+Y keeps W columns from column X, and H rows from row Y");
}

std::string Binner::explainRefusal(const Event &event) const {
  if (keys.crop && !keys.width && std::min(event.x, event.y) < 0)
    return fmt::format("x is {} and y is {}, but both count from 0", event.x, event.y);
  const char *limit = keys.width
                          ? "the binning's channels allow"
                          : "nothing gives the sensor's size, and the model's channels allow";
  if (!columns.holds(event.x))
    return fmt::format("x is {}, but {} 0 to {}", event.x, limit, columns.pixels - 1);
  if (!rows.holds(event.y))
    return fmt::format("y is {}, but {} {}", event.y, limit,
                       hasRows() ? fmt::format("0 to {}", rows.pixels - 1)
                                 : "only 0, as they are not WxH");
  return fmt::format("p is {}, but the model's input has the polarities 0 (or -1) to {}", event.p,
                     planes - 1);
}

} // namespace snncc::formats
