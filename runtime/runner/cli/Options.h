// The kinds of option that commands have, and the options that several of them share.
#pragma once

#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Console.h"

#define CLI11_HAS_FILESYSTEM 0
#include <CLI/CLI.hpp>
#include <ranges>

namespace snncc::runner {

/// Makes a validator of a test, and says what a value that fails it should have been.
CLI::Validator expecting(const std::string &expectation,
                         const std::function<bool(std::string &)> &test);

CLI::Option *addName(CLI::App &command, const char *flag, auto &name, const char *help) {
  return command.add_option(flag, name, help)
      ->check(expecting("a name", [](std::string &text) { return !text.empty(); }))
      ->type_name("FILE");
}

/// `least` is 0 or 1.
CLI::Option *addCount(CLI::App &command, const char *flag, std::optional<int64_t> &count,
                      const char *help, int64_t least = 1);

/// Takes a finite number that is not negative.
std::optional<double> parseAmount(std::string_view text);
CLI::Option *addAmount(CLI::App &command, const char *flag, std::optional<double> &amount,
                       const char *help);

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

void addJson(CLI::App &command, bool &json);
void addModel(CLI::App &command, ModelOptions &model);
void addBinning(CLI::App &command, std::optional<Binning> &binning);
/// Returns the option of the file itself.
CLI::Option *addInput(CLI::App &command, InputOptions &input);
/// Only a command that `decides` takes the readouts that no session computes.
void addReadout(CLI::App &command, std::optional<Readout> &readout, const char *help,
                bool decides = false);

/// Parsing the command line runs the command, which leaves its exit code in `result`.
template <typename Options>
CLI::App &addCommand(CLI::App &app, const char *name, const char *summary,
                     void (*addOptions)(CLI::App &, Options &),
                     ExitCode (*execute)(const Options &), ExitCode &result) {
  CLI::App &command = *app.add_subcommand(name, summary)->group("Commands")->usage("");
  const auto options = std::make_shared<Options>();
  addOptions(command, *options);
  addModel(command, options->model);
  command.set_version_flag("--version", app.version());
  command.callback([=, &result] { result = execute(*options); });
  return command;
}

} // namespace snncc::runner
