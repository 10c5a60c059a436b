#include "runtime/core/Program.h"

#include "runtime/abi/WeightFormat.h"
#include "runtime/cuda/Gpu.h"
#include "runtime/io/Array.h"

#include <algorithm>

namespace snncc::core {

PortDescription::PortDescription(const abi::Port &port)
    : snncc_port(), extents(port.shape()->begin(), port.shape()->end()) {
  if (port.parts())
    for (const abi::Port *part : *port.parts())
      partPointers.push_back(
          ownedParts.emplace_back(std::make_unique<PortDescription>(*part)).get());
  size = sizeof(snncc_port);
  kind = port.kind() == abi::ValueKind::Spikes   ? SNNCC_KIND_SPIKES
         : port.kind() == abi::ValueKind::Counts ? SNNCC_KIND_COUNTS
                                                 : SNNCC_KIND_REAL;
  rank = extents.size();
  shape = extents.data();
  elements = io::elementCount(extents);
  name = port.name() ? port.name()->c_str() : nullptr;
  part_count = partPointers.size();
  parts = partPointers.data();
}

Program::Program(const abi::Program &generated)
    : generated(generated), input(*descriptor().input()), output(*descriptor().output()) {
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
