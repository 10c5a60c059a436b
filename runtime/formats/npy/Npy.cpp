#include "runtime/formats/npy/Npy.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

namespace snncc::formats {
namespace {

inline constexpr std::string_view kSaveAsNumbers =
    "save a plain array of booleans, integers or floats, as with x.astype('float32')";

/// After parsing, every field is set. The shape is unchecked.
struct NpyHeader {
  std::optional<DType> dtype;
  std::optional<bool> fortranOrder;
  std::optional<Shape> shape;
  bool bigEndian = false;
  std::vector<NpyField> fields;
  int64_t recordSize = 0;
  /// The offset at which the array's data starts.
  size_t end = 0;
};

/// This is NumPy's own limit.
constexpr size_t kMostAxes = 64;

std::string_view withoutByteOrder(std::string_view descr) {
  return descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
}

/// Parses a Python literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }.
class HeaderParser {
public:
  HeaderParser(const ArrayLocation &location, std::string_view text)
      : location(location), rest(text) {}

  NpyHeader parse() {
    NpyHeader header;
    expect("{");
    parseItemsUntil("}", [&] {
      const std::string_view key = parseString();
      expect(":");
      if (key == "descr")
        parseDescr(header);
      else if (key == "fortran_order")
        header.fortranOrder = parseBool();
      else if (key == "shape")
        header.shape = parseShape();
      else
        throw damaged(fmt::format("unknown key {}", quote(key)));
    });
    skipSpace();
    if (!rest.empty())
      throw expected("its end");
    if (!header.dtype || !header.fortranOrder.has_value() || !header.shape)
      throw damaged("it must give 'descr', 'fortran_order' and 'shape'");
    return header;
  }

private:
  Error damaged(std::string_view detail) const {
    return location.error(fmt::format("the .npy header is damaged: {}", detail));
  }

  Error expected(std::string_view what) const {
    return damaged(fmt::format("expected {} at {}", what, quote(rest.substr(0, 16))));
  }

  void skipSpace() { rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size())); }

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      throw expected(quote(token));
  }

  void parseItemsUntil(std::string_view closer, auto parseItem) {
    while (!accept(closer)) {
      parseItem();
      if (!accept(","))
        return expect(closer);
    }
  }

  std::string_view parseString() {
    const std::string_view delimiter = accept("'") ? "'" : accept("\"") ? "\"" : "";
    if (delimiter.empty())
      throw expected("a string");
    size_t length = 0;
    while (length < rest.size() && rest[length] != delimiter.front())
      length += rest[length] == '\\' ? 2 : 1;
    const std::string_view text = rest.substr(0, length);
    rest.remove_prefix(text.size());
    expect(delimiter);
    return text;
  }

  bool parseBool() {
    if (accept("True"))
      return true;
    expect("False");
    return false;
  }

  Shape parseShape() {
    Shape shape;
    expect("(");
    parseItemsUntil(")", [&] {
      if (shape.size() == kMostAxes)
        throw damaged(fmt::format("the shape has over {} axes", kMostAxes));
      const auto [end, problem] =
          std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back());
      if (problem == std::errc::result_out_of_range)
        throw damaged("the shape is too large");
      if (problem != std::errc())
        throw expected("a size");
      rest.remove_prefix(end - rest.data());
    });
    return shape;
  }

  void parseDescr(NpyHeader &header) {
    if (accept("[")) {
      header.dtype = DType::UInt8;
      parseItemsUntil("]", [&] { parseField(header); });
      if (header.recordSize == 0)
        throw damaged("the records are empty");
      return;
    }
    const std::string_view descr = parseString();
    header.bigEndian = descr.starts_with('>');
    header.dtype = dtypeOf(withoutByteOrder(descr));
    if (!header.dtype)
      throw unreadable(descr);
  }

  /// Gives the title, which most fields lack, and the name.
  std::pair<std::string_view, std::string_view> parseFieldName() {
    if (!accept("("))
      return {"", parseString()};
    const std::string_view title = parseString();
    expect(",");
    const std::string_view name = parseString();
    expect(")");
    return {title, name};
  }

  /// Parses a field such as ('t', '<i8') or ('size', '<u2', (3,)). Padding is a nameless field.
  void parseField(NpyHeader &header) {
    constexpr int64_t kLargestField = 1 << 24;
    expect("(");
    const auto [title, name] = parseFieldName();
    expect(",");
    if (accept("["))
      throw location.error("records within records cannot be read",
                           "save flat records of t, x, y, p");
    const std::string_view descr = parseString();
    const std::string_view code = withoutByteOrder(descr);
    const Shape shape = accept(",") ? parseShape() : Shape();
    expect(")");

    // A date or a duration has its unit after the size, as in 'm8[us]'.
    int64_t size = code.empty() ? -1 : parseWhole(code.substr(1, code.find('[') - 1)).value_or(-1);
    if (size < 0 || size > kLargestField || code.starts_with('O'))
      throw unreadable(descr);
    size *= code.starts_with('U') ? sizeof(char32_t) : 1;
    for (const int64_t extent : shape)
      if (extent < 0 || __builtin_mul_overflow(size, extent, &size) || size > kLargestField)
        throw damaged(fmt::format("the field {} has the shape {}", quote(name), shape));
    const std::optional<DType> dtype = dtypeOf(code);
    header.fields.push_back({std::string(name),
                             dtype && sizeOf(*dtype) == size ? dtype : std::nullopt,
                             header.recordSize, descr.starts_with('>'), std::string(title)});
    header.recordSize += size;
  }

  Error unreadable(std::string_view descr) const {
    const std::string_view code = withoutByteOrder(descr);
    const std::string kind = code.starts_with('O') ? "object arrays"
                             : code.starts_with('c')
                                 ? "complex arrays"
                                 : fmt::format("arrays of dtype {}", quote(descr));
    return location.error(fmt::format("{} cannot be read", kind), kSaveAsNumbers);
  }

  const ArrayLocation &location;
  std::string_view rest;
};

NpyHeader parseNpyHeader(const ArrayLocation &location, std::string_view text) {
  if (!kNpyMagic.starts_with(text.substr(0, kNpyMagic.size())))
    throw location.error("this is not in .npy format", "write it with numpy.save");

  size_t offset = 0;
  const auto take = [&](size_t count) {
    if (text.size() - offset < count)
      throw location.error("the .npy header is cut short", kSaveAgain);
    offset += count;
    return text.substr(offset - count, count);
  };
  take(kNpyMagic.size());
  const uint8_t major = take(1).front();
  const uint8_t minor = take(1).front();
  if (major < 1 || major > 3 || minor != 0)
    throw location.error(fmt::format(".npy version {}.{} is not one of 1.0 to 3.0", major, minor));

  uint32_t length = 0;
  const std::string_view lengthField = take(major == 1 ? 2 : 4);
  std::memcpy(&length, lengthField.data(), lengthField.size());
  if (offset + length > kLongestNpyHeader)
    throw location.error(fmt::format("the .npy header is damaged: it claims {} bytes", length));

  NpyHeader header = HeaderParser(location, take(length)).parse();
  header.end = offset;
  return header;
}

} // namespace

const Array &NpyContents::numbers() const {
  if (!fields.empty())
    throw array.location().error("structured arrays cannot be read here", kSaveAsNumbers);
  return array;
}

Array parseNpy(const ArrayLocation &location, const Bytes &contents) {
  return parseNpyContents(location, contents).numbers();
}

NpyContents parseNpyContents(const ArrayLocation &location, std::string_view head,
                             const LazyBytes &contents) {
  NpyHeader header = parseNpyHeader(location, head);
  if (!header.fields.empty()) {
    if (header.shape->size() != 1)
      throw location.error(
          fmt::format("a structured array must have one axis, but its shape is {}", *header.shape),
          "save one sample to a file, or all in an event .npz");
    header.shape->push_back(header.recordSize);
    header.fortranOrder = false;
  }
  return {Array(location, contents.withoutFirst(header.end), *header.dtype,
                std::move(*header.shape),
                {.fortranOrder = *header.fortranOrder, .bigEndian = header.bigEndian}),
          std::move(header.fields)};
}

} // namespace snncc::formats
