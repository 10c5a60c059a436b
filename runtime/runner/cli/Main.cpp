// The entry point of an emitted program, which declares each command's options.
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Console.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Signals.h"

#define CLI11_HAS_FILESYSTEM 0
#include <CLI/CLI.hpp>
#include <ranges>

namespace snncc::runner {
namespace {

/// Makes a validator of a test, and says what a value that fails it should have been.
CLI::Validator expecting(const std::string &expectation,
                         const std::function<bool(std::string &)> &test) {
  return {[=](std::string &text) {
            return test(text) ? "" : fmt::format("takes {}, not {}", expectation, quote(text));
          },
          ""};
}

CLI::Option *addName(CLI::App &command, const char *flag, auto &name, const char *help) {
  return command.add_option(flag, name, help)
      ->check(expecting("a name", [](std::string &text) { return !text.empty(); }))
      ->type_name("FILE");
}

/// CLI11 would read a leading zero as octal, so the validator writes the number anew.
CLI::Option *addCount(CLI::App &command, const char *flag, std::optional<int64_t> &count,
                      const char *help) {
  const auto isCount = [](std::string &text) {
    if (text.empty() || !std::ranges::all_of(text, isDigit) || parseWhole(text) == 0)
      return false;
    // A count past the range of the type means "all", as any count past the data does.
    text = fmt::to_string(parseWhole(text).value_or(INT64_MAX));
    return true;
  };
  return command.add_option(flag, count, help)
      ->transform(expecting("a whole number above zero", isCount))
      ->type_name("N");
}

/// CLI11 would drop a comma as a separator of thousands, and so read 0,5 as 5.
void addTolerance(CLI::App &command, const char *flag, std::optional<double> &tolerance,
                  const char *help) {
  const auto isTolerance = [](std::string &text) {
    return text.find(',') == std::string::npos && parseReal(text) >= 0.0 &&
           parseReal(text) < INFINITY;
  };
  command.add_option(flag, tolerance, help)
      ->check(expecting("a number that is not negative", isTolerance))
      ->type_name("X");
}

template <typename Value>
CLI::Option *addChoice(CLI::App &command, const char *flag, auto &chosen,
                       std::vector<std::pair<std::string, Value>> choices, const char *help) {
  const std::string names = fmt::to_string(fmt::join(std::views::keys(choices), "|"));
  const auto choose = [choices, &chosen](std::string &text) {
    const auto found = std::ranges::find(choices, text, [](auto &choice) { return choice.first; });
    if (found != choices.end())
      chosen = found->second;
    return found != choices.end();
  };
  return command.add_option(flag)
      ->description(help)
      ->check(expecting(names, choose))
      ->type_name(names);
}

void addJson(CLI::App &command, bool &json) {
  command.add_flag("--json", json, "Print one JSON object");
}

void addModel(CLI::App &command, ModelOptions &model) {
  addName(command, "--weights", model.weights, "Default: the .snnw file beside this program");
  addName(command, "--device", model.device,
          "Default: auto, a GPU that passes its self-test, or else the CPU")
      ->type_name("auto|cpu|cuda[:N]");
  addName(command, "--isa", model.isa, "Force one of the CPU variants that info lists")
      ->type_name("NAME");
}

void addBinning(CLI::App &command, std::optional<Binning> &binning) {
  command.add_option("--binning")
      ->description("How events become steps: step, steps, channels, clip, origin, unit and "
                    "polarity. Default: as info shows")
      ->each([&](const std::string &text) { binning = Binning::parse(text); })
      ->type_name("KEY=VALUE,...");
}

CLI::Option *addInput(CLI::App &command, InputOptions &input) {
  using namespace formats;
  InputFormat &format = input.format;
  addChoice<Layout>(command, "--layout", format.layout,
                    {{"btf", Layout::BatchFirst}, {"tbf", Layout::TimeFirst}},
                    "Batch or time first, in every file. Default: btf")
      ->each([&](const std::string &) { format.isLayoutGiven = true; });
  addChoice<bool>(command, "--packed", format.packedTime, {{"time", true}},
                  "The input is numpy.packbits along time");
  addCount(command, "--repeat", format.repeat,
           "The input has no time axis: show each sample for T steps")
      ->check(CLI::Range(int64_t{1}, Binning::kLargestCount).description(""))
      ->type_name("T");
  addChoice<FileOrder>(
      command, "--order", format.order, {{"name", FileOrder::Name}, {"number", FileOrder::Number}},
      "Take a folder's files by name, the default, or by the numbers in their names");
  const auto takeSamples = [&](std::string &text) {
    return (format.samples = SampleRange::parse(text)).has_value();
  };
  command.add_option("--samples")
      ->description("Take the input's samples from A up to, but without, B")
      ->check(expecting("A:B, whole numbers of which B is the larger", takeSamples))
      ->type_name("A:B");
  addName(command, "--encoding", format.encoding,
          "The encoding of CSV, such as UTF-16. Default: UTF-8")
      ->type_name("NAME");
  addBinning(command, format.binning);
  return addName(command, "INPUT", input.path, "Steps or events: .npy, .npz, CSV, .bin or a folder")
      ->type_name("");
}

void addReadout(CLI::App &command, std::optional<Readout> &readout, const char *help) {
  using enum Readout;
  addChoice<Readout>(command, "--readout", readout,
                     {{"steps", Steps}, {"sum", Sum}, {"mean", Mean}, {"max", Max}, {"last", Last}},
                     help);
}

void addBatches(CLI::App &command, BatchOptions &batches) {
  addReadout(command, batches.readout,
             "The output over time. Default: steps, and the sum for classes");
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
  addBatches(command, options.batches);
}

void addOptions(CLI::App &command, RunOptions &options) {
  addName(command, "-o,--output", options.output, "Write the output as float32");
  addEvaluation(command, options);
}

void addOptions(CLI::App &command, CompareOptions &options) {
  addName(command, "--report", options.report, "Draw the comparison as one HTML file");
  command.add_flag("--allow-ties", options.allowTies,
                   "Also pass a sample that keeps its class, and is shown to differ by ties or "
                   "rounding alone");
  addTolerance(command, "--rtol", options.expected.rtol,
               "Reals may be off by this share of their sample's largest expected magnitude. "
               "Default: 1e-4");
  addTolerance(command, "--atol", options.expected.atol,
               "Or by this much, if that is more. Default: 0");
  addEvaluation(command, options);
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
  addReadout(command, samples.readout, "The output over a line's steps. Default: sum");
  addCount(command, "--threads", samples.threads, "Default: 1");
  addCount(command, "--chunk", options.chunk, "Steps of an array at a time; changes no result");
}

void addOptions(CLI::App &command, InfoOptions &options) {
  addJson(command, options.json);
  addBinning(command, options.binning);
}

void addOptions(CLI::App &command, DoctorOptions &options) { addJson(command, options.json); }

/// Parsing the command line runs the command, which leaves its exit code in `result`.
template <typename Options>
void addCommand(CLI::App &app, const char *name, const char *summary,
                ExitCode (*execute)(const Options &), ExitCode &result) {
  CLI::App &command = *app.add_subcommand(name, summary)->group("Commands")->usage("");
  const auto options = std::make_shared<Options>();
  addOptions(command, *options);
  addModel(command, options->model);
  command.set_version_flag("--version", app.version());
  command.callback([=, &result] { result = execute(*options); });
}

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
  addCommand(app, "run", "Print each sample's class, or write the output", run, result);
  addCommand(app, "compare", "Check the output, a readout or probed layers", compare, result);
  addCommand(app, "bench", "Time the model, by default on random spikes", bench, result);
  addCommand(app, "stream", "Classify steps or events as they arrive", stream, result);
  addCommand(app, "info", "Describe the model and the code that this program holds", info, result);
  addCommand(app, "doctor", "Show the driver and the devices, and test the model on each", doctor,
             result);

  // Options may stand before their command.
  const auto command = std::ranges::find_if(arguments, [&](const std::string &word) {
    return app.get_subcommand_no_throw(word) != nullptr;
  });
  const std::string name = command == arguments.end() ? "" : *command;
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
          fmt::format("{}; the commands are run, compare, bench, stream, info and doctor",
                      extras.empty() ? "no command" : "unknown command " + quote(extras[0])));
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
