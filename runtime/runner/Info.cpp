// `info`: describes what was compiled.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Json.h"
#include "runtime/runner/Model.h"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace snncc::runner {
namespace {

const char *nameOf(io::ValueKind kind) {
  return kind == io::ValueKind::Spikes   ? "spikes"
         : kind == io::ValueKind::Counts ? "counts"
                                         : "real";
}

Json toJson(const io::Port &port) {
  return Json::object({{"kind", nameOf(port.kind)}, {"shape", port.shape}});
}

std::string describe(const io::Port &port) {
  return io::concat(port.shape, " ", nameOf(port.kind));
}

std::string describe(const std::vector<const char *> &names) {
  std::string list;
  for (const char *name : names)
    io::appendItem(list, name);
  return names.empty() ? "none" : list;
}

} // namespace

ExitCode info(const Options &options) {
  // The description needs no weights, but what the user names must not go unchecked.
  if (options.weights || options.device || options.isa)
    loadModel(options);

  const snncc_description &model = description();
  const std::vector isas(model.isas, model.isas + model.isa_count);
  const std::vector gpus(model.gpus, model.gpus + model.gpu_count);
  std::array<char, 17> signature{};
  std::snprintf(signature.data(), signature.size(), "%016" PRIx64, model.signature);

  if (options.json) {
    const Json json = Json::object({{"model", model.model_name},
                                    {"input", toJson(inputPort())},
                                    {"output", toJson(outputPort())},
                                    {"precision", model.precision},
                                    {"isas", isas},
                                    {"gpus", gpus},
                                    {"signature", signature.data()},
                                    {"format_version", model.weight_format_version},
                                    {"compiler_version", model.compiler_version}});
    print(json.text(), "\n");
    return ExitCode::Done;
  }
  print("model          ", model.model_name, "\n");
  print("input          ", describe(inputPort()), "\n");
  print("output         ", describe(outputPort()), "\n");
  print("precision      ", model.precision, "\n");
  print("CPU code       ", describe(isas), "\n");
  print("GPU code       ", describe(gpus), "\n");
  print("signature      ", signature.data(), "\n");
  print("weight format  ", model.weight_format_version, "\n");
  print("compiler       snncc ", model.compiler_version, "\n");
  return ExitCode::Done;
}

} // namespace snncc::runner
