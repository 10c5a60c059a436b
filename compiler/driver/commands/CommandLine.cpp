#include "compiler/driver/commands/CommandLine.h"

#include "compiler/driver/commands/CompileCommand.h"
#include "compiler/driver/commands/ConvertCommand.h"
#include "compiler/driver/commands/Diagnostics.h"
#include "compiler/driver/commands/IdentifyCommand.h"
#include "compiler/driver/commands/Options.h"
#include "compiler/driver/commands/ReferenceCommand.h"
#include "compiler/driver/commands/UpgradeCommand.h"
#include "compiler/driver/pipeline/Targets.h"
#include "compiler/emit/link/Prefix.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include "llvm/Support/FileSystem.h"

namespace snncc {
namespace {

/// Refuses an option unless --emit names one of `artifacts`. CLI11 takes options in the order in
/// which they were added, so --emit must be added first.
CLI::Validator goesWith(const CompileOptions &options, std::vector<Artifact> artifacts,
                        const std::string &names) {
  return {[&options, artifacts = std::move(artifacts), names](const std::string &) {
            return llvm::is_contained(artifacts, options.artifact) ? ""
                                                                   : "goes with --emit " + names;
          },
          ""};
}

void addCompileOptions(CLI::App &app, CompileOptions &options) {
  using enum Artifact;
  app.add_option("MODEL", options.model.path, "A .mlir, .nir or .onnx file")->type_name("");
  app.add_option("-o,--output", options.outputPath)
      ->description("The executable or library; its weights go to NAME.snnw")
      ->check(refuseEmpty)
      ->type_name("NAME");
  addChoice(app, "--emit", options.artifact,
            {{"exe", Executable},
             {"shared", Shared},
             {"static", Static},
             {"weights", Weights},
             {"mlir", Mlir},
             {"llvm", Llvm},
             {"ptx", Ptx},
             {"cubin", Cubin}},
            "What to write: a program (the default); a shared or a static library, with its "
            "headers and its files for CMake and pkg-config; just the weights; an editable model; "
            "LLVM IR; or the code for one GPU");
  app.add_flag("--embed-weights", options.embedsWeights)
      ->description("Put the weights inside the program or library, and write no NAME.snnw. A "
                    "static library always has them inside")
      ->check(goesWith(options, {Executable, Shared, Static, Llvm}, "exe, shared, static or llvm"));
  app.add_option("--prefix", options.prefix)
      ->description("For a library: names NAME.h and NAME_model_load. Default: shd for libshd.so")
      ->check(goesWith(options, {Shared, Static}, "shared or static"))
      ->check(faultOfPrefix)
      ->type_name("NAME");
  app.add_option("--like", options.like)
      ->description("With --emit weights: keeps the number formats of this file's program")
      ->check(goesWith(options, {Weights}, "weights"))
      ->type_name("OLD.snnw");
  app.add_option("--formats-of", options.formatsOf)
      ->description("Compiles for the number formats of this weight file, so that it fits")
      ->excludes("--like")
      ->type_name("FILE.snnw");
  app.add_flag("--train", options.model.isForTraining)
      ->description("Gives the program a train command. The model then needs no parameter file")
      ->check(goesWith(options, {Executable, Weights, Llvm}, "exe, weights or llvm"));
  addTrainingOptions(app, options.training);
  for (const char *name : {"--surrogate", "--reset-gradient"})
    app.get_option(name)->needs("--train");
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
  for (const char *name : {"--precision", "--formats-of", "--probe", "--explain"})
    app.get_option(name)->check([&options](const std::string &) {
      return options.artifact == Mlir ? "does not go with --emit mlir; pass it when you compile "
                                        "the text"
                                      : "";
    });
  addModelOptions(app, options.model);
  app.add_option("--write-axes", options.axesPath)
      ->description("Writes where an ONNX graph's outputs have their batch and their time")
      ->check(refuseEmpty)
      ->type_name("FILE.json");
}

/// The compile options belong to the top level, so CLI11 cannot tie them to a command.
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

CLI::App &addConvertCommand(CLI::App &app, ConvertOptions &options) {
  CLI::App &command =
      *app.add_subcommand("convert", "Make an event .npz of a camera's file or HDF5");
  command.add_option("EVENTS", options.inputPath, "A .raw, .dat, .aedat, .aedat4, .es or .h5 file")
      ->required()
      ->type_name("");
  command
      .add_option("-o,--output", options.outputPath, "The events and labels, as programs read them")
      ->required()
      ->check(refuseEmpty)
      ->type_name("EVENTS.npz");
  return command;
}

CLI::App &addUpgradeCommand(CLI::App &app, UpgradeOptions &options) {
  CLI::App &command =
      *app.add_subcommand("upgrade", "Convert a weight file or a saved state of an older format");
  command.add_option("MODEL", options.model.path, "The .mlir or .nir file of the old program")
      ->required()
      ->type_name("");
  command.add_option("OLD", options.oldPath, "Its weight file, or a state that it saved")
      ->required()
      ->type_name("");
  command.add_option("-o,--output", options.outputPath, "The same values in the present format")
      ->required()
      ->check(refuseEmpty)
      ->type_name("NEW");
  addPrecisionOption(command, options.precision);
  command.get_option("--precision")->description("Checks the file's own, which is kept");
  addModelOptions(command, options.model);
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
  addOutputFromOption(command, options.outputFrom);
  addBinningOption(command, options.binning);
  const CLI::Validator isTolerance = CLI::Range(0.0, 1e30).description("");
  command.add_option("--rtol", files.rtol, "As for compare. Default: 1e-4")->check(isTolerance);
  command.add_option("--atol", files.atol, "As for compare. Default: 0")->check(isTolerance);
  command.add_option("--threads", options.threads, "Default: the cores that the process may use")
      ->check(CLI::Range(1, 4096).description(""));
  command.add_flag("--json", options.json, "Print one JSON object");
  return command;
}

std::string adviceFor(llvm::StringRef word, llvm::ArrayRef<std::string> commands) {
  constexpr unsigned kMostTypos = 2;
  if (llvm::is_contained<llvm::StringRef>({"run", "compare", "bench", "stream", "info", "doctor"},
                                          word))
    return fmt::format(
        "it is a command of the compiled program: snncc MODEL -o NAME, then ./NAME {}", word.str());
  for (const std::string &command : commands)
    if (word.edit_distance_insensitive(command) <= kMostTypos ||
        llvm::StringRef(command).starts_with(word))
      return fmt::format("did you mean '{}'?", command);
  return fmt::format("the commands are {}; compiling takes none: snncc MODEL -o NAME",
                     llvm::join(commands, ", "));
}

/// snncc's first argument is a command or a model. This throws an `Error` if it is neither, but
/// looks like a command.
void refuseUnknownCommand(llvm::StringRef word, const CLI::App &app) {
  const auto commands =
      llvm::map_to_vector(app.get_subcommands({}), std::mem_fn(&CLI::App::get_name));
  if (word.empty() || !llvm::all_of(word, llvm::isAlpha) || llvm::is_contained(commands, word) ||
      llvm::sys::fs::is_regular_file(word))
    return;
  throw Error("snncc", quote(word) + " is neither a command nor a .mlir, .nir or .onnx file",
              adviceFor(word, commands));
}

int exitCodeOf(mlir::LogicalResult result) { return succeeded(result) ? 0 : kExitBadInput; }

} // namespace

int runCommandLine(int argc, char **argv) {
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
  UpgradeOptions upgradeOptions;
  const CLI::App &upgrade = addUpgradeCommand(app, upgradeOptions);
  const CLI::App &targets = *app.add_subcommand("targets", "List what each CPU and GPU can do");

  if (argc > 1)
    refuseUnknownCommand(argv[1], app);
  try {
    app.parse(argc, argv);
    checkCompileOptions(app);
  } catch (const CLI::ParseError &error) { // --help and --version also end here.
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
  if (upgrade.parsed())
    return exitCodeOf(runUpgrade(upgradeOptions));
  return exitCodeOf(reference.parsed() ? runReference(referenceOptions)
                                       : runCompile(compileOptions));
}

} // namespace snncc
