#include "runtime/support/Lines.h"
#include "tests/fuzz/Harness.h"

namespace snncc::fuzz {
namespace {

void compareWithPipe(std::span<const uint8_t> file) {
  Lines whole("x.csv", view(file));
  Lines arriving("x.csv", [&file](std::span<char> room) {
    const size_t count = std::min<size_t>(file.size(), 5);
    std::copy_n(file.begin(), count, room.begin());
    file = file.subspan(count);
    return count;
  });
  for (bool hasMore = true; hasMore;) {
    const std::optional<std::string_view> line = whole.next();
    require(arriving.next() == line, "a pipe gives the lines that a file does");
    hasMore = line.has_value();
  }
}

} // namespace

void parse(std::span<uint8_t> file) {
  compareWithPipe(file);
  readAsSteps("x.csv", file);
  readAsEvents("x.csv", file);
}

} // namespace snncc::fuzz
