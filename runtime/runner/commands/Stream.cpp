// `stream`: takes steps, events or sound as they arrive, and prints a line for each sample.
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Console.h"
#include "runtime/runner/evaluate/Files.h"

#include <unistd.h>

namespace snncc::runner {
namespace {

InputFormat formatFor(const LoadedModel &model, const StreamOptions &options) {
  InputFormat format = model.withOwnBinning(options.input.format);
  if (!options.isLive)
    return format;
  if (!format.binning || format.binning->stepNanoseconds == 0)
    throw Error(programName(), "--live needs the length of a step, but the model has no binning",
                "give it, as with --binning step=0.001");
  format.binning->origin = formats::TimeOrigin();
  return format;
}

StreamInput::Options inputOptionsFor(const StreamOptions &options, const InputFormat &format) {
  return {.path = options.input.path == "-" ? std::nullopt : options.input.path,
          .format = format,
          .pipeFormat = options.pipeFormat,
          .chunk = options.chunk,
          .isResumed = options.loadState.has_value(),
          .isSaved = options.saveState.has_value()};
}

formats::StreamState resume(Samples &running, const std::optional<std::string> &path) {
  if (!path)
    return {};
  formats::StreamState state = formats::StreamState::parse(*path, mapFile(*path));
  running.restore(*path, state);
  return state;
}

class Stream {
public:
  Stream(const LoadedModel &model, const StreamOptions &options, Pipes &pipes,
         std::chrono::steady_clock::time_point start)
      : format(formatFor(model, options)), decision(options.decision, options.readout),
        lines(pipes), running(model, options.samples, format, decision, pipes, lines),
        loaded(resume(running, options.loadState)), carried(loaded),
        feed(running, lines, /*keepsJournal=*/options.saveState.has_value()),
        input(inputOptionsFor(options, format), carried, pipes, lines, feed) {
    if (!options.isLive)
      return;
    feed.goLive(*format.binning, start);
    carried.clock = "live";
  }

  void readInput() {
    ignoreStop([&] { input.read(); });
    feed.noteTotals();
  }

  void finishLine() {
    ignoreStop([&] {
      input.padSound(running);
      feed.finishLine();
    });
  }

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
  bool rewindToLastGoodRow() {
    const bool hasGoodRow = feed.rewindToLastGoodRow();
    carried.unread = hasGoodRow ? "" : loaded.unread;
    carried.decoder = hasGoodRow ? carried.decoder : loaded.decoder;
    return hasGoodRow;
  }

  void save(OutputFile &file) {
    formats::StreamState own = running.save();
    carried.session = std::move(own.session);
    carried.tally = std::move(own.tally);
    carried.writeTo(file);
    file.commit();
  }

private:
  InputFormat format;
  Decision decision;
  HeldLines lines;
  Samples running;
  /// What the last run has handed on to this one, and what this one hands on to the next.
  formats::StreamState loaded;
  formats::StreamState carried;
  Feed feed;
  StreamInput input;
};

/// A failure here must not hide the error that has led to it.
void saveLastGoodState(Stream &stream, const StreamOptions &options, OutputFile &file) {
  try {
    // An input that is missing or unreadable must not overwrite the state of an earlier run.
    if (stream.rewindToLastGoodRow() || options.loadState ||
        ::access(options.saveState->c_str(), F_OK) != 0)
      stream.save(file);
  } catch (const std::exception &failure) {
    printNote(fmt::format("the state was not saved: {}", failure.what()));
  }
}

} // namespace

ExitCode stream(const StreamOptions &options) {
  const auto start = std::chrono::steady_clock::now();
  if (options.readout == Readout::Steps)
    throw Error(programName(), "a line of stream holds one readout, so --readout cannot be steps",
                "for every step, use --window 1");
  ModelOptions where = options.model;
  where.device = where.device.value_or("cpu");

  Pipes pipes;
  const LoadedModel model(where);
  checkWrittenPaths(model,
                    {{options.input.path, "the input"},
                     {options.decision.classNames, "the names of the classes"},
                     {options.saveState, "the state", "--save-state"}},
                    "the stream's lines");
  std::optional<OutputFile> stateFile;
  if (options.saveState)
    stateFile.emplace(*options.saveState);

  Stream stream(model, options, pipes, start);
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
    stream.save(*stateFile);
  return ExitCode::Done;
}

} // namespace snncc::runner
