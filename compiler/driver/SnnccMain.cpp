// snncc: the compiler's command line.
#include "compiler/driver/CompileCommand.h"
#include "compiler/driver/ConvertCommand.h"
#include "compiler/driver/Diagnostics.h"
#include "compiler/driver/IdentifyCommand.h"
#include "compiler/driver/ReferenceCommand.h"
#include "compiler/driver/Targets.h"
#include "compiler/driver/UnknownCommand.h"
#include "runtime/io/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

#include <unistd.h>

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

void addInputOption(CLI::App &command, std::optional<snn::ValueKind> &kind, const char *help) {
  addChoice(command, "--input", kind,
            {{"spikes", snn::ValueKind::Spikes},
             {"counts", snn::ValueKind::Counts},
             {"real", snn::ValueKind::Real}},
            help);
}

void addBinningOption(CLI::App &command, std::optional<std::string> &binning) {
  command.add_option("--binning", binning)
      ->description("How events become steps, as step=0.001,steps=300,channels=34x34,clip=1")
      ->check(refuseEmpty)
      ->type_name("KEY=VALUE,...");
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
  addInputOption(command, model.inputKind,
                 "What a NIR model's input holds: 0 or 1, 0 to 255 (the default), or any float");
  addBinningOption(command, model.binning);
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
      ->description("The executable or library; its weights go to NAME.snnw")
      ->check(refuseEmpty)
      ->type_name("NAME");
  addChoice(app, "--emit", options.artifact,
            {{"exe", Artifact::Executable},
             {"shared", Artifact::Shared},
             {"weights", Artifact::Weights},
             {"mlir", Artifact::Mlir},
             {"llvm", Artifact::Llvm},
             {"ptx", Artifact::Ptx},
             {"cubin", Artifact::Cubin}},
            "What to write: a program (the default), a library with snncc.h beside it, just the "
            "weights, an editable model, LLVM IR, or the code for one GPU");
  app.add_flag("--embed-weights", options.embedsWeights,
               "Put the weights inside the program or library, and write no NAME.snnw");
  app.add_option("--like", options.like)
      ->description("With --emit weights: keeps the number formats of this file's program")
      ->type_name("OLD.snnw");
  addPrecisionOption(app, options.precision);
  app.add_option("--probe", options.probes)
      ->description("Makes these layers' outputs recordable; LAYER.v names a state variable")
      ->check(refuseEmpty)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LAYER,...|all");
  app.add_option("--target", options.target)
      ->description("The CPU and the GPUs: host (the default), x86_64, aarch64, jetson-nano, "
                    "jetson-tx2, jetson-xavier, jetson-orin or jetson-thor")
      ->type_name("NAME");
  app.add_option("--gpu", options.gpus)
      ->check(refuseEmpty)
      ->description("As sm_75,sm_87, or none. Default: the target's; see `snncc targets`")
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

void addFormatOptions(CLI::App &command, io::InputFormat &format) {
  addChoice(command, "--layout", format.layout,
            {{"btf", io::Layout::BatchFirst}, {"tbf", io::Layout::TimeFirst}},
            "Batch first (the default) or time first, for input and output");
  addChoice(command, "--packed", format.packedTime, {{"time", true}},
            "The input is numpy.packbits along time");
  const auto setSamples = [&format](const std::string &text) {
    format.samples = io::SampleRange::parse(text);
    if (!format.samples)
      throw CLI::ValidationError("--samples",
                                 "expected A:B with A below B, found " + io::quote(text));
  };
  command.add_option_function<std::string>("--samples", setSamples)
      ->description("Only the samples from A to before B, counted from 0")
      ->type_name("A:B");
}

template <typename T> void addReadoutOption(CLI::App &command, T &readout, const char *help) {
  using reference::Readout;
  addChoice(command, "--readout", readout,
            {{"steps", Readout::Steps},
             {"sum", Readout::Sum},
             {"mean", Readout::Mean},
             {"max", Readout::Max},
             {"last", Readout::Last}},
            help);
}

CLI::App &addReferenceCommand(CLI::App &app, ReferenceOptions &options) {
  CLI::App &command = *app.add_subcommand("reference", "Run a model in the naive interpreter");
  command.add_option("MODEL", options.model.path, "A .mlir or .nir file")
      ->required()
      ->type_name("");
  command.add_option("INPUT", options.inputPath, "Steps or events, as a program takes them")
      ->required()
      ->type_name("");
  command
      .add_option("-o,--output", options.outputPath,
                  "Where the output goes, as float32; a .npz file for named outputs")
      ->required()
      ->type_name("OUT.npy");
  command.add_flag("--exact", options.exact,
                   "Compute the same bytes as compiled code, instead of in float64");
  addPrecisionOption(command, options.precision);
  addReadoutOption(command, options.readout,
                   "Write every step (the default), or one value over time");
  addFormatOptions(command, options.format);
  addModelOptions(command, options.model);
  return command;
}

CLI::App &addConvertCommand(CLI::App &app, ConvertOptions &options) {
  CLI::App &command = *app.add_subcommand("convert", "Make an event .npz of SHD's or SSC's HDF5");
  command.add_option("EVENTS", options.inputPath, "A .h5 file")->required()->type_name("");
  command
      .add_option("-o,--output", options.outputPath, "The events and labels, as programs read them")
      ->required()
      ->check(refuseEmpty)
      ->type_name("EVENTS.npz");
  return command;
}

CLI::App &addIdentifyCommand(CLI::App &app, IdentifyOptions &options) {
  identify::EvidenceFiles &files = options.files;
  CLI::App &command = *app.add_subcommand(
      "identify", "Find the conventions under which a NIR model gives a framework's output");
  command.add_option("MODEL", options.modelPath, "A .nir file")->required()->type_name("");
  command.add_option("INPUT", files.inputPath, "What the framework ran on")
      ->required()
      ->type_name("");
  command.add_option("EXPECTED", files.expectedPath, "Its output, at every step or as a readout")
      ->required()
      ->type_name("");
  addInputOption(command, files.inputKind,
                 "What the input holds. Default: counts, or real if its values need that");
  addReadoutOption(command, files.readout,
                   "What EXPECTED holds. Default: steps or sum, by its shape");
  addFormatOptions(command, files.format);
  addBinningOption(command, options.binning);
  const CLI::Validator isTolerance = CLI::Range(0.0, 1e30).description("");
  command.add_option("--rtol", files.rtol, "As for compare. Default: 1e-4")->check(isTolerance);
  command.add_option("--atol", files.atol, "As for compare. Default: --rtol")->check(isTolerance);
  command.add_option("--threads", options.threads, "Default: the cores that the process may use")
      ->check(CLI::Range(1, 4096).description(""));
  command.add_flag("--json", options.json, "Print one JSON object");
  return command;
}

constexpr std::string_view kNoMemory =
    "snncc: error: the model or its input is too large for this machine's memory\n";

int exitCodeOf(mlir::LogicalResult result) { return succeeded(result) ? 0 : kExitBadInput; }

int run(int argc, char **argv) {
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
  ConvertOptions convertOptions;
  const CLI::App &convert = addConvertCommand(app, convertOptions);
  IdentifyOptions identifyOptions;
  const CLI::App &identify = addIdentifyCommand(app, identifyOptions);
  const CLI::App &targets = *app.add_subcommand("targets", "List what each CPU and GPU can do");

  if (argc > 1) {
    std::vector<std::string> commands;
    for (const CLI::App *command : app.get_subcommands({}))
      commands.push_back(command->get_name());
    refuseUnknownCommand(argv[1], commands);
  }
  try {
    app.parse(argc, argv);
    checkCompileOptions(app);
  } catch (const CLI::ParseError &error) { // Also how --help and --version end.
    return app.exit(error) == 0 ? 0 : kExitBadInput;
  }
  if (convert.parsed()) {
    runConvert(convertOptions);
    return 0;
  }
  if (targets.parsed()) {
    printResult(describeTargets());
    return 0;
  }
  if (identify.parsed())
    return runIdentify(identifyOptions);
  return exitCodeOf(reference.parsed() ? runReference(referenceOptions)
                                       : runCompile(compileOptions));
}

[[noreturn]] void exitAtOnce(std::string_view message) {
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(kExitBadInput);
}

void turnSignalsIntoErrors() {
  // A write to a closed pipe or beyond a size limit then fails like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // This is how Linux reports a failed read of a mapped file.
  std::signal(SIGBUS, [](int) {
    exitAtOnce("snncc: error: a file was cut short, or its disk failed, while it was being read\n");
  });
  // LLVM, which has no exceptions, would abort.
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { exitAtOnce(kNoMemory); });
}

} // namespace
} // namespace snncc

int main(int argc, char **argv) {
  snncc::turnSignalsIntoErrors();
  try {
    return snncc::run(argc, argv);
  } catch (const snncc::io::Error &error) {
    llvm::errs() << error.what() << '\n';
  } catch (const std::bad_alloc &) {
    llvm::errs() << snncc::kNoMemory;
  } catch (const std::exception &error) {
    llvm::errs() << "snncc: error: " << error.what() << '\n';
  }
  return snncc::kExitBadInput;
}
