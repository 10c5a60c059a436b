// The command line. Commands are operands and not subcommands, so that options go anywhere.
#include "runtime/runner/Api.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/OptionValues.h"

#define CLI11_HAS_FILESYSTEM 0 // It would be linked into every program, unused.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>

namespace snncc::runner {
namespace {

using io::concat;

struct Command {
  std::string_view name;
  std::string_view operands;
  size_t fewestOperands;
  size_t mostOperands;
  std::string_view summary;
  ExitCode (*execute)(const Options &);
  /// Those of the options that all commands take which make no difference to this one.
  std::string_view ignores;
};

constexpr std::array<Command, 6> kCommands{{
    {"run", "INPUT", 1, 1, "Print each sample's class, or write the output", run, ""},
    {"compare", "INPUT EXPECTED", 2, 2, "Check the output, a readout or probed layers", compare,
     ""},
    {"bench", "[INPUT]", 0, 1, "Time the model, by default on random spikes", bench, ""},
    {"stream", "[INPUT]", 0, 1, "Take steps or events as they arrive, and print each window",
     stream, "--json --batch --chunk"},
    {"info", "", 0, 0, "Describe the model and the code that this program holds", info,
     "--threads --batch --chunk --readout --layout --packed --repeat --order --samples"},
    {"doctor", "", 0, 0, "Show the driver and the devices, and test the model on each", doctor,
     "--threads --batch --chunk --readout --layout --packed --repeat --order --samples --binning"},
}};

/// The options of a group that names commands are for those commands alone.
std::string groupOf(std::string_view commands) { return concat("Options of ", commands); }

io::Error usageError(std::string_view cause) {
  return {programName(), cause, concat("see '", programName(), " --help'")};
}

class Parser {
public:
  Parser() : app(concat("The spiking network '", description().model_name, "'."), programName()) {
    app.usage(usage());
    app.footer("Files are .npy, or .npz of one array; named inputs and outputs are .npz, by name. "
               "The exit code is 0 when done, 1 if compare "
               "finds a difference, 2 for bad usage or files, and 3 for an unusable device.");
    app.set_version_flag("--version", concat(description().model_name, ", compiled by snncc ",
                                             description().compiler_version));
    app.allow_extras();
    app.add_option("operands", operands)->group("");
    addCommonOptions();
    addCommandOptions();
  }

  ExitCode execute(int argc, const char *const *argv) {
    try {
      app.parse(argc, argv);
    } catch (const CLI::CallForHelp &) {
      printText(help());
      return ExitCode::Done;
    } catch (const CLI::CallForVersion &version) {
      print(version.what(), "\n");
      return ExitCode::Done;
    } catch (const CLI::ParseError &error) {
      throw usageError(error.what());
    }
    if (app.remaining_size() > 0)
      throw usageError(concat("unknown option ", io::quote(app.remaining().front())));
    const Command &command = findCommand();
    checkOptionsApply(command);
    takeOperands(command);
    options.format.isLayoutGiven = app.count("--layout") > 0;
    return command.execute(options);
  }

private:
  static std::string usage() {
    constexpr size_t kSummaryColumn = 30;
    std::string text = concat("Usage: ", programName(), " COMMAND [OPTIONS]\n\nCommands:");
    for (const Command &command : kCommands) {
      std::string line = concat("  ", command.name, " ", command.operands);
      line.resize(kSummaryColumn, ' ');
      text += concat("\n", line, command.summary);
    }
    return concat(text, "\n\n'", programName(), " COMMAND --help' lists one command's options.");
  }

  /// For the command that has been named, or else for all.
  std::string help() {
    const std::vector<std::string> &words = app.get_option("operands")->results();
    const auto *command =
        std::ranges::find(kCommands, words.empty() ? "" : words.front(), &Command::name);
    if (command == kCommands.end())
      return app.help();
    app.description(concat(command->summary, "."));
    app.usage(concat("Usage: ", programName(), " ", command->name,
                     command->operands.empty() ? "" : " ", command->operands, " [OPTIONS]"));
    app.footer("");
    for (CLI::Option *option : app.get_options()) {
      const bool isListed = !option->get_group().empty() && takes(*command, *option) &&
                            command->ignores.find(option->get_name()) == std::string_view::npos;
      option->group(isListed ? "Options" : "");
    }
    return app.help();
  }

  static bool takes(const Command &command, const CLI::Option &option) {
    return !option.get_group().starts_with(groupOf("")) ||
           option.get_group().find(command.name) != std::string::npos;
  }

  struct Value {
    const char *placeholder;
    const char *expectation = placeholder;
  };

  CLI::Option *add(const char *flag, Value value, auto &target, const auto &parse,
                   const char *help) {
    const auto store = [=, &target](const std::string &text) {
      const auto parsed = parse(text);
      if (!parsed)
        throw usageError(concat(flag, " takes ", value.expectation, ", not ", io::quote(text)));
      // NOLINTNEXTLINE(bugprone-optional-value-conversion): not every target is an optional.
      target = *parsed;
    };
    return app.add_option_function<std::string>(flag, store, help)->type_name(value.placeholder);
  }

  void addCommonOptions() {
    app.add_flag("--json", options.json, "Print one JSON object");
    add("--weights", kFile, options.weights, parseName,
        "Default: the .snnw file beside this program");
    add("--device", {"auto|cpu|cuda[:N]"}, options.device, parseName,
        "Default: auto, a GPU that passes its self-test, or else the CPU");
    add("--isa", {"NAME", "a name"}, options.isa, parseName,
        "Force one of the CPU variants that info lists");
    add("--threads", kCount, options.threads, parseCount,
        "Default: the cores that the process may use, but one for a stream");
    add("--batch", kCount, options.batch, parseCount, "Samples at a time; changes no result");
    add("--chunk", kCount, options.chunk, parseCount, "Steps at a time; changes no result");
    add("--readout", {"steps|sum|mean|max|last"}, options.readout,
        oneOf<Readout>({{"steps", Readout::Steps},
                        {"sum", Readout::Sum},
                        {"mean", Readout::Mean},
                        {"max", Readout::Max},
                        {"last", Readout::Last}}),
        "The output over time. Default: steps, and the sum for classes");
    add("--layout", {"btf|tbf"}, options.format.layout,
        oneOf<io::Layout>({{"btf", io::Layout::BatchFirst}, {"tbf", io::Layout::TimeFirst}}),
        "Batch or time first, in every file. Default: btf");
    add("--packed", {"time"}, options.format.packedTime, oneOf<bool>({{"time", true}}),
        "The input is numpy.packbits along time");
    add("--repeat", {"T", "a whole number from 1 to 2147483647"}, options.format.repeat,
        &io::InputFormat::parseRepeat, "The input has no time axis: show each sample for T steps");
    add("--order", {"name|number"}, options.format.order,
        oneOf<io::FileOrder>({{"name", io::FileOrder::Name}, {"number", io::FileOrder::Number}}),
        "Take a folder's files by name, the default, or by the numbers in their names");
    add("--samples", {"A:B", "A:B, whole numbers of which B is the larger"}, options.format.samples,
        &io::SampleRange::parse, "Take the input's samples from A up to, but without, B");
    add("--binning", {"KEY=VALUE,..."}, options.format.binning, parseBinning,
        "How events become steps: step, steps, channels, clip, origin, unit and polarity. "
        "Default: as info shows");
  }

  void addCommandOptions() {
    add("-o,--output", kFile, options.output, parseName, "Write the output as float32")
        ->group(groupOf("run"));
    add("--labels", kFile, options.labels, parseName,
        "Score the classes against these. Default: those of an event file")
        ->group(groupOf("run and compare"));
    add("--record", kFile, options.record, parseName, "Write the probed layers as .npz")
        ->group(groupOf("run and compare"));
    app.add_flag("--stats", options.stats, "Print firing rates, synaptic operations and footprint")
        ->group(groupOf("run and compare"));
    add("--report", kFile, options.report, parseName, "Draw the comparison as one HTML file")
        ->group(groupOf("compare"));
    app.add_flag("--allow-ties", options.allowTies,
                 "Also pass a sample that keeps its class, and is shown to differ by ties or "
                 "rounding alone")
        ->group(groupOf("compare"));
    add("--rtol", kTolerance, options.rtol, parseTolerance,
        "Reals may be off by this share of their sample's largest expected magnitude. "
        "Default: 1e-4")
        ->group(groupOf("compare"));
    add("--atol", kTolerance, options.atol, parseTolerance,
        "Or by this much, if that is more. Default: 0")
        ->group(groupOf("compare"));
    app.add_flag("--stream", options.stream, "Time single steps of one sample")
        ->group(groupOf("bench"));
    add("--window", kCount, options.window, parseCount,
        "Print a line every N steps. Default: the binning's steps")
        ->group(groupOf("stream"));
    add("--hop", kCount, options.hop, parseCount,
        "Start a sample every N steps, so that they overlap, and print a line as each ends")
        ->group(groupOf("stream"));
    app.add_flag("--continuous", options.continuous,
                 "Let the neurons run on. Default: they start afresh after the binning's steps")
        ->group(groupOf("stream"));
    add("--load-state", kFile, options.loadState, parseName, "Resume from a saved state")
        ->group(groupOf("stream"));
    add("--save-state", kFile, options.saveState, parseName,
        "Save the state at the end, or at an error")
        ->group(groupOf("stream"));
  }

  const Command &findCommand() const {
    std::string names;
    for (const Command &command : kCommands) {
      if (!operands.empty() && operands.front() == command.name)
        return command;
      io::appendItem(names, command.name);
    }
    throw usageError(
        concat(operands.empty() ? "no command" : concat("unknown command ", io::quote(operands[0])),
               "; the commands are ", names));
  }

  void checkOptionsApply(const Command &command) const {
    for (const CLI::Option *option : app.get_options())
      if (option->count() > 0 && !takes(command, *option))
        throw usageError(concat(option->get_name(), " is not an option of ", command.name));
  }

  void takeOperands(const Command &command) {
    const size_t count = operands.size() - 1;
    if (count < command.fewestOperands || count > command.mostOperands)
      throw usageError(concat(command.name, " takes ",
                              command.operands.empty() ? "no files" : command.operands,
                              ", but was given ", io::counted(count, "file")));
    if (std::ranges::any_of(operands, &std::string::empty))
      throw usageError("a file name is empty");
    if (count > 0)
      options.input = operands[1];
    if (count > 1)
      options.expected = operands[2];
  }

  static constexpr Value kFile{"FILE", "a file name"};
  static constexpr Value kCount{"N", "a whole number above zero"};
  static constexpr Value kTolerance{"X", "a number that is not negative"};

  CLI::App app;
  std::vector<std::string> operands;
  Options options;
};

} // namespace

ExitCode dispatch(int argc, const char *const *argv) { return Parser().execute(argc, argv); }

} // namespace snncc::runner
