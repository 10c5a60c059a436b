// EVT2, EVT3 and .dat as files, and the three formats of a camera's pipe.
#include "runtime/formats/cameras/Cameras.h"
#include "tests/fuzz/Harness.h"

namespace snncc::fuzz {
namespace {

using formats::CameraPipe;

std::vector<int64_t> readAsPipe(CameraPipe format, std::span<const uint8_t> file, size_t piece) {
  const auto supply = [&](std::span<char> room) {
    const size_t count = std::min({file.size(), piece, room.size()});
    std::copy_n(file.begin(), count, room.begin());
    file = file.subspan(count);
    return count;
  };
  std::vector<int64_t> values;
  attempt([&] {
    const auto reader = formats::readCameraPipe("-", format, supply);
    for (std::span<const formats::Event> events; !(events = reader->next()).empty();)
      for (const auto [t, x, y, p] : events)
        values.insert(values.end(), {t, x, y, p});
  });
  return values;
}

} // namespace

void parse(std::span<uint8_t> file) {
  readAsCamera("x.raw", file);
  readAsCamera("x.dat", file);
  for (const CameraPipe format : {CameraPipe::Evt2, CameraPipe::Evt3, CameraPipe::Events})
    require(readAsPipe(format, file, 3) == readAsPipe(format, file, file.size()),
            "a pipe gives the same events, in whatever pieces it arrives");
}

} // namespace snncc::fuzz
