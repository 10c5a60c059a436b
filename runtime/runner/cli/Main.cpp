// The entry point of an emitted program, which declares each command's options.
#include "runtime/runner/cli/Options.h"
#include "runtime/support/Signals.h"

namespace snncc::runner {
namespace {

void addBatches(CLI::App &command, BatchOptions &batches, bool decides = false) {
  addReadout(command, batches.readout,
             "The output over time. Default: steps, and the sum for classes", decides);
  addCount(command, "--threads", batches.threads, "Default: the cores that the process may use");
  addCount(command, "--batch", batches.batch, "Samples at a time; changes no result");
  addCount(command, "--chunk", batches.chunk, "Steps at a time; changes no result");
}

/// `run` and `compare` share these.
void addEvaluation(CLI::App &command, auto &options) {
  addName(command, "--labels", options.labels,
          "Score the classes against these. Default: those of an event file");
  addName(command, "--record", options.instruments.record, "Write the probed layers as .npz");
  command.add_flag("--stats", options.instruments.stats,
                   "Print firing rates, synaptic operations and footprint");
  addJson(command, options.json);
  addInput(command, options.input)->required();
}

/// `run` and `stream` share these.
void addDecision(CLI::App &command, DecisionOptions &decision) {
  addCount(command, "--vote", decision.vote, "Replace every N consecutive outputs by their mean");
  addName(command, "--classes", decision.classNames, "Name the classes, with a line for each");
}

void addOptions(CLI::App &command, RunOptions &options) {
  addName(command, "-o,--output", options.output, "Write the output as float32");
  addEvaluation(command, options);
  addBatches(command, options.batches, /*decides=*/true);
  addDecision(command, options.decision);
}

void addOptions(CLI::App &command, CompareOptions &options) {
  addName(command, "--report", options.report, "Draw the comparison as one HTML file");
  command.add_flag("--allow-ties", options.allowTies,
                   "Also pass a sample that keeps its class, and is shown to differ by ties or "
                   "rounding alone");
  addAmount(command, "--rtol", options.expected.rtol,
            "Reals may be off by this share of their sample's largest expected magnitude. "
            "Default: 1e-4");
  addAmount(command, "--atol", options.expected.atol,
            "Or by this much, if that is more. Default: 0");
  addEvaluation(command, options);
  addBatches(command, options.batches);
  addName(command, "EXPECTED", options.expected.path,
          "The output, a readout or layers: .npy or .npz")
      ->type_name("")
      ->required();
}

void addOptions(CLI::App &command, BenchOptions &options) {
  command.add_flag("--stream", options.timesSingleSteps, "Time single steps of one sample");
  addJson(command, options.json);
  addInput(command, options.input);
  addBatches(command, options.batches);
}

void addOptions(CLI::App &command, StreamOptions &options) {
  SampleOptions &samples = options.samples;
  using enum PipeFormat;
  addChoice<PipeFormat>(
      command, "--format", options.pipeFormat,
      {{"evt2", Evt2}, {"evt3", Evt3}, {"events", Events}, {"wav", Wav}, {"pcm16", Pcm16}},
      "Read the bytes of a camera or a microphone. Default: CSV, or what a file holds");
  command.add_flag("--live", options.isLive, "Print every line on time, even if no event comes");
  addCount(command, "--window", samples.stepsPerLine,
           "Print a line every N steps. Default: the binning's steps");
  addCount(command, "--hop", samples.hop,
           "Start a sample every N steps, so that they overlap, and print a line as each ends");
  command.add_flag("--continuous", samples.isContinuous,
                   "Let the neurons run on. Default: they start afresh after the binning's steps");
  addName(command, "--load-state", options.loadState, "Resume from a saved state");
  addName(command, "--save-state", options.saveState, "Save the state at the end, or at an error");
  command.add_flag("--json", "Print lines of JSON, which is the default");
  addInput(command, options.input);
  addReadout(command, options.readout, "The output over a line's steps. Default: sum",
             /*decides=*/true);
  addDecision(command, options.decision);
  addCount(command, "--threads", samples.threads, "Default: 1");
  addCount(command, "--chunk", options.chunk, "Steps of an array at a time; changes no result");
}

void addOptions(CLI::App &command, InfoOptions &options) {
  addJson(command, options.json);
  addBinning(command, options.binning);
}

void addOptions(CLI::App &command, DoctorOptions &options) { addJson(command, options.json); }

Error usageError(std::string_view cause, std::string_view command = {}) {
  return {programName(), cause,
          fmt::format("see '{} {}{}--help'", programName(), command, command.empty() ? "" : " ")};
}

ExitCode dispatch(std::vector<std::string> arguments) {
  const snncc_description &model = description();
  CLI::App app(fmt::format("The spiking network '{}'.", model.model_name), programName());
  app.set_version_flag("--version", fmt::format("{}, compiled by snncc {}", model.model_name,
                                                model.compiler_version));
  app.footer("COMMAND --help lists a command's options. The exit code is 0 when done, 1 if compare "
             "finds a difference, 2 for bad usage or files, and 3 for an unusable device.");
  app.require_subcommand(1)->usage(fmt::format("Usage: {} COMMAND [OPTIONS]", programName()));
  ExitCode result = ExitCode::Done;
  addCommand(app, "run", "Print each sample's class, or write the output", addOptions, run, result);
  addCommand(app, "compare", "Check the output, a readout or probed layers", addOptions, compare,
             result);
  addCommand(app, "bench", "Time the model, by default on random spikes", addOptions, bench,
             result);
  addCommand(app, "stream", "Classify steps or events as they arrive", addOptions, stream, result);
  addCommand(app, "info", "Describe the model and the code that this program holds", addOptions,
             info, result);
  addCommand(app, "doctor", "Show the driver and the devices, and test the model on each",
             addOptions, doctor, result);
  if (canTrain())
    addTrainCommand(app, result);
  else
    app.add_subcommand("train", "Not in this program, which was compiled without --train")
        ->group("Commands");

  // Options may stand before their command.
  const auto command = std::ranges::find_if(arguments, [&](const std::string &word) {
    return app.get_subcommand_no_throw(word) != nullptr;
  });
  const std::string name = command == arguments.end() ? "" : *command;
  if (name == "train" && !canTrain())
    throw Error(programName(), "this program cannot train: it was compiled without --train",
                "compile the model again, as in snncc MODEL --train -o PROGRAM");
  if (!name.empty())
    std::rotate(arguments.begin(), command, command + 1);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp &) {
    printText(app.help());
  } catch (const CLI::CallForVersion &version) {
    print("{}\n", version.what());
  } catch (const CLI::ParseError &error) {
    const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
    if (name.empty())
      throw usageError(
          fmt::format("{}; the commands are run, compare, bench, stream, {}info and doctor",
                      extras.empty() ? "no command" : "unknown command " + quote(extras[0]),
                      canTrain() ? "train, " : ""));
    throw usageError(
        extras.empty()
            ? error.what()
            : fmt::format("{} is not {} of {}", quote(extras[0]),
                          extras[0].starts_with('-') ? "an option" : "one of the files", name),
        name);
  }
  return result;
}

/// Whatever goes wrong ends in a message and an exit code.
ExitCode dispatchAndReport(std::span<char *> words) try {
  return dispatch({words.begin(), words.end()});
} catch (const Error &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return error.blamesDevice() ? ExitCode::BadDevice : ExitCode::BadInput;
} catch (const std::bad_alloc &) {
  std::fprintf(stderr, "%s: error: out of memory\n  note: try a smaller --batch or --chunk\n",
               programName());
  return ExitCode::BadInput;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s: error: %s\n", programName(), error.what());
  return ExitCode::BadInput;
}

} // namespace
} // namespace snncc::runner

int main(int argc, char **argv) {
  snncc::reserveStandardStreams();
  snncc::turnSignalsIntoErrors();
  return static_cast<int>(
      snncc::runner::dispatchAndReport({argv + std::min(argc, 1), argv + argc}));
}
