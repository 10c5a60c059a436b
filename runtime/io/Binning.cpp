#include "runtime/io/Binning.h"

#include "runtime/io/Numbers.h"
#include "runtime/io/Text.h"

#include <algorithm>

namespace snncc::io {
namespace {

constexpr std::string_view kExample = "as in step=0.001,steps=300,channels=34x34,clip=1";
constexpr int kNanosecondDigits = 9;

/// Zero unless the text is a count that a binning can hold.
int64_t parseCount(std::string_view text) {
  const int64_t count = parseWhole(text).value_or(0);
  return count > 0 && count <= Binning::kLargestCount ? count : 0;
}

/// A binning of one key, or of none if the value is not one that the key takes.
Binning parseValue(std::string_view key, std::string_view value) {
  if (key == "step") {
    const std::optional<Decimal> step = parseDecimal(value, kNanosecondDigits);
    const bool fits = step && step->nearest > 0 && step->nearest <= Binning::kLongestStep;
    return {.stepNanoseconds = fits ? step->nearest : 0};
  }
  if (key == "steps")
    return {.steps = parseCount(value)};
  if (key == "clip")
    return {.clip = parseCount(value)};
  const size_t cross = value.find_first_of("xX");
  if (cross == std::string_view::npos)
    return {.width = parseCount(value)};
  const Binning sensor{.width = parseCount(value.substr(0, cross)),
                       .height = parseCount(value.substr(cross + 1))};
  return sensor.width && sensor.height ? sensor : Binning();
}

std::string describeValuesOf(std::string_view key) {
  if (key == "step")
    return "seconds, from 1e-9 to 1e6";
  return concat("a whole number from 1 to ", Binning::kLargestCount,
                key == "channels" ? ", or two as WIDTHxHEIGHT" : "");
}

std::string secondsText(int64_t nanoseconds) {
  std::string text = toText(nanoseconds);
  text.insert(0, std::max<int64_t>(kNanosecondDigits + 1 - std::ssize(text), 0), '0');
  text.insert(text.size() - kNanosecondDigits, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.'))
    text.pop_back();
  return text;
}

/// A float counts in ones up to 2^24.
int64_t largestCountOf(ValueKind kind) {
  return kind == ValueKind::Spikes ? 1 : kind == ValueKind::Counts ? 255 : 1 << 24;
}

} // namespace

Binning Binning::parse(std::string_view text, std::string_view source) {
  Binning binning;
  std::vector<std::string_view> seen;
  for (size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    start += item.size() + 1;
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      throw Error(source, concat("expected KEY=VALUE, but found ", quote(item)), kExample);
    const std::string_view key = trim(item.substr(0, equals));
    const std::string_view value = trim(item.substr(equals + 1));
    if (key != "step" && key != "steps" && key != "channels" && key != "clip")
      throw Error(source, concat("unknown key ", quote(key)),
                  "the keys are step, steps, channels and clip");
    if (std::ranges::count(seen, key) > 0)
      throw Error(source, concat(key, " is given twice"));
    seen.push_back(key);
    const Binning one = parseValue(key, value);
    if (one == Binning())
      throw Error(source, concat(key, " takes ", describeValuesOf(key), ", not ", quote(value)),
                  kExample);
    binning = binning.overriddenBy(one);
  }
  return binning;
}

std::string Binning::text() const {
  std::string items;
  if (stepNanoseconds)
    items += concat(",step=", secondsText(stepNanoseconds));
  if (steps)
    items += concat(",steps=", steps);
  if (width)
    items += concat(",channels=", width, height ? concat("x", height) : "");
  if (clip)
    items += concat(",clip=", clip);
  return items.erase(0, 1);
}

Binning Binning::overriddenBy(const Binning &other) const {
  return {.stepNanoseconds = other.stepNanoseconds ? other.stepNanoseconds : stepNanoseconds,
          .steps = other.steps ? other.steps : steps,
          .width = other.width ? other.width : width,
          .height = other.width ? other.height : height,
          .clip = other.clip ? other.clip : clip};
}

Binner::Binner(const Binning &binning, const Port &port, std::string_view source)
    : step(binning.stepNanoseconds),
      largestCount(binning.clip ? binning.clip : largestCountOf(port.kind)) {
  if (binning.stepNanoseconds <= 0)
    throw Error(source, "the binning has no step", concat("give its seconds, ", kExample));
  if (port.parts.size() > 1)
    throw Error(source, "the model has several inputs, but events can feed only one");
  if (const int64_t most = largestCountOf(port.kind); largestCount > most)
    throw Error(source,
                concat("clip is ", largestCount, ", but the model's input holds 0 to ", most),
                concat("use clip=", most, port.kind == ValueKind::Real ? "" : ", or ",
                       adviseOnBadValue(port.kind, static_cast<double>(largestCount))));

  const Shape &shape = port.parts.empty() ? port.shape : port.parts.front().shape;
  if (!fitAxes(binning, shape))
    throw Error(source,
                concat(binning.width
                           ? Binning{.width = binning.width, .height = binning.height}.text()
                           : "binning",
                       " does not fit the model's input of shape ", shape),
                "channels=N feeds [x] or [p, x]; channels=WxH feeds [y, x] or [p, y, x], or a flat "
                "input of W*H or 2*W*H values");
}

bool Binner::fitAxes(const Binning &binning, Shape shape) {
  const int64_t pixels = binning.width * binning.height;
  if (shape.size() == 1 && binning.height > 1) {
    if (shape[0] != pixels && shape[0] != 2 * pixels)
      return false;
    shape = {shape[0] / pixels, binning.height, binning.width};
  }
  if (shape.size() == 2 && (binning.width ? binning.height <= 1 : shape[0] <= 2))
    shape = {shape[0], 1, shape[1]};
  while (shape.size() > 3 && shape.front() == 1)
    shape.erase(shape.begin());
  if (shape.size() > 3)
    return false;
  shape.insert(shape.begin(), 3 - shape.size(), 1);

  planes = shape[0];
  rows = {shape[1], Divisor(binning.height ? binning.height : shape[1])};
  columns = {shape[2], Divisor(binning.width ? binning.width : shape[2])};
  const bool lacksHeight = binning.width && !binning.height && rows.inputs > 1;
  return !lacksHeight && (planes <= 2 || rows.inputs > 1);
}

std::string Binner::explainRefusal(const Event &event) const {
  if (event.t < 0)
    return concat("t is ", event.t, ", but times count from 0");
  if (!columns.holds(event.x))
    return concat("x is ", event.x, ", but the binning's channels allow 0 to ",
                  columns.sensor.get() - 1);
  if (!rows.holds(event.y))
    return concat("y is ", event.y, ", but the binning's channels allow ",
                  hasRows() ? concat("0 to ", rows.sensor.get() - 1)
                            : "only 0, as they are not WxH");
  return concat("p is ", event.p, ", but the model's input has the polarities 0 (or -1) to ",
                planes - 1);
}

} // namespace snncc::io
