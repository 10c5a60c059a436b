#include "runtime/formats/audio/Audio.h"
#include "runtime/formats/input/InputFile.h"
#include "tests/fuzz/Harness.h"

namespace snncc::fuzz {
namespace {

constexpr int64_t kWidth = 4;
constexpr size_t kMostValues = 1000 * kWidth;

/// The seeds have 8,000 samples a second.
constexpr formats::Binning kBinning{.stepNanoseconds = 500'000};

formats::Port port() { return {formats::ValueKind::Real, {kWidth}}; }

/// NaNs are compared by their bits.
using Values = std::vector<uint32_t>;

void append(Values &values, std::span<const float> more) {
  for (const float value : more)
    values.push_back(std::bit_cast<uint32_t>(value));
}

Values readAsPipe(formats::AudioPipe format, std::span<const uint8_t> file) {
  const auto supply = [&file](std::span<char> room) {
    const size_t count = std::min<size_t>(file.size(), 5);
    std::copy_n(file.begin(), count, room.begin());
    file = file.subspan(count);
    return count;
  };
  formats::AudioSteps steps("x.wav", format, supply, port(), kBinning);
  Values values;
  for (std::array<float, kWidth> step{}; values.size() < kMostValues && steps.next(step);)
    append(values, step);
  return values;
}

Values readAsFile(std::span<const uint8_t> file) {
  const formats::InputFormat format{.binning = kBinning};
  formats::InputFile input("x.wav", formats::parseInput("x.wav", view(file), port(), format),
                           port(), format);
  const int64_t steps = std::min<int64_t>(input.steps(), kMostValues / kWidth);
  Values values;
  append(values, std::span(input.read({0, 1}, {0, steps}).reals(0), steps * kWidth));
  return values;
}

} // namespace

void parse(std::span<uint8_t> file) {
  Values piped;
  Values stored;
  attempt([&] { readAsPipe(formats::AudioPipe::Pcm16, file); });
  attempt([&] { piped = readAsPipe(formats::AudioPipe::Wav, file); });
  attempt([&] { stored = readAsFile(file); });
  // A pipe goes on with a second file.
  const std::string_view text = view(file).text();
  require(piped == stored || text.find("WAVE") != text.rfind("WAVE"),
          "a pipe gives the steps that a file does");
}

} // namespace snncc::fuzz
