#include "tests/fuzz/Harness.h"

#include "runtime/formats/cameras/Cameras.h"
#include "runtime/formats/input/InputFile.h"

#include <clocale>
#include <cstdio>
#include <cstdlib>

namespace snncc::fuzz {
namespace {

using formats::ValueKind;

/// A few bytes of events can stand for any number of steps.
constexpr int64_t kMostSamples = 3;
constexpr int64_t kMostSteps = 40;

std::vector<uint8_t> readInChunks(formats::InputFile &input, const formats::Port &port,
                                  int64_t chunk) {
  const int64_t samples = std::min(input.samples(), kMostSamples);
  const int64_t steps = std::min(input.steps(), kMostSteps);
  std::vector<uint8_t> bytes(samples * steps * port.stepBytes());
  for (int64_t step = 0; step < steps; step += chunk) {
    const int64_t count = std::min(chunk, steps - step);
    const formats::InputChunk window = input.read({0, samples}, {step, count});
    for (int64_t sample = 0; sample < samples; ++sample)
      std::copy_n(window.bytes(sample), count * port.stepBytes(),
                  &bytes[(sample * steps + step) * port.stepBytes()]);
  }
  return bytes;
}

void readAsInput(const std::string &path, std::span<const uint8_t> file, const formats::Port &port,
                 const formats::InputFormat &format) {
  attempt([&] {
    formats::InputFile input(path, formats::parseInput(path, view(file), port, format), port,
                             format);
    const std::vector<uint8_t> whole = readInChunks(input, port, kMostSteps);
    require(attempt([&] { require(readInChunks(input, port, 7) == whole, "chunks agree"); }),
            "what is read whole can be read in chunks");
    if (port.kind == ValueKind::Spikes)
      require(std::ranges::max(whole) <= 1, "a spike is 0 or 1");
    if (input.labels())
      readValues(*input.labels());
    input.notes();
  });
}

} // namespace

void require(bool holds, const char *what) {
  if (holds)
    return;
  std::fprintf(stderr, "it does not hold that %s\n", what);
  std::abort();
}

void checkError(const Error &error) {
  static const bool kHasUtf8 = std::setlocale(LC_CTYPE, "C.UTF-8");
  const std::string_view text = error.what();
  require(!error.subject().empty() && !error.cause().empty(), "an error names a file and a cause");
  require(text.size() < 3000, "an error is short");
  require(std::ranges::none_of(text, [](uint8_t c) { return c < ' ' && c != '\n'; }),
          "an error has no control characters");
  require(kHasUtf8, "the locale C.UTF-8 is there");
  require(std::mbstowcs(nullptr, error.what(), 0) != SIZE_MAX, "an error is UTF-8");
}

void readValues(const formats::Array &array) {
  require(std::ssize(array.toDoubles()) == array.size(), "an array has as many values as it says");
}

void readAsSteps(const std::string &path, std::span<const uint8_t> file) {
  const std::vector<formats::Port> parts{{ValueKind::Spikes, {3}, "a"},
                                         {ValueKind::Real, {1}, "b"}};
  readAsInput(path, file, {ValueKind::Spikes, {3}}, {});
  readAsInput(path, file, {ValueKind::Real, {3}}, {.layout = formats::Layout::TimeFirst});
  readAsInput(path, file, {ValueKind::Counts, {1, 3}}, {.packedTime = true});
  readAsInput(path, file, {ValueKind::Real, {4}, "", parts}, {});
  readAsInput(path, file, {ValueKind::Counts, {3}}, {.repeat = 9});
}

void readAsEvents(const std::string &path, std::span<const uint8_t> file) {
  readAsInput(
      path, file, {ValueKind::Spikes, {3}},
      {.binning = formats::Binning{.stepNanoseconds = 1'000'000, .steps = 20, .width = 700}});
  readAsInput(path, file, {ValueKind::Real, {2, 2, 3}},
              {.binning = formats::Binning{.stepNanoseconds = 700, .width = 34, .height = 34}});
  readAsInput(
      path, file, {ValueKind::Real, {3}},
      {.binning = formats::Binning::parse(
           "step=0.001,steps=20,channels=700,clip=2,origin=first,unit=ms,polarity=signed")});
}

void readAsCamera(const std::string &path, std::span<const uint8_t> file) {
  // The binning stops at the first event that it refuses, so the reader also runs alone.
  attempt([&] {
    const auto reader = formats::parseCameraFile(path, view(file))->read(0);
    while (const size_t count = reader->next().size())
      require(count <= formats::EventReader::kMostAtATime, "a reader keeps within its room");
    require(reader->next().empty(), "a reader stays at its end");
  });
  readAsInput(path, file, {ValueKind::Counts, {2, 2, 3}},
              {.binning = formats::Binning::parse("step=0.001,steps=20")});
}

} // namespace snncc::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::vector<uint8_t> file(data, data + size);
  snncc::fuzz::parse(file);
  return 0;
}
