// The part of a stream's input that tells the formats apart, and reads CSV and stored files.
#include "runtime/runner/stream/StreamInput.h"

#include "runtime/formats/csv/CsvReader.h"
#include "runtime/formats/events/SampleTimes.h"
#include "runtime/runner/console/Console.h"
#include "runtime/support/Paths.h"

namespace snncc::runner {
namespace {

Bytes contentsOf(const std::string &path) {
  return isRegularFile(path) && !std::filesystem::is_empty(path) ? mapFile(path) : Bytes();
}

/// CSV and sound are read as a pipe is, so that the end of one file can join the start of the next.
/// Bytes that need --format are refused on that way too.
bool isReadAsPipe(const std::string &path, const InputFormat &format) {
  const Bytes contents = contentsOf(path);
  if (isRegularFile(path))
    return formats::isCsv(path, contents.text(), format) || contents.text().starts_with("RIFF") ||
           hasExtension(path, ".pcm");
  return isStream(path) && (formats::isCsv(path, "", format) || hasExtension(path, ".wav") ||
                            formats::hasCameraExtension(path));
}

/// Text has no such control characters, and UTF-8 no such bytes.
bool looksBinary(std::string_view bytes) {
  return bytes.starts_with("% evt ") || bytes.starts_with("% format EVT") ||
         std::ranges::any_of(bytes, [](uint8_t byte) {
           return byte < '\t' || (byte > '\r' && byte < ' ') || byte > 0xfd;
         });
}

} // namespace

StreamInput::StreamInput(Options given, formats::StreamState &carried, Pipes &pipes,
                         HeldLines &lines, Feed &feed)
    : options(std::move(given)), carried(carried), pipes(pipes), feed(feed),
      intake(pipes, lines, feed) {}

void StreamInput::read() {
  const std::optional<std::string> &path = options.path;
  if (path && !options.pipeFormat && !isReadAsPipe(*path, format)) {
    feed.source = *path;
    return readStored(formats::openInput(*path, port, format));
  }
  if (path)
    pipes.open(*path);
  feed.source = pipes.inputName();
  if (const std::optional<std::string> file = pipes.regularFile())
    wholeFile = contentsOf(*file);
  if (!options.pipeFormat)
    return readPipe();
  switch (*options.pipeFormat) {
  case PipeFormat::Evt2:
    return readCamera(formats::CameraPipe::Evt2);
  case PipeFormat::Evt3:
    return readCamera(formats::CameraPipe::Evt3);
  case PipeFormat::Events:
    return readCamera(formats::CameraPipe::Events);
  case PipeFormat::Wav:
    return readSound(formats::AudioPipe::Wav);
  case PipeFormat::Pcm16:
    return readSound(formats::AudioPipe::Pcm16);
  }
}

/// Reads an input whose format the user has not named.
void StreamInput::readPipe() {
  if (wholeFile && formats::isCameraFile("", wholeFile->text()))
    return readStored(formats::parseInput(feed.source, *wholeFile, port, format));
  if (hasExtension(feed.source, ".wav") || intake.startsWith("RIFF"))
    return readSound(formats::AudioPipe::Wav);
  readRows();
}

void StreamInput::readRows() {
  bool isBinary = false;
  bool hasZero = false;
  const auto refuseBinary = [&] {
    return Error(feed.source, "expected CSV, but this is not text in UTF-8",
                 fmt::format("for a camera or a microphone, give --format "
                             "evt2|evt3|events|wav|pcm16, or name its file; for CSV, {}",
                             kNameEncoding));
  };
  const auto supply = [&](std::span<char> out) {
    // Silence has no line end, so the reader would wait for one.
    if (hasZero && !hasRows)
      throw refuseBinary();
    const std::string_view piece(out.data(), intake.read(out));
    if (!hasRows && format.encoding.empty()) {
      isBinary |= looksBinary(piece);
      hasZero |= piece.find('\0') != std::string_view::npos;
    }
    return piece.size();
  };
  try {
    formats::CsvReader rows({feed.source, supply, format.encoding}, port, carried.csvHeader);
    format.checkUnpacked(feed.source, "CSV");
    format.selectSamples(feed.source, 1);
    if (!rows.head.header.empty())
      carried.csvHeader = rows.head.header;
    if (!rows.head.fields)
      return readStepRows(rows);
    hasRows = true;
    format.checkFitsEvents(feed.source);
    // All the events of a regular file are there to be sorted.
    if (wholeFile)
      return readStored(
          formats::parseCsv(feed.source, *wholeFile, port, format, carried.csvHeader));
    startEvents(formats::binnerFor(feed.source, port, format.binning).binning(), *rows.head.fields);
    const EventPosition position = [&](size_t) {
      return fmt::format("line {}", rows.text.number());
    };
    while (const std::optional<formats::Event> event = rows.nextEvent(format.timeUnit()))
      feed.pushEvents({&*event, 1}, position);
  } catch (const Error &) {
    if (isBinary && !hasRows)
      throw refuseBinary();
    throw;
  } catch (const Stop &) {
    if (pipes.isWithinLine())
      printNote(fmt::format("{}: stopped within a line, which is left out", feed.source));
    throw;
  }
}

void StreamInput::readStepRows(formats::CsvReader &rows) {
  std::vector<uint8_t> step(port.stepBytes());
  for (size_t noted = 0; rows.nextStep(step.data());) {
    hasRows = true;
    feed.note(std::span(rows.notes).subspan(noted));
    noted = rows.notes.size();
    for (int64_t shown = 0; shown < format.repeat.value_or(1); ++shown) {
      if (shown % kStepsBetweenSignals == kStepsBetweenSignals - 1)
        pipes.heedSignals();
      pushSteps(step.data(), 1);
    }
  }
  if (!hasRows && rows.text.number() > 0)
    printNote(fmt::format("{}: no row holds numbers", feed.source));
}

void StreamInput::readStored(const formats::StoredInput &stored) {
  const Range samples = format.selectSamples(feed.source, stored.events ? stored.events->samples()
                                                                        : stored.steps->samples());
  if (samples.count != 1)
    throw Error(feed.source,
                fmt::format("stream takes one sample, but the input has {}", samples.count),
                "choose one, as with --samples 0:1");
  if (stored.events)
    return readStoredEvents(*stored.events, samples.first);
  // A bad value loses all the steps that are read with it, so a journal takes one at a time.
  forEachRange(stored.steps->steps(),
               options.isSaved ? 1 : options.chunk.value_or(kStepsBetweenSignals),
               [&](Range steps) {
                 if (steps.first % kStepsBetweenSignals < steps.count)
                   pipes.heedSignals();
                 pushSteps(stored.steps->read(samples, steps).data, steps.count);
               });
}

void StreamInput::readStoredEvents(const formats::EventFile &file, int64_t sample) {
  constexpr int64_t kBatchesBetweenSignals = 16;
  feed.note(file.notes());
  const std::unique_ptr<formats::EventReader> reader = file.read(sample);
  Binning binning = formats::binningFor(*reader, port, format.binning);
  startEvents(binning, reader->fields);
  // Only the session knows where the steps lie on a clock that has run before this input began.
  if (options.isResumed || feed.isLive())
    binning = binning.overriddenBy({.stepNanoseconds = 1, .origin = formats::TimeOrigin{true}});
  formats::OrderedEvents ordered(file, sample, formats::Binner(binning, port));
  feed.note(ordered.times().notes);

  const EventPosition position = [&](size_t) { return fmt::format("sample {}", sample); };
  std::vector<formats::Event> events;
  for (int64_t batch = 0; ordered.peek(); ++batch) {
    if (batch % kBatchesBetweenSignals == 0)
      pipes.heedSignals();
    const std::span<const formats::TimedEvent> some = ordered.peekSome();
    events.resize(some.size());
    std::ranges::transform(some, events.begin(), &formats::TimedEvent::event);
    ordered.pop(some.size());
    feed.pushEvents(events, position);
  }
}

void StreamInput::startEvents(const Binning &binning, const formats::EventFields &fields) {
  if (!carried.clock.empty() && !feed.isLive())
    throw Error(feed.source,
                "the saved state counts time as --live does, and not as the sensor does",
                "resume with --live, or leave out --load-state");
  checkEndsOutsideSound();
  feed.startEvents(formats::Binner(binning, port), fields);
}

void StreamInput::pushSteps(const uint8_t *input, int64_t count) {
  checkEndsOutsideSound();
  feed.pushSteps(input, count);
}

void StreamInput::checkEndsOutsideSound() const {
  if (!carried.audio.empty())
    throw Error(feed.source, "the saved state ends within a step of sound, but this is not sound",
                "resume with --format wav or pcm16, or leave out --load-state");
}

} // namespace snncc::runner
