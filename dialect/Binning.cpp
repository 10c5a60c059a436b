// Parses and prints a model's binning.
#include "dialect/Ops.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;

namespace snncc::snn {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

/// Up to this length, a double tells nanoseconds apart.
constexpr int64_t kLongestStep = 1'000'000 * kSecond;

/// Reads the keys of a binning, in any order.
struct BinningParser {
  ParseResult parseKey() {
    const SMLoc location = parser.getCurrentLocation();
    StringRef key;
    if (parseOneOf({"step", "steps", "channels", "clip", "origin", "unit", "polarity", "crop"},
                   key))
      return failure();
    if (!seen.insert(key).second)
      return parser.emitError(location) << key << " is given twice";
    if (parser.parseEqual())
      return failure();
    if (key == "step")
      return parseSeconds();
    if (key == "channels")
      return parseChannels();
    if (key == "crop")
      return parseCrop();
    if (key == "origin")
      return parseOrigin();
    if (key == "unit")
      return parseOneOf({"s", "ms", "us", "ns"}, unit);
    if (key == "polarity")
      return parseOneOf({"merge", "signed"}, polarity);
    int64_t &count = key == "steps" ? steps : clip;
    return failure(parser.parseInteger(count) || expectPositive(count, location, key));
  }

  ParseResult parseOneOf(ArrayRef<StringRef> words, StringRef &word) const {
    const SMLoc location = parser.getCurrentLocation();
    if (failed(parser.parseOptionalKeyword(&word, words)))
      return parser.emitError(location, "expected one of: ") << llvm::join(words, ", ");
    return success();
  }

  ParseResult parseOrigin() {
    const SMLoc location = parser.getCurrentLocation();
    if (StringRef word; succeeded(parser.parseOptionalKeyword(&word, {"zero", "first"}))) {
      origin = word;
      return success();
    }
    int64_t microseconds = 0;
    const OptionalParseResult integer = parser.parseOptionalInteger(microseconds);
    if (!integer.has_value())
      return parser.emitError(location, "origin takes zero, first, or whole microseconds");
    origin = std::to_string(microseconds);
    return *integer;
  }

  ParseResult parseSeconds() {
    const SMLoc location = parser.getCurrentLocation();
    const bool isNegative = succeeded(parser.parseOptionalMinus());
    double seconds = 0;
    int64_t whole = 0;
    const OptionalParseResult integer = parser.parseOptionalInteger(whole);
    if (integer.has_value() ? *integer : parser.parseFloat(seconds))
      return failure();
    const double rounded = std::round((seconds + static_cast<double>(whole)) * kSecond);
    if (isNegative || std::isnan(rounded) || rounded < 1 || rounded > kLongestStep)
      return parser.emitError(location, "step takes seconds, from 1.0e-9 to 1.0e6");
    nanoseconds = static_cast<int64_t>(rounded);
    return success();
  }

  ParseResult parseChannels() {
    const SMLoc location = parser.getCurrentLocation();
    SmallVector<int64_t> extents;
    if (parser.parseDimensionList(extents, /*allowDynamic=*/false, /*withTrailingX=*/false))
      return failure();
    if (extents.empty() || extents.size() > 2)
      return parser.emitError(location, "channels takes a count, or WIDTHxHEIGHT");
    width = extents.front();
    height = extents.size() == 2 ? extents.back() : 0;
    return expectPositive(std::ranges::min(extents), location, "channels");
  }

  ParseResult parseCrop() {
    const SMLoc location = parser.getCurrentLocation();
    if (parser.parseDimensionList(crop, /*allowDynamic=*/false, /*withTrailingX=*/false))
      return failure();
    const bool hasSize = crop.size() == 2;
    while (succeeded(parser.parseOptionalPlus()))
      if (parser.parseInteger(crop.emplace_back()))
        return failure();
    if (!hasSize || crop.size() != 4)
      return parser.emitError(location, "crop takes WIDTHxHEIGHT+X+Y");
    return success();
  }

  ParseResult expectPositive(int64_t count, SMLoc location, StringRef key) const {
    if (count < 1)
      return parser.emitError(location) << key << " must be positive";
    return success();
  }

  AsmParser &parser;
  llvm::StringSet<> seen;
  int64_t nanoseconds = 0, steps = 0, width = 0, height = 0, clip = 0;
  std::string origin;
  StringRef unit, polarity;
  SmallVector<int64_t> crop;
};

std::string join(BinningAttr binning, StringRef equals, StringRef separator) {
  SmallVector<std::string> items;
  const auto add = [&](StringRef key, const Twine &value) {
    items.push_back((key + equals + value).str());
  };
  const int64_t step = binning.getStepNanoseconds();
  const std::string fraction = std::to_string(kSecond + step % kSecond);
  const StringRef digits = StringRef(fraction).drop_front().rtrim('0');
  add("step", Twine(step / kSecond) + "." + (digits.empty() ? "0" : digits));
  if (binning.getSteps())
    add("steps", Twine(binning.getSteps()));
  if (binning.getHeight())
    add("channels", Twine(binning.getWidth()) + "x" + Twine(binning.getHeight()));
  else if (binning.getWidth())
    add("channels", Twine(binning.getWidth()));
  if (binning.getClip())
    add("clip", Twine(binning.getClip()));
  if (!binning.getOrigin().empty())
    add("origin", binning.getOrigin());
  if (!binning.getUnit().empty())
    add("unit", binning.getUnit());
  if (!binning.getPolarity().empty())
    add("polarity", binning.getPolarity());
  if (const ArrayRef<int64_t> crop = binning.getCrop(); !crop.empty())
    add("crop", llvm::formatv("{0}x{1}+{2}+{3}", crop[0], crop[1], crop[2], crop[3]));
  return llvm::join(items, separator);
}

} // namespace

Attribute BinningAttr::parse(AsmParser &parser, Type /*type*/) {
  const SMLoc location = parser.getCurrentLocation();
  BinningParser keys{.parser = parser};
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     [&] { return keys.parseKey(); }))
    return {};
  return parser.getChecked<BinningAttr>(location, parser.getContext(), keys.nanoseconds, keys.steps,
                                        keys.width, keys.height, keys.clip, StringRef(keys.origin),
                                        keys.unit, keys.polarity, ArrayRef(keys.crop));
}

void BinningAttr::print(AsmPrinter &printer) const {
  printer << '<' << join(*this, " = ", ", ") << '>';
}

std::string BinningAttr::getText() const { return join(*this, "=", ","); }

LogicalResult BinningAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  int64_t stepNanoseconds, int64_t steps, int64_t width,
                                  int64_t height, int64_t clip, StringRef /*origin*/,
                                  StringRef /*unit*/, StringRef /*polarity*/,
                                  ArrayRef<int64_t> crop) {
  if (stepNanoseconds < 1 || stepNanoseconds > kLongestStep)
    return emitError() << "a binning needs a step, in seconds from 1.0e-9 to 1.0e6";
  const std::array counts{steps, width, height, clip};
  for (const int64_t count : llvm::concat<const int64_t>(counts, crop))
    if (count < 0 || count > INT32_MAX)
      return emitError() << "a binning's counts go up to " << INT32_MAX << ", not " << count;
  if (height && !width)
    return emitError() << "a sensor with a height needs a width";
  if (!crop.empty() && (crop.size() != 4 || crop[0] == 0 || crop[1] == 0))
    return emitError() << "a crop needs a width and a height of at least 1";
  return success();
}

} // namespace snncc::snn
