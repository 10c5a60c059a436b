// `stream`: takes steps or events as they arrive, and prints a line for each sample.
#include "runtime/formats/StreamState.h"
#include "runtime/formats/csv/CsvReader.h"
#include "runtime/formats/events/SampleTimes.h"
#include "runtime/formats/events/UnlikelyEvents.h"
#include "runtime/formats/input/InputFile.h"
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Console.h"
#include "runtime/runner/evaluate/Evaluate.h"
#include "runtime/runner/evaluate/Files.h"
#include "runtime/runner/stream/Journal.h"
#include "runtime/support/Paths.h"

#include <unistd.h>

namespace snncc::runner {
namespace {

/// This many steps or events of a stored file are taken between two checks for a signal.
constexpr int64_t kPiece = 1024;

/// CSV is read line by line, so that memory stays flat whatever its length.
bool isReadByLine(const std::string &path, const InputFormat &format) {
  const bool canLook = isRegularFile(path) && !std::filesystem::is_empty(path);
  return (isRegularFile(path) || isStream(path)) &&
         formats::isCsv(path, (canLook ? mapFile(path) : Bytes()).text(), format);
}

void ignoreStop(auto work) {
  try {
    work();
  } catch (const Stop &) { // NOLINT(bugprone-empty-catch): it ends the work, and no more.
  }
}

class Stream {
public:
  Stream(const LoadedModel &model, const StreamOptions &options, Pipes &pipes)
      : options(options), format(model.withOwnBinning(options.input.format)), port(inputPort()),
        pipes(pipes), lines(pipes), running(model, options.samples, format, pipes, lines) {
    if (options.loadState) {
      formats::StreamState state =
          formats::StreamState::parse(*options.loadState, mapFile(*options.loadState));
      running.restore(*options.loadState, state.session);
      csvHeader = std::move(state.csvHeader);
    }
    lateBefore = running.lateEvents();
    if (options.saveState)
      journal.emplace(running);
  }

  void readInput() {
    const bool isFile = options.input.path && options.input.path != "-";
    ignoreStop([&] {
      if (isFile && !isReadByLine(*options.input.path, format))
        return readStored(*options.input.path,
                          formats::openInput(*options.input.path, port, format));
      if (isFile)
        pipes.open(*options.input.path);
      readRows();
    });
    if (const uint64_t late = running.lateEvents() - lateBefore; late > 0)
      printNote(
          fmt::format("dropped {} in all", counted(static_cast<int64_t>(late), "late event")));
  }

  void finishLine() {
    if (!binner && !running.hasPendingEvents())
      return ignoreStop([&] { running.finishSteps(); });
    blameInput([] { return "at the end"; }, [&] { ignoreStop([&] { running.finishEvents(); }); });
    noteClipping();
  }

  formats::StreamState state() { return {running.save(), csvHeader}; }

  void writeLastLines() {
    ignoreStop([&] { lines.release(); });
  }

  /// After an error, these two leave out the rows that it has shown to be wrong. The second needs
  /// --save-state, and gives whether any row was good.
  void writeGoodLines() {
    try {
      ignoreStop([&] { lines.closeWithout(running.suspectEvents()); });
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): the first error is reported.
    }
  }
  bool rewindToLastGoodRow() { return journal->rewind(running.suspectEvents()) > 0; }

private:
  void readRows() {
    source = pipes.inputName();
    const std::optional<std::string> regularFile = pipes.regularFile();
    formats::CsvReader rows(
        {source, [&](std::span<char> out) { return receive(out); }, format.encoding}, port,
        csvHeader);
    format.checkUnpacked(source, "CSV");
    format.selectSamples(source, 1);
    if (!rows.head.header.empty())
      csvHeader = rows.head.header;
    if (!rows.head.fields)
      return readStepRows(rows);
    format.checkFitsEvents(source);
    // All the events of a regular file are there to be sorted.
    if (regularFile)
      return readStored(source,
                        formats::parseCsv(source, mapFile(*regularFile), port, format, csvHeader));
    startEvents(*rows.head.fields);
    while (const std::optional<formats::Event> event = rows.nextEvent(format.timeUnit()))
      pushEvent(*event, [&] { return fmt::format("line {}", rows.text.number()); });
  }

  void readStepRows(formats::CsvReader &rows) {
    std::vector<uint8_t> step(port.stepBytes());
    bool hasSteps = false;
    for (size_t noted = 0; rows.nextStep(step.data()); hasSteps = true) {
      noteEach(std::span(rows.notes).subspan(noted));
      noted = rows.notes.size();
      for (int64_t shown = 0; shown < format.repeat.value_or(1); ++shown) {
        if (shown % kPiece == kPiece - 1)
          pipes.heedSignals();
        pushSteps(step.data(), 1);
      }
    }
    if (!hasSteps && rows.text.number() > 0)
      printNote(fmt::format("{}: no row holds numbers", source));
  }

  size_t receive(std::span<char> out) {
    if (pipes.isIdle())
      lines.release();
    try {
      return pipes.read(out);
    } catch (const Stop &) {
      if (pipes.isWithinLine())
        printNote(fmt::format("{}: stopped within a line, which is left out", source));
      throw;
    }
  }

  void readStored(std::string path, const formats::StoredInput &stored) {
    source = std::move(path);
    const Range samples = format.selectSamples(source, stored.events ? stored.events->samples()
                                                                     : stored.steps->samples());
    if (samples.count != 1)
      throw Error(source,
                  fmt::format("stream takes one sample, but the input has {}", samples.count),
                  "choose one, as with --samples 0:1");
    // A bad value loses all the steps that are read with it, so a journal takes one at a time.
    if (stored.steps)
      return forEachRange(stored.steps->steps(), journal ? 1 : options.chunk.value_or(kPiece),
                          [&](Range steps) {
                            if (steps.first % kPiece < steps.count)
                              pipes.heedSignals();
                            pushSteps(stored.steps->read(samples, steps).data, steps.count);
                          });

    noteEach(stored.events->notes());
    startEvents(stored.events->read(samples.first)->fields);
    // Only the session knows where the steps lie on a clock that has run in earlier runs.
    constexpr Binning kByTimeAlone{.stepNanoseconds = 1, .origin = formats::TimeOrigin{true}};
    formats::OrderedEvents events(
        *stored.events, samples.first,
        options.loadState ? formats::Binner(binner->binning().overriddenBy(kByTimeAlone), port)
                          : *binner);
    for (int64_t count = 0; const formats::TimedEvent *next = events.peek(); events.pop()) {
      if (count++ % kPiece == 0)
        pipes.heedSignals();
      pushEvent(next->event, [&] { return fmt::format("sample {}", samples.first); });
    }
  }

  void pushSteps(const uint8_t *input, int64_t count) {
    if (running.hasPendingEvents())
      throw Error(source, "the input is steps, but the saved state ends among events",
                  "resume with events, or leave out --load-state");
    running.pushSteps(input, count);
    if (journal)
      journal->record([this, count, copy = std::vector(input, input + count * port.stepBytes())] {
        running.pushSteps(copy.data(), count);
      });
  }

  void startEvents(const formats::EventFields &fields) {
    binner = formats::binnerFor(source, port, format.binning);
    noteEach(fields.checkAgainst(*binner, source));
    lines.startHolding();
  }

  void pushEvent(const formats::Event &event, auto position) {
    blameInput(position, [&] { running.pushEvent(event); });
    if (journal)
      journal->record([this, event] { running.pushEvent(event); });
    lines.finishRow();
    // The start of a stream is judged as a whole, and a wild time by the two events after it.
    if (lines.rows() > formats::kTellingEvents && running.steps() > binner->binning().steps / 100)
      lines.releaseAllBut(2);
    noteClipping();
    if (running.lateEvents() - lateBefore < nextLateNote)
      return;
    printNote(fmt::format("{}: {}: dropped a late event ({} so far): t is {}, but its step has "
                          "been run; send events in the order of their times",
                          source, position(), nextLateNote,
                          formats::describeTime(*binner, event.t)));
    nextLateNote *= 10;
  }

  /// The library names the model in its errors, but it is the input that is at fault.
  void blameInput(auto position, auto work) const {
    try {
      work();
    } catch (const Error &error) {
      if (error.status != SNNCC_ERROR_INPUT)
        throw;
      throw Error(source, fmt::format("{}: {}", position(), error.cause()), error.note());
    }
  }

  void noteClipping() {
    if (binner && !binner->binning().clip && running.hasClipped() &&
        !std::exchange(hasNotedClipping, true))
      printNote(fmt::format("{}: {}", source, formats::describeClipping(*binner)));
  }

  void noteEach(std::span<const std::string> notes) const {
    for (const std::string &note : notes)
      printNote(fmt::format("{}: {}", source, note));
  }

  const StreamOptions &options;
  InputFormat format;
  Port port;
  Pipes &pipes;
  HeldLines lines;
  Samples running;
  std::optional<Journal> journal;
  /// The input's name.
  std::string source;
  std::string csvHeader;
  /// This is set once the input has turned out to be events.
  std::optional<formats::Binner> binner;
  /// The number of late events in the runs before this one.
  uint64_t lateBefore = 0;
  uint64_t nextLateNote = 1;
  bool hasNotedClipping = false;
};

void save(Stream &stream, OutputFile &file) {
  stream.state().writeTo(file);
  file.commit();
}

/// A failure here must not hide the error that has led to it.
void saveLastGoodState(Stream &stream, const StreamOptions &options, OutputFile &file) {
  try {
    // An input that is missing or unreadable must not overwrite the state of an earlier run.
    if (stream.rewindToLastGoodRow() || options.loadState ||
        ::access(options.saveState->c_str(), F_OK) != 0)
      save(stream, file);
  } catch (const std::exception &failure) {
    printNote(fmt::format("the state was not saved: {}", failure.what()));
  }
}

} // namespace

ExitCode stream(const StreamOptions &options) {
  if (options.samples.readout == Readout::Steps)
    throw Error(programName(), "a line of stream holds one readout, so --readout cannot be steps",
                "for every step, use --window 1");
  ModelOptions where = options.model;
  where.device = where.device.value_or("cpu");

  Pipes pipes;
  const LoadedModel model(where);
  checkWrittenPaths(
      model, {{options.input.path, "the input"}, {options.saveState, "the state", "--save-state"}},
      "the stream's lines");
  std::optional<OutputFile> stateFile;
  if (options.saveState)
    stateFile.emplace(*options.saveState);

  Stream stream(model, options, pipes);
  try {
    stream.readInput();
    if (!stateFile)
      stream.finishLine();
    stream.writeLastLines();
  } catch (const std::exception &) {
    stream.writeGoodLines();
    if (stateFile)
      saveLastGoodState(stream, options, *stateFile);
    throw;
  }
  if (stateFile)
    save(stream, *stateFile);
  return ExitCode::Done;
}

} // namespace snncc::runner
