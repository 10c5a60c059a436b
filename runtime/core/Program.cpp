#include "runtime/core/Program.h"

#include "runtime/abi/WeightFormat.h"
#include "runtime/cuda/Gpu.h"
#include "runtime/io/Array.h"

#include <algorithm>

namespace snncc::core {
namespace {

snncc_port describePort(const abi::Port &port, std::vector<int64_t> &shape) {
  shape.assign(port.shape()->begin(), port.shape()->end());
  return {.size = sizeof(snncc_port),
          .kind = port.kind() == abi::ValueKind::Spikes   ? SNNCC_KIND_SPIKES
                  : port.kind() == abi::ValueKind::Counts ? SNNCC_KIND_COUNTS
                                                          : SNNCC_KIND_REAL,
          .rank = shape.size(),
          .shape = shape.data(),
          .elements = static_cast<size_t>(io::elementCount(shape))};
}

} // namespace

Program::Program(const abi::Program &generated)
    : generated(generated), input(describePort(*descriptor().input(), inputShape)),
      output(describePort(*descriptor().output(), outputShape)) {
  for (const abi::CpuVariant *variant : *descriptor().cpu_variants())
    isas.push_back(variant->name()->c_str());
  listGpus();
  described = {.size = sizeof(snncc_description),
               .model_name = descriptor().model_name()->c_str(),
               .compiler_version = descriptor().compiler_version()->c_str(),
               .precision = descriptor().precision()->c_str(),
               .weight_format_version = abi::kWeightFormatVersion,
               .signature = descriptor().signature(),
               .input = &input,
               .output = &output,
               .isa_count = isas.size(),
               .isas = isas.data(),
               .gpu_count = gpus.size(),
               .gpus = gpuNames.data(),
               .gpu_code = gpuCode.data()};
}

void Program::listGpus() {
  if (!descriptor().gpu_programs())
    return;
  for (const abi::GpuProgram *program : *descriptor().gpu_programs())
    for (const uint32_t sm : *program->sms()) {
      snncc_gpu_code code{.size = sizeof(snncc_gpu_code),
                          .schedule = program->schedule()->c_str(),
                          .ptx_version = program->ptx_version()};
      for (const abi::Cubin *cubin : *program->cubins())
        if (cubin->sm() == sm)
          code.cubin_cuda_version = cubin->cuda_version();
      gpus.push_back({sm, cuda::smName(sm), code});
    }
  std::ranges::sort(gpus, {}, &GpuEntry::sm);
  for (const GpuEntry &gpu : gpus) {
    gpuNames.push_back(gpu.name.c_str());
    gpuCode.push_back(&gpu.code);
  }
}

} // namespace snncc::core
