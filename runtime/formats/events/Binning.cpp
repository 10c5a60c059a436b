#include "runtime/formats/events/Binning.h"

#include "runtime/support/Error.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <vector>

namespace snncc::formats {
namespace {

constexpr int kNanosecondDigits = 9;

struct Key {
  std::string_view name;
  std::string_view takes;
};

constexpr std::array<Key, 8> kKeys{{
    {"step", "seconds, from 1e-9 to 1e6"},
    {"steps", "a whole number from 1 to 2147483647"},
    {"channels", "a whole number from 1 to 2147483647, or two as WIDTHxHEIGHT"},
    {"clip", "a whole number from 1 to 2147483647"},
    {"origin", "zero, first, or a time in whole microseconds"},
    {"unit", "s, ms, us or ns"},
    {"polarity", "merge or signed"},
    {"crop", "WIDTHxHEIGHT+X+Y in pixels, such as 128x128+16+8"},
}};

template <typename T> using Word = std::pair<std::string_view, T>;

constexpr std::array<Word<TimeUnit>, 4> kUnits{{{"s", TimeUnit::Second},
                                                {"ms", TimeUnit::Millisecond},
                                                {"us", TimeUnit::Microsecond},
                                                {"ns", TimeUnit::Nanosecond}}};
constexpr std::array<Word<Polarity>, 2> kPolarities{
    {{"merge", Polarity::Merge}, {"signed", Polarity::Signed}}};

template <typename T, size_t N>
std::optional<T> meaningOf(const std::array<Word<T>, N> &words, std::string_view word) {
  const auto found = std::ranges::find(words, word, &Word<T>::first);
  return found == words.end() ? std::nullopt : std::optional(found->second);
}

template <typename T, size_t N>
std::string wordFor(const std::array<Word<T>, N> &words, std::optional<T> meaning) {
  return meaning ? fmt::to_string(std::ranges::find(words, *meaning, &Word<T>::second)->first) : "";
}

std::optional<TimeOrigin> parseOrigin(std::string_view text) {
  if (text == "first")
    return TimeOrigin{.isFirstEvent = true};
  const std::optional<int64_t> time = text == "zero" ? 0 : parseWhole(text);
  if (!time || *time > Binning::kFarthestOrigin || *time < -Binning::kFarthestOrigin)
    return std::nullopt;
  return TimeOrigin{.microseconds = *time};
}

std::string originText(const TimeOrigin &origin) {
  return origin.isFirstEvent   ? "first"
         : origin.microseconds ? fmt::to_string(origin.microseconds)
                               : "zero";
}

/// Returns zero unless the text is a count that a binning can hold.
int64_t parseCount(std::string_view text) {
  const int64_t count = parseWhole(text).value_or(0);
  return count > 0 && count <= Binning::kLargestCount ? count : 0;
}

std::optional<Crop> parseCrop(std::string_view text) {
  std::array<int64_t, 4> numbers{};
  constexpr std::array<std::string_view, 4> kEnds{"xX", "+", "+", ""};
  for (size_t index = 0; index < numbers.size(); ++index) {
    const std::string_view digits = text.substr(0, text.find_first_of(kEnds[index]));
    numbers[index] = std::ranges::all_of(digits, isDigit) ? parseWhole(digits).value_or(-1) : -1;
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
  }
  const Crop crop{numbers[0], numbers[1], numbers[2], numbers[3]};
  return crop.isValid() ? std::optional(crop) : std::nullopt;
}

/// Returns a binning with just this key set, or an empty one if the value is not valid.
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
  if (key == "origin")
    return {.origin = parseOrigin(value)};
  if (key == "unit")
    return {.unit = meaningOf(kUnits, value)};
  if (key == "polarity")
    return {.polarity = meaningOf(kPolarities, value)};
  if (key == "crop")
    return {.crop = parseCrop(value)};
  const size_t cross = value.find_first_of("xX");
  if (cross == std::string_view::npos)
    return {.width = parseCount(value)};
  const Binning sensor{.width = parseCount(value.substr(0, cross)),
                       .height = parseCount(value.substr(cross + 1))};
  return sensor.width && sensor.height ? sensor : Binning();
}

std::string secondsText(int64_t nanoseconds) {
  std::string text =
      fmt::format("{}.{:09}", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.'))
    text.pop_back();
  return text;
}

} // namespace

bool Crop::isValid() const {
  return std::min(width, height) >= 1 && std::min(left, top) >= 0 &&
         std::max({width, height, left, top}) <= Binning::kLargestCount;
}

Binning Binning::parse(std::string_view text, std::string_view source) {
  Binning binning;
  std::vector<std::string_view> seen;
  for (size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    start += item.size() + 1;
    const size_t equals = item.find('=');
    if (equals == std::string_view::npos)
      throw Error(source, fmt::format("expected KEY=VALUE, but found {}", quote(item)),
                  fmt::format("as in {}", kExample));
    const std::string_view key = trim(item.substr(0, equals));
    const std::string_view value = trim(item.substr(equals + 1));
    const auto known = std::ranges::find(kKeys, key, &Key::name);
    if (known == kKeys.end())
      throw Error(source, fmt::format("unknown key {}", quote(key)),
                  "the keys are step, steps, channels, clip, origin, unit, polarity and crop");
    if (std::ranges::count(seen, key) > 0)
      throw Error(source, fmt::format("{} is given twice", key));
    seen.push_back(key);
    const Binning one = parseValue(key, value);
    if (one == Binning())
      throw Error(source, fmt::format("{} takes {}, not {}", key, known->takes, quote(value)),
                  fmt::format("as in {}", kExample));
    binning = binning.overriddenBy(one);
  }
  return binning;
}

std::string Binning::text() const {
  std::string items;
  for (const Key &key : kKeys)
    if (const std::string value = valueOf(key.name); !value.empty())
      items += fmt::format("{}{}={}", items.empty() ? "" : ",", key.name, value);
  return items;
}

std::string Binning::valueOf(std::string_view key) const {
  const auto countText = [](int64_t count) { return count ? fmt::to_string(count) : ""; };
  if (key == "step")
    return stepNanoseconds ? secondsText(stepNanoseconds) : "";
  if (key == "channels")
    return height ? fmt::format("{}x{}", width, height) : countText(width);
  if (key == "origin")
    return origin ? originText(*origin) : "";
  if (key == "unit")
    return wordFor(kUnits, unit);
  if (key == "polarity")
    return wordFor(kPolarities, polarity);
  if (key == "crop")
    return crop ? fmt::format("{}x{}+{}+{}", crop->width, crop->height, crop->left, crop->top) : "";
  return countText(key == "steps" ? steps : clip);
}

Binning Binning::overriddenBy(const Binning &other) const {
  return {.stepNanoseconds = other.stepNanoseconds ? other.stepNanoseconds : stepNanoseconds,
          .steps = other.steps ? other.steps : steps,
          .width = other.width ? other.width : width,
          .height = other.width ? other.height : height,
          .clip = other.clip ? other.clip : clip,
          .origin = other.origin ? other.origin : origin,
          .unit = other.unit ? other.unit : unit,
          .polarity = other.polarity ? other.polarity : polarity,
          .crop = other.crop ? other.crop : crop};
}

} // namespace snncc::formats
