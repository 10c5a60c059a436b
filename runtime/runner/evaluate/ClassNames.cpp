#include "runtime/runner/evaluate/ClassNames.h"

#include "runtime/support/Lines.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

namespace snncc::runner {
namespace {

/// UTF-16 shows itself by its zeros.
bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text.front());
    const size_t length = lead > 0 && lead < 0x80 ? 1 : printableLength(text);
    if (length == 0)
      return false;
    text.remove_prefix(length);
  }
  return true;
}

} // namespace

std::vector<std::string> readClassNames(const std::string &path, int64_t classes) {
  const bool isEmpty = isRegularFile(path) && std::filesystem::is_empty(path);
  Lines lines(path, isEmpty ? Bytes() : mapFile(path));
  std::vector<std::string> names;
  int64_t count = 0;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!isUtf8(*line))
      throw lines.error(fmt::format("{} is not text in UTF-8", quote(*line)),
                        "save the names as UTF-8");
    if (!trim(*line).empty() && count++ < classes)
      names.emplace_back(trim(*line));
  }
  if (count != classes)
    throw Error(path,
                fmt::format("the file has {}, but the model has {} classes", counted(count, "name"),
                            classes),
                classes > count && count > 1 && classes % count == 0
                    ? fmt::format("give a line for each class; if several outputs make one class, "
                                  "give --vote {}",
                                  classes / count)
                    : "give a line for each class, in their order; blank lines do not count");
  return names;
}

} // namespace snncc::runner
