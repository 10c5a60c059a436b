// `info`: describes what was compiled.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Json.h"
#include "runtime/runner/Layers.h"
#include "runtime/runner/Model.h"

#include <array>
#include <cinttypes>
#include <cstdio>

namespace snncc::runner {
namespace {

#ifdef __aarch64__
constexpr const char *kArchitecture = "aarch64";
#else
constexpr const char *kArchitecture = "x86_64";
#endif

const char *nameOf(io::ValueKind kind) {
  return kind == io::ValueKind::Spikes   ? "spikes"
         : kind == io::ValueKind::Counts ? "counts"
                                         : "real";
}

Json toJson(const io::Port &port);

Json byName(const std::vector<io::Port> &ports) {
  std::vector<Json::Member> members;
  members.reserve(ports.size());
  for (const io::Port &port : ports)
    members.emplace_back(port.name.c_str(), toJson(port));
  return Json::object(members);
}

Json toJson(const io::Port &port) {
  std::vector<Json::Member> members{{"kind", nameOf(port.kind)}, {"shape", port.shape}};
  if (!port.parts.empty())
    members.emplace_back("parts", byName(port.parts));
  return Json::object(members);
}

Json toJson(const io::Binning &binning) {
  constexpr double kNanoseconds = 1e9;
  const auto given = [](int64_t value) { return value > 0 ? Json(value) : Json(); };
  const auto word = [&](std::string_view key) {
    const std::string value = binning.valueOf(key);
    return value.empty() ? Json() : Json(value);
  };
  const bool isNumber = binning.origin && binning.origin->microseconds != 0;
  const double step = static_cast<double>(binning.stepNanoseconds) / kNanoseconds;
  return Json::object(
      {{"step", step > 0 ? Json(step) : Json()},
       {"steps", given(binning.steps)},
       {"channels", binning.height > 0 ? Json(io::concat(binning.width, "x", binning.height))
                                       : given(binning.width)},
       {"clip", given(binning.clip)},
       {"origin", isNumber ? Json(binning.origin->microseconds) : word("origin")},
       {"unit", word("unit")},
       {"polarity", word("polarity")}});
}

std::string describe(std::span<const io::Port> ports) {
  std::string list;
  for (const io::Port &port : ports)
    io::appendItem(list, io::concat(port.name.empty() ? "" : io::quote(port.name) + " ", port.shape,
                                    " ", nameOf(port.kind)));
  return list.empty() ? "none" : list;
}

std::string describe(const std::vector<const char *> &names) {
  std::string list;
  for (const char *name : names)
    io::appendItem(list, name);
  return list;
}

std::string ptxVersion(const snncc_gpu_code &code) {
  return io::concat(code.ptx_version / 10, ".", code.ptx_version % 10);
}

Json gpuCodeAsJson(const snncc_description &model) {
  std::vector<Json::Member> members;
  for (size_t i = 0; i < model.gpu_count; ++i) {
    const snncc_gpu_code &code = *model.gpu_code[i];
    members.emplace_back(model.gpus[i], Json::object({{"schedule", code.schedule},
                                                      {"cubin", code.cubin_cuda_version != 0},
                                                      {"ptx_version", ptxVersion(code)}}));
  }
  return Json::object(members);
}

/// A line for each architecture.
std::string describeGpuCode(const snncc_description &model) {
  std::string lines;
  for (size_t i = 0; i < model.gpu_count; ++i) {
    const snncc_gpu_code &code = *model.gpu_code[i];
    lines +=
        io::concat(i > 0 ? "\n               " : "", model.gpus[i], ": ", code.schedule,
                   " schedule, PTX ", ptxVersion(code),
                   code.cubin_cuda_version ? io::concat(" and a cubin from CUDA ",
                                                        io::cudaRelease(code.cubin_cuda_version))
                                           : " alone");
  }
  return lines.empty() ? "none" : lines;
}

std::optional<io::Binning> compiledBinning(const Options &options) {
  const std::optional<io::Binning> stored = storedBinning();
  return stored ? stored->overriddenBy(options.format.binning.value_or(io::Binning()))
                : options.format.binning;
}

} // namespace

ExitCode info(const Options &options) {
  // The description needs no weights, but what the user names must not go unchecked.
  const std::optional<io::Binning> binning = options.weights || options.device || options.isa
                                                 ? Model(options).complete(options).format.binning
                                                 : compiledBinning(options);

  const snncc_description &model = description();
  const std::vector isas(model.isas, model.isas + model.isa_count);
  const std::vector gpus(model.gpus, model.gpus + model.gpu_count);
  std::array<char, 17> signature{};
  std::snprintf(signature.data(), signature.size(), "%016" PRIx64, model.signature);
  std::vector<io::Port> probes;
  for (Layer &layer : probedLayers())
    probes.push_back(std::move(layer.port));

  if (options.json) {
    const Json json = Json::object({{"model", model.model_name},
                                    {"input", toJson(inputPort())},
                                    {"output", toJson(outputPort())},
                                    {"binning", binning ? toJson(*binning) : Json()},
                                    {"probes", byName(probes)},
                                    {"precision", model.precision},
                                    {"embedded_weights", model.embeds_weights != 0},
                                    {"architecture", kArchitecture},
                                    {"isas", isas},
                                    {"gpus", gpus},
                                    {"gpu_code", gpuCodeAsJson(model)},
                                    {"signature", signature.data()},
                                    {"format_version", model.weight_format_version},
                                    {"compiler_version", model.compiler_version}});
    print(json.text(), "\n");
    return ExitCode::Done;
  }
  print("model          ", model.model_name, "\n");
  print("input          ", describe(inputPort().arrays()), "\n");
  print("output         ", describe(outputPort().arrays()), "\n");
  print("binning        ", binning ? binning->text() : "none", "\n");
  print("probes         ", describe(probes), "\n");
  print("precision      ", model.precision, "\n");
  print("weights        ", model.embeds_weights ? "embedded" : "in a .snnw file", "\n");
  print("architecture   ", kArchitecture, "\n");
  print("CPU code       ", describe(isas), "\n");
  print("GPU code       ", describeGpuCode(model), "\n");
  print("signature      ", signature.data(), "\n");
  print("weight format  ", model.weight_format_version, "\n");
  print("compiler       snncc ", model.compiler_version, "\n");
  return ExitCode::Done;
}

} // namespace snncc::runner
