// `info`: describes what was compiled.
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Json.h"
#include "runtime/runner/evaluate/Description.h"
#include "runtime/runner/evaluate/LoadedModel.h"

namespace snncc::runner {
namespace {

#ifdef __aarch64__
constexpr const char *kArchitecture = "aarch64";
#else
constexpr const char *kArchitecture = "x86_64";
#endif

const char *nameOf(ValueKind kind) {
  return kind == ValueKind::Spikes ? "spikes" : kind == ValueKind::Counts ? "counts" : "real";
}

Json toJson(const Port &port);

Json byName(const std::vector<Port> &ports) {
  Json json = Json::object();
  for (const Port &port : ports)
    json[port.name] = toJson(port);
  return json;
}

Json toJson(const Port &port) {
  Json json{{"kind", nameOf(port.kind)}, {"shape", port.shape}};
  if (!port.parts.empty())
    json["parts"] = byName(port.parts);
  if (port.isReduced)
    json["reduced"] = true;
  return json;
}

Json toJson(const Binning &binning) {
  constexpr double kNanoseconds = 1e9;
  const auto given = [](int64_t value) { return value > 0 ? Json(value) : Json(); };
  const auto word = [&](std::string_view key) {
    const std::string value = binning.valueOf(key);
    return value.empty() ? Json() : Json(value);
  };
  const bool isNumber = binning.origin && binning.origin->microseconds != 0;
  const double step = static_cast<double>(binning.stepNanoseconds) / kNanoseconds;
  return {{"step", step > 0 ? Json(step) : Json()},
          {"steps", given(binning.steps)},
          {"channels", binning.height > 0
                           ? Json(fmt::format("{}x{}", binning.width, binning.height))
                           : given(binning.width)},
          {"clip", given(binning.clip)},
          {"origin", isNumber ? Json(binning.origin->microseconds) : word("origin")},
          {"unit", word("unit")},
          {"polarity", word("polarity")},
          {"crop", word("crop")}};
}

std::string describe(std::span<const Port> ports) {
  std::string list;
  for (const Port &port : ports)
    appendItem(list,
               fmt::format("{}{} {}{}", port.name.empty() ? "" : quote(port.name) + " ", port.shape,
                           nameOf(port.kind), port.isReduced ? " reduced over time" : ""));
  return list.empty() ? "none" : list;
}

std::string ptxVersion(const snncc_gpu_code &code) {
  return fmt::format("{}.{}", code.ptx_version / 10, code.ptx_version % 10);
}

Json gpuCodeAsJson(const snncc_description &model) {
  Json json = Json::object();
  for (size_t i = 0; i < model.gpu_count; ++i) {
    const snncc_gpu_code &code = *model.gpu_code[i];
    json[model.gpus[i]] = {{"schedule", code.schedule},
                           {"cubin", code.cubin_cuda_version != 0},
                           {"ptx_version", ptxVersion(code)}};
  }
  return json;
}

std::string describeGpuCode(const snncc_description &model) {
  std::string lines;
  for (size_t i = 0; i < model.gpu_count; ++i) {
    const snncc_gpu_code &code = *model.gpu_code[i];
    lines += fmt::format("{}{}: {} schedule, PTX {}{}", i > 0 ? "\n               " : "",
                         model.gpus[i], code.schedule, ptxVersion(code),
                         code.cubin_cuda_version ? fmt::format(" and a cubin from CUDA {}",
                                                               cudaRelease(code.cubin_cuda_version))
                                                 : " alone");
  }
  return lines.empty() ? "none" : lines;
}

std::optional<Binning> compiledBinning(const InfoOptions &options) {
  const std::optional<Binning> stored = storedBinning();
  return stored ? stored->overriddenBy(options.binning.value_or(Binning())) : options.binning;
}

} // namespace

ExitCode info(const InfoOptions &options) {
  // The description needs no weights, but what the user names must not go unchecked.
  const std::optional<Binning> binning =
      options.model.weights || options.model.device || options.model.isa
          ? LoadedModel(options.model).withOwnBinning({.binning = options.binning}).binning
          : compiledBinning(options);

  const snncc_description &model = description();
  const std::vector isas(model.isas, model.isas + model.isa_count);
  const std::vector gpus(model.gpus, model.gpus + model.gpu_count);
  const std::string signature = fmt::format("{:016x}", model.signature);
  std::vector<Port> probes;
  for (Layer &layer : probedLayers())
    probes.push_back(std::move(layer.port));

  if (options.json) {
    const Json json{{"model", model.model_name},
                    {"input", toJson(inputPort())},
                    {"output", toJson(outputPort())},
                    {"binning", binning ? toJson(*binning) : Json()},
                    {"probes", byName(probes)},
                    {"precision", model.precision},
                    {"embedded_weights", model.embeds_weights != 0},
                    {"can_train", canTrain()},
                    {"architecture", kArchitecture},
                    {"isas", isas},
                    {"gpus", gpus},
                    {"gpu_code", gpuCodeAsJson(model)},
                    {"signature", signature},
                    {"format_version", model.weight_format_version},
                    {"compiler_version", model.compiler_version}};
    printText(lineOf(json));
    return ExitCode::Done;
  }
  print("model          {}\n", model.model_name);
  print("input          {}\n", describe(inputPort().arrays()));
  print("output         {}\n", describe(outputPort().arrays()));
  print("binning        {}\n", binning ? binning->text() : "none");
  print("probes         {}\n", describe(probes));
  print("precision      {}\n", model.precision);
  print("weights        {}\n", model.embeds_weights ? "embedded" : "in a .snnw file");
  print("training       {}\n", canTrain() ? "yes" : "no; that needs snncc --train");
  print("architecture   {}\n", kArchitecture);
  print("CPU code       {}\n", fmt::to_string(fmt::join(isas, ", ")));
  print("GPU code       {}\n", describeGpuCode(model));
  print("signature      {}\n", signature);
  print("weight format  {}\n", model.weight_format_version);
  print("compiler       snncc {}\n", model.compiler_version);
  return ExitCode::Done;
}

} // namespace snncc::runner
