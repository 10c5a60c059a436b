#include "runtime/runner/cli/Options.h"

#include "runtime/support/Numbers.h"

namespace snncc::runner {

CLI::Validator expecting(const std::string &expectation,
                         const std::function<bool(std::string &)> &test) {
  return {[=](std::string &text) {
            return test(text) ? "" : fmt::format("takes {}, not {}", expectation, quote(text));
          },
          ""};
}

/// CLI11 would read a leading zero as octal, so the validator writes the number anew.
CLI::Option *addCount(CLI::App &command, const char *flag, std::optional<int64_t> &count,
                      const char *help, int64_t least) {
  const auto isCount = [least](std::string &text) {
    if (text.empty() || !std::ranges::all_of(text, isDigit) ||
        parseWhole(text).value_or(INT64_MAX) < least)
      return false;
    // A count past the range of the type means "all", as any count past the data does.
    text = fmt::to_string(parseWhole(text).value_or(INT64_MAX));
    return true;
  };
  return command.add_option(flag, count, help)
      ->transform(expecting(least > 0 ? "a whole number above zero" : "a whole number", isCount))
      ->type_name("N");
}

/// A comma may be meant to set thousands apart, so it is refused.
std::optional<double> parseAmount(std::string_view text) {
  const std::optional<double> number = parseReal(text);
  const bool isAmount = text.find(',') == std::string::npos && number >= 0.0 && number < INFINITY;
  return isAmount ? number : std::nullopt;
}

/// CLI11 would read a long double, which rounds in another way on each architecture.
CLI::Option *addAmount(CLI::App &command, const char *flag, std::optional<double> &amount,
                       const char *help) {
  const auto take = [&amount](std::string &text) {
    return (amount = parseAmount(text)).has_value();
  };
  return command.add_option(flag)
      ->description(help)
      ->check(expecting("a number that is not negative", take))
      ->type_name("X");
}

void addJson(CLI::App &command, bool &json) {
  command.add_flag("--json", json, "Print one JSON object");
}

void addModel(CLI::App &command, ModelOptions &model) {
  addName(command, "--weights", model.weights, "Default: the .snnw file beside this program");
  addName(command, "--device", model.device,
          "Default: auto, the faster one for the input. prefer-cuda always tries a GPU")
      ->type_name("auto|prefer-cuda|cpu|cuda[:N]");
  addName(command, "--isa", model.isa, "Force one of the CPU variants that info lists")
      ->type_name("NAME");
}

void addBinning(CLI::App &command, std::optional<Binning> &binning) {
  command.add_option("--binning")
      ->description("How events become steps: step, steps, channels, crop, clip, origin, unit "
                    "and polarity. Default: as info shows")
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
  return addName(command, "INPUT", input.path,
                 "Steps or events: .npy, .npz, CSV, WAV, a camera's file or a folder")
      ->type_name("");
}

void addReadout(CLI::App &command, std::optional<Readout> &readout, const char *help,
                bool decides) {
  using enum Readout;
  std::vector<std::pair<std::string, Readout>> choices;
  for (const Readout choice : {Steps, Sum, Mean, Max, Last, FirstSpike, SoftmaxSum})
    if (decides || choice <= Steps)
      choices.emplace_back(nameOf(choice), choice);
  addChoice(command, "--readout", readout, choices, help);
}

} // namespace snncc::runner
