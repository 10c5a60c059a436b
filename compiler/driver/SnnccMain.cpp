// snncc: the compiler's command line.
#include "compiler/driver/CompileCommand.h"
#include "compiler/driver/Diagnostics.h"
#include "compiler/driver/ReferenceCommand.h"
#include "compiler/driver/Targets.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

#include <csignal>

namespace snncc {
namespace {

/// An option that takes one of a few names.
template <typename T>
void addChoice(CLI::App &command, const std::string &option, T &target,
               const std::vector<std::pair<std::string, T>> &choices, const std::string &help) {
  const auto choose = [&target, choices](const std::string &chosen) {
    for (const auto &[name, value] : choices)
      if (name == chosen)
        target = value;
  };
  command.add_option_function<std::string>(option, choose, help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(llvm::join(llvm::make_first_range(choices), "|"));
}

std::string refuseEmpty(const std::string &value) {
  return value.empty() ? "the value is empty" : "";
}

void addModelOptions(CLI::App &command, ModelSource &model) {
  command.add_option("--weights", model.weightsPath)
      ->description("A .mlir model's parameters, as .npz or .safetensors")
      ->type_name("FILE");
  command.add_option("--from", model.preset)
      ->description("Who wrote a NIR file: snntorch, spyx-0.1, spyx-1, norse, sinabs, rockpool, "
                    "or nir for the standard's own equations")
      ->type_name("PRESET");
  command.add_option("--set", model.settings)
      ->description("Overrides one convention, everywhere or for a node name or type")
      ->type_name("[NODE:]KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--semantics", model.semanticsPath)
      ->description("All of a NIR file's conventions at once")
      ->type_name("FILE.json");
  addChoice(command, "--input", model.inputKind,
            {{"spikes", snn::ValueKind::Spikes},
             {"counts", snn::ValueKind::Counts},
             {"real", snn::ValueKind::Real}},
            "What a NIR model's input holds: 0 or 1, 0 to 255 (the default), or any float");
}

template <typename T> void addPrecisionOption(CLI::App &command, T &precision) {
  std::vector<std::pair<std::string, T>> choices;
  for (const Precision choice : {Precision::Exact, Precision::Int8, Precision::F16})
    choices.emplace_back(nameOf(choice), choice);
  addChoice(command, "--precision", precision, choices,
            "How far the weights of spikes and counts are rounded. Default: exact");
}

void addCompileOptions(CLI::App &app, CompileOptions &options) {
  app.add_option("MODEL", options.model.path, "A .mlir or .nir file")->type_name("");
  app.add_option("-o,--output", options.outputPath)
      ->description("The executable; its weights go to NAME.snnw")
      ->check(refuseEmpty)
      ->type_name("NAME");
  addChoice(app, "--emit", options.artifact,
            {{"exe", Artifact::Executable},
             {"weights", Artifact::Weights},
             {"mlir", Artifact::Mlir},
             {"llvm", Artifact::Llvm},
             {"ptx", Artifact::Ptx},
             {"cubin", Artifact::Cubin}},
            "What to write: a program (the default), just its weights, an editable model, LLVM "
            "IR, or the code for one GPU");
  app.add_option("--like", options.like)
      ->description("With --emit weights: keeps the number formats of this file's program")
      ->type_name("OLD.snnw");
  addPrecisionOption(app, options.precision);
  app.add_option("--gpu", options.gpus)
      ->check(refuseEmpty)
      ->description("As sm_75,sm_87, or none. Default: every desktop and server GPU from sm_61 on")
      ->type_name("LIST");
  app.add_option("--ptxas", options.ptxas)
      ->description("The assembler for cubins. Default: search PATH, then $CUDA_HOME/bin")
      ->type_name("PATH");
  addChoice(app, "--schedule", options.schedule,
            {{"auto", GpuSchedule::Auto},
             {"general", GpuSchedule::General},
             {"fused", GpuSchedule::Fused}},
            "On a GPU, a kernel for each layer or one for all. Default: fused where it fits");
  app.add_flag("--explain", options.explain,
               "Print each layer's equations and number format, and each target's code");
  addModelOptions(app, options.model);
}

/// The options of compiling are the program's own, so CLI11 cannot tie them to a command.
void checkCompileOptions(const CLI::App &app) {
  const bool compiles = app.get_subcommands().empty();
  if (compiles && app.count("MODEL") == 0)
    throw CLI::RequiredError("MODEL");
  if (compiles && app.count("--output") == 0 && app.count("--explain") == 0)
    throw CLI::RequiredError("-o NAME");
  if (!compiles && !app.parse_order().empty())
    throw CLI::ValidationError(app.parse_order().front()->get_name(),
                               "must follow the command '" +
                                   app.get_subcommands().front()->get_name() + "'");
}

CLI::App &addReferenceCommand(CLI::App &app, ReferenceOptions &options) {
  using reference::Readout;
  CLI::App &command = *app.add_subcommand("reference", "Run a model in the naive interpreter");
  command.add_option("MODEL", options.model.path, "A .mlir or .nir file")
      ->required()
      ->type_name("");
  command.add_option("INPUT", options.inputPath, "A .npy or .npz file")->required()->type_name("");
  command
      .add_option("-o,--output", options.outputPath,
                  "Where the output goes, as float32; a .npz file for named outputs")
      ->required()
      ->type_name("OUT.npy");
  command.add_flag("--exact", options.exact,
                   "Compute the same bytes as compiled code, instead of in float64");
  addPrecisionOption(command, options.precision);
  addChoice(command, "--readout", options.readout,
            {{"steps", Readout::Steps},
             {"sum", Readout::Sum},
             {"mean", Readout::Mean},
             {"max", Readout::Max},
             {"last", Readout::Last}},
            "Write every step (the default), or one value over time");
  addChoice(command, "--layout", options.format.layout,
            {{"btf", io::Layout::BatchFirst}, {"tbf", io::Layout::TimeFirst}},
            "Batch first (the default) or time first, for input and output");
  addChoice(command, "--packed", options.format.packedTime, {{"time", true}},
            "The input is numpy.packbits along time");
  addModelOptions(command, options.model);
  return command;
}

mlir::LogicalResult run(int argc, char **argv) {
  CLI::App app("An ahead-of-time compiler for spiking neural networks.", "snncc");
  app.set_version_flag("--version", "snncc " SNNCC_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App *, const CLI::Error &error) {
    llvm::StringRef cause = error.what();
    cause.consume_front("snncc: ");
    return ("snncc: error: " + cause + "\n  note: --help lists the commands and options\n").str();
  });

  CompileOptions compileOptions;
  addCompileOptions(app, compileOptions);
  ReferenceOptions referenceOptions;
  const CLI::App &reference = addReferenceCommand(app, referenceOptions);
  const CLI::App &targets = *app.add_subcommand("targets", "List what each CPU and GPU can do");

  try {
    app.parse(argc, argv);
    checkCompileOptions(app);
  } catch (const CLI::ParseError &error) { // Also how --help and --version end.
    return mlir::success(app.exit(error) == 0);
  }
  if (targets.parsed()) {
    printResult(describeTargets());
    return mlir::success();
  }
  return reference.parsed() ? runReference(referenceOptions) : runCompile(compileOptions);
}

} // namespace
} // namespace snncc

int main(int argc, char **argv) {
  // A write to a closed pipe or beyond a size limit then fails like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (succeeded(snncc::run(argc, argv)))
      return 0;
  } catch (const snncc::io::Error &error) {
    llvm::errs() << error.what() << '\n';
  } catch (const std::bad_alloc &) {
    llvm::errs() << "snncc: error: the model or its input is too large for this machine's memory\n";
  } catch (const std::exception &error) {
    llvm::errs() << "snncc: error: " << error.what() << '\n';
  }
  return snncc::kExitBadInput;
}
