// How a model's binning is written.
#include "dialect/Ops.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSet.h"

#include <cmath>

using namespace mlir;

namespace snncc::snn {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

/// Up to it, a double tells nanoseconds apart.
constexpr int64_t kLongestStep = 1'000'000 * kSecond;

/// Reads the keys of a binning, in any order.
struct BinningParser {
  ParseResult parseKey() {
    const SMLoc location = parser.getCurrentLocation();
    StringRef key;
    if (failed(parser.parseOptionalKeyword(&key, {"step", "steps", "channels", "clip"})))
      return parser.emitError(location, "expected one of: step, steps, channels, clip");
    if (!seen.insert(key).second)
      return parser.emitError(location) << key << " is given twice";
    if (parser.parseEqual())
      return failure();
    if (key == "step")
      return parseSeconds();
    if (key == "channels")
      return parseChannels();
    int64_t &count = key == "steps" ? steps : clip;
    return failure(parser.parseInteger(count) || expectPositive(count, location, key));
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

  ParseResult expectPositive(int64_t count, SMLoc location, StringRef key) const {
    if (count < 1)
      return parser.emitError(location) << key << " must be positive";
    return success();
  }

  AsmParser &parser;
  llvm::StringSet<> seen;
  int64_t nanoseconds = 0, steps = 0, width = 0, height = 0, clip = 0;
};

} // namespace

Attribute BinningAttr::parse(AsmParser &parser, Type /*type*/) {
  const SMLoc location = parser.getCurrentLocation();
  BinningParser keys{.parser = parser};
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     [&] { return keys.parseKey(); }))
    return {};
  return parser.getChecked<BinningAttr>(location, parser.getContext(), keys.nanoseconds, keys.steps,
                                        keys.width, keys.height, keys.clip);
}

void BinningAttr::print(AsmPrinter &printer) const {
  const std::string fraction = std::to_string(kSecond + getStepNanoseconds() % kSecond);
  const StringRef digits = StringRef(fraction).drop_front().rtrim('0');
  printer << "<step = " << getStepNanoseconds() / kSecond << '.' << (digits.empty() ? "0" : digits);
  if (getSteps())
    printer << ", steps = " << getSteps();
  if (getWidth())
    printer << ", channels = " << getWidth();
  if (getHeight())
    printer << 'x' << getHeight();
  if (getClip())
    printer << ", clip = " << getClip();
  printer << '>';
}

LogicalResult BinningAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  int64_t stepNanoseconds, int64_t steps, int64_t width,
                                  int64_t height, int64_t clip) {
  if (stepNanoseconds < 1 || stepNanoseconds > kLongestStep)
    return emitError() << "a binning needs a step, in seconds from 1.0e-9 to 1.0e6";
  for (const int64_t count : {steps, width, height, clip})
    if (count < 0 || count > INT32_MAX)
      return emitError() << "a binning's counts go up to " << INT32_MAX << ", not " << count;
  if (height && !width)
    return emitError() << "a sensor with a height needs a width";
  return success();
}

} // namespace snncc::snn
