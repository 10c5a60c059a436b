// The part of a stream's input that reads the bytes of cameras and microphones.
#include "runtime/runner/stream/StreamInput.h"
#include "runtime/support/Text.h"

namespace snncc::runner {
namespace {

std::unique_ptr<formats::EventFile> asCameraFile(const std::string &name, const Bytes &contents,
                                                 formats::CameraPipe kind) {
  return std::make_unique<formats::SingleSample>([=] {
    auto supply = [bytes = ByteSource(contents)](std::span<char> out) mutable {
      const size_t count = bytes.peekText(out.size()).copy(out.data(), out.size());
      bytes.skip(count);
      return count;
    };
    return formats::readCameraPipe(name, kind, supply);
  });
}

} // namespace

/// Returns the input, after the bytes that an earlier run has left unread. Those are dropped if the
/// input begins anew, with a header that starts as given. Clear `isInHeader` once that is read.
Lines::Supply StreamInput::startBinary(std::string_view headerStart) {
  constexpr size_t kLongestHeader = 1 << 20;
  format.selectSamples(feed.source, 1);
  if (!format.encoding.empty())
    throw Error(feed.source, "--encoding is for CSV, but the input is binary", "leave it out");
  const bool isWordCut = !carried.unread.empty() && !carried.unread.starts_with(headerStart);
  if (!isWordCut || headerStart.empty() || !intake.startsWith(headerStart))
    intake.putBack(carried.unread);
  carried.unread.clear();
  isInHeader = true;
  return [this](std::span<char> out) {
    const size_t count = intake.read(out);
    // To a reader, an end that a later run goes on from is only a pause.
    if (count == 0 && options.isSaved)
      throw Stop();
    if (isInHeader && carried.unread.size() < kLongestHeader)
      carried.unread.append(out.data(), count);
    return count;
  };
}

void StreamInput::readCamera(formats::CameraPipe kind) {
  format.checkFitsEvents(feed.source);
  // Nothing may come for a long time, so a model that takes no events says so first.
  if (!format.binning)
    formats::binnerFor(feed.source, port, format.binning);
  const Lines::Supply supply = startBinary(kind == formats::CameraPipe::Events ? "" : "% ");
  if (wholeFile && !options.isResumed && !options.isSaved)
    return readStored({.events = asCameraFile(feed.source, *wholeFile, kind)});

  const std::unique_ptr<formats::EventReader> reader =
      formats::readCameraPipe(feed.source, kind, supply, carried.decoder);
  isInHeader = false;
  carried.unread.clear();
  startEvents(formats::binningFor(*reader, port, format.binning), reader->fields);
  const EventPosition position = [&](size_t index) { return reader->positionOf(index); };
  try {
    for (std::span<const formats::Event> events; !(events = reader->next()).empty();)
      feed.pushEvents(events, position);
  } catch (...) {
    formats::CameraProgress progress = formats::progressOf(*reader);
    carried.decoder = std::move(progress.decoder);
    carried.unread = std::move(progress.unread);
    throw;
  }
  feed.note(reader->notes());
}

void StreamInput::readSound(formats::AudioPipe kind) {
  format.checkUnpacked(feed.source, "audio");
  if (format.repeat)
    throw Error(feed.source, "audio has a time axis, so it cannot be repeated",
                "leave out --repeat");
  if (feed.isLive())
    throw Error(feed.source, "--live lets time pass between events, but the input is sound",
                "leave out --live: a microphone goes on sending when it is quiet");
  formats::AudioSteps sound(feed.source, kind, startBinary("RIFF"), port, format.binning);
  isInHeader = false;
  isSound = true;
  carried.unread.clear();

  std::vector<float> step(elementCount(port.shape));
  const std::vector<float> earlier = formats::fromSection<float>(carried.audio);
  if (earlier.size() >= step.size())
    throw Error(feed.source, "the saved state holds more sound than a step does", kSaveAgain);
  sound.resume(earlier);
  const auto keepRest = [&] {
    carried.audio = formats::toSection(sound.partial());
    carried.unread = Bytes{sound.unread(), nullptr}.text();
  };
  try {
    while (sound.next(step) && sound.partial().empty()) {
      feed.pushSteps(reinterpret_cast<const uint8_t *>(step.data()), 1);
      carried.audio.clear();
    }
  } catch (const Stop &) {
    keepRest();
    throw;
  }
  keepRest();
  feed.note(sound.notes());
}

void StreamInput::padSound(const Samples &running) {
  if (!isSound && carried.audio.empty())
    return;
  const auto pushPadded = [&](std::string samples) {
    samples.resize(port.stepBytes());
    const std::vector<float> step = formats::fromSection<float>(samples);
    feed.pushSteps(reinterpret_cast<const uint8_t *>(step.data()), 1);
  };
  if (!carried.audio.empty())
    pushPadded(carried.audio);
  for (int64_t missing = running.stepsMissingFromSample(); missing > 0; --missing) {
    if (missing % kStepsBetweenSignals == 0)
      pipes.heedSignals();
    pushPadded({});
  }
}

} // namespace snncc::runner
