#include "compiler/import/Messages.h"

namespace snncc {

std::string listNames(llvm::ArrayRef<std::string> names) {
  constexpr size_t kMostListed = 24;
  if (names.empty())
    return "none";
  if (names.size() == 1)
    return quote(names.front());
  const bool isCut = names.size() > kMostListed;
  std::string list;
  for (const std::string &name : names.drop_back().take_front(kMostListed))
    appendItem(list, quote(name));
  return fmt::format("{} and {}", list,
                     isCut ? fmt::format("{} more", names.size() - kMostListed)
                           : quote(names.back()));
}

std::string suggestName(llvm::StringRef wanted, llvm::ArrayRef<std::string> names) {
  if (names.size() < 2)
    return names.empty() ? "there are none" : "there is only " + listNames(names);
  // The distance takes quadratic time, and a file can hold names of any length.
  constexpr size_t kLongestCompared = 256;
  const std::string &closest = *std::ranges::min_element(names, {}, [&](llvm::StringRef name) {
    return name.take_front(kLongestCompared)
        .edit_distance_insensitive(wanted.take_front(kLongestCompared));
  });
  return fmt::format("the closest is {}, of {}", quote(closest), listNames(names));
}

std::string describePosition(llvm::ArrayRef<int64_t> shape, int64_t index) {
  Shape position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return shape.empty() ? "" : fmt::format(" at {}", position);
}

} // namespace snncc
