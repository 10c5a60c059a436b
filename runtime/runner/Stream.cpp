// `stream`: takes steps or events as they arrive, and prints a line for each window of steps.
#include "runtime/io/Csv.h"
#include "runtime/io/CsvFile.h"
#include "runtime/io/OrderedEvents.h"
#include "runtime/io/StreamState.h"
#include "runtime/io/UnlikelyEvents.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/Files.h"
#include "runtime/runner/Journal.h"

#include <sys/stat.h>
#include <unistd.h>

namespace snncc::runner {
namespace {

using io::concat;

/// Steps or events of a stored file that are taken between two looks for a signal.
constexpr int64_t kPiece = 1024;

/// CSV is read line by line, so that memory stays flat whatever its length.
bool isReadByLine(const std::string &path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode))
    return false;
  const bool canLook = S_ISREG(status.st_mode) && status.st_size > 0;
  return io::isCsv(path, (canLook ? io::mapFile(path) : io::Bytes()).text());
}

void ignoreStop(auto work) {
  try {
    work();
  } catch (const Stop &) { // NOLINT(bugprone-empty-catch): it ends the work, and no more.
  }
}

class Stream {
public:
  Stream(const Model &model, const Options &options, Pipes &pipes)
      : options(options), port(inputPort()), pipes(pipes), lines(pipes),
        windows(model, options, pipes, lines) {
    if (options.loadState) {
      io::StreamState state =
          io::StreamState::parse(*options.loadState, io::mapFile(*options.loadState));
      windows.restore(*options.loadState, state.session);
      csvHeader = std::move(state.csvHeader);
    }
    lateBefore = windows.lateEvents();
    if (options.saveState)
      journal.emplace(windows);
  }

  void readInput() {
    const bool isFile = options.input && options.input != "-";
    ignoreStop([&] {
      if (isFile && !isReadByLine(*options.input))
        return readStored(*options.input, io::openInput(*options.input, port, options.format));
      if (isFile)
        pipes.open(*options.input);
      readRows();
    });
    if (const uint64_t late = windows.lateEvents() - lateBefore; late > 0)
      printNote(
          concat("dropped ", io::counted(static_cast<int64_t>(late), "late event"), " in all"));
  }

  void finishWindow() {
    if (!binner && !windows.hasPendingEvents())
      return ignoreStop([&] { windows.finishSteps(); });
    blameInput([] { return "at the end"; }, [&] { ignoreStop([&] { windows.finishEvents(); }); });
    noteClipping();
  }

  io::StreamState state() { return {windows.save(), csvHeader}; }

  void writeLastLines() {
    ignoreStop([&] { lines.release(); });
  }

  /// After an error, these two leave out the rows that it has shown to be wrong. The second needs
  /// --save-state, and gives whether any row was good.
  void writeGoodLines() {
    try {
      ignoreStop([&] { lines.closeWithout(windows.suspectEvents()); });
    } catch (const io::Error &) { // NOLINT(bugprone-empty-catch): the first error is reported.
    }
  }
  bool rewindToLastGoodRow() { return journal->rewind(windows.suspectEvents()) > 0; }

private:
  void readRows() {
    source = pipes.inputName();
    const std::optional<std::string> regularFile = pipes.regularFile();
    io::CsvReader rows({source, [&](std::span<char> out) { return receive(out); }}, port,
                       csvHeader);
    options.format.checkUnpacked(source, "CSV");
    options.format.selectSamples(source, 1);
    if (rows.needsHeader())
      csvHeader = rows.header();
    if (!rows.eventFields())
      return readStepRows(rows);
    options.format.checkFitsEvents(source);
    // All the events of a regular file are there to be sorted.
    if (regularFile)
      return readStored(source, io::parseCsv(source, io::mapFile(*regularFile), port,
                                             options.format.timeUnit(), csvHeader));
    startEvents(*rows.eventFields());
    while (const std::optional<io::Event> event = rows.nextEvent(options.format.timeUnit()))
      pushEvent(*event, [&] { return rows.lines().position(); });
  }

  void readStepRows(io::CsvReader &rows) {
    std::vector<uint8_t> step(port.stepBytes());
    bool hasSteps = false;
    for (size_t noted = 0; rows.nextStep(step.data()); hasSteps = true) {
      noteEach(std::span(rows.notes()).subspan(noted));
      noted = rows.notes().size();
      for (int64_t shown = 0; shown < options.format.repeat.value_or(1); ++shown) {
        if (shown % kPiece == kPiece - 1)
          pipes.heedSignals();
        pushSteps(step.data(), 1);
      }
    }
    if (!hasSteps && !rows.header().empty())
      printNote(concat(source, ": no row holds numbers"));
  }

  size_t receive(std::span<char> out) {
    if (pipes.isIdle())
      lines.release();
    try {
      return pipes.read(out);
    } catch (const Stop &) {
      if (pipes.isWithinLine())
        printNote(concat(source, ": stopped within a line, which is left out"));
      throw;
    }
  }

  void readStored(std::string path, const io::StoredInput &stored) {
    source = std::move(path);
    const io::Range samples = options.format.selectSamples(
        source, stored.events ? stored.events->samples() : stored.steps->samples());
    if (samples.count != 1)
      throw io::Error(source, concat("stream takes one sample, but the input has ", samples.count),
                      "choose one, as with --samples 0:1");
    // A bad value costs all the steps that are read with it.
    if (stored.steps)
      return forEachRange(stored.steps->steps(), journal ? 1 : kPiece, [&](io::Range steps) {
        if (steps.first % kPiece == 0)
          pipes.heedSignals();
        pushSteps(stored.steps->read(samples, steps).data, steps.count);
      });

    noteEach(stored.events->notes());
    startEvents(stored.events->read(samples.first)->fields);
    // Only the session knows where the steps lie on a clock that has run in earlier runs.
    constexpr io::Binning kByTimeAlone{.stepNanoseconds = 1, .origin = io::TimeOrigin{true}};
    io::OrderedEvents events(*stored.events, samples.first,
                             options.loadState
                                 ? io::Binner(binner->binning().overriddenBy(kByTimeAlone), port)
                                 : *binner);
    for (int64_t count = 0; const io::TimedEvent *next = events.peek(); events.pop()) {
      if (count++ % kPiece == 0)
        pipes.heedSignals();
      pushEvent(next->event, [&] { return concat("sample ", samples.first); });
    }
  }

  void pushSteps(const uint8_t *input, int64_t count) {
    if (windows.hasPendingEvents())
      throw io::Error(source, "the input is steps, but the saved state ends among events",
                      "resume with events, or leave out --load-state");
    windows.pushSteps(input, count);
    if (journal)
      journal->record([this, count, copy = std::vector(input, input + count * port.stepBytes())] {
        windows.pushSteps(copy.data(), count);
      });
  }

  void startEvents(const io::EventFields &fields) {
    binner = io::binnerFor(source, port, options.format.binning);
    noteEach(fields.checkAgainst(*binner, source));
    lines.startHolding();
  }

  void pushEvent(const io::Event &event, auto position) {
    blameInput(position, [&] { windows.pushEvent(event); });
    if (journal)
      journal->record([this, event] { windows.pushEvent(event); });
    lines.finishRow();
    // The start of a stream is judged as a whole, and a wild time by the two events after it.
    if (lines.rows() > io::kTellingEvents && windows.steps() > binner->binning().steps / 100)
      lines.releaseAllBut(2);
    noteClipping();
    if (windows.lateEvents() - lateBefore < nextLateNote)
      return;
    printNote(concat(source, ": ", position(), ": dropped a late event (", nextLateNote,
                     " so far): t is ", io::describeTime(*binner, event.t),
                     ", but its step has been run; send events in the order of their times"));
    nextLateNote *= 10;
  }

  /// The library names the model in its errors, but it is the input that is at fault.
  void blameInput(auto position, auto work) const {
    try {
      work();
    } catch (const ApiError &error) {
      if (error.status != SNNCC_ERROR_INPUT)
        throw;
      const Diagnosis diagnosis(error.what());
      throw io::Error(source, concat(position(), ": ", diagnosis.cause), diagnosis.cure);
    }
  }

  void noteClipping() {
    if (binner && !binner->binning().clip && windows.hasClipped() &&
        !std::exchange(hasNotedClipping, true))
      printNote(concat(source, ": ", io::describeClipping(*binner)));
  }

  void noteEach(std::span<const std::string> notes) const {
    for (const std::string &note : notes)
      printNote(concat(source, ": ", note));
  }

  const Options &options;
  io::Port port;
  Pipes &pipes;
  HeldLines lines;
  Windows windows;
  std::optional<Journal> journal;
  /// The input's name.
  std::string source;
  std::string csvHeader;
  /// Once the input has turned out to be events.
  std::optional<io::Binner> binner;
  /// In the runs before this one.
  uint64_t lateBefore = 0;
  uint64_t nextLateNote = 1;
  bool hasNotedClipping = false;
};

void save(Stream &stream, io::OutputFile &file) {
  stream.state().writeTo(file);
  file.commit();
}

/// A failure here must not hide the error that has led to it.
void saveLastGoodState(Stream &stream, const Options &options, io::OutputFile &file) {
  try {
    // An input that is missing, or is none at all, must not cost the state of an earlier run.
    if (stream.rewindToLastGoodRow() || options.loadState ||
        ::access(options.saveState->c_str(), F_OK) != 0)
      save(stream, file);
  } catch (const std::exception &failure) {
    printNote(concat("the state was not saved: ", failure.what()));
  }
}

} // namespace

ExitCode stream(const Options &given) {
  if (given.readout == Readout::Steps)
    throw io::Error(programName(),
                    "a line of stream holds one readout, so --readout cannot be steps",
                    "for every step, use --window 1");
  Options options = given;
  options.device = given.device.value_or("cpu");

  Pipes pipes;
  const Model model(options);
  options = model.complete(options);
  std::optional<io::OutputFile> stateFile;
  checkWrittenPaths(options, model);
  if (options.saveState)
    stateFile.emplace(*options.saveState);

  Stream stream(model, options, pipes);
  try {
    stream.readInput();
    if (!stateFile)
      stream.finishWindow();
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
