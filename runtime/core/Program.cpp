#include "runtime/core/Program.h"

#include "runtime/abi/WeightFormat.h"
#include "runtime/cuda/Gpu.h"
#include "runtime/io/FromApi.h"

#include <algorithm>
#include <cstring>

namespace snncc::core {
namespace {

const char *textOf(const flatbuffers::String *text) { return text ? text->c_str() : nullptr; }

uint64_t countStateValues(const abi::Descriptor &descriptor) {
  uint64_t count = 0;
  for (const abi::StatePart *part : *descriptor.state_parts())
    count = std::max(count, part->first() + part->rows() * part->elements());
  return count;
}

} // namespace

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
  name = textOf(port.name());
  part_count = partPointers.size();
  parts = partPointers.data();
}

Program::Program(const abi::Program &generated)
    : generated(generated), input(*descriptor().input()), output(*descriptor().output()) {
  for (const abi::CpuVariant *variant : *descriptor().cpu_variants())
    isas.push_back(variant->name()->c_str());
  listGpus();
  listProbes();
  listConnections();
  listStateParts();
  if (const flatbuffers::String *stated = descriptor().binning())
    binning = io::toApi(io::Binning::parse(stated->string_view()));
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
               .gpu_code = gpuCode.data(),
               .binning = descriptor().binning() ? &binning : nullptr,
               .embeds_weights = generated.weights != nullptr,
               .probe_count = probeList.size(),
               .probes = probeList.data(),
               .probe_elements =
                   probes.empty() ? 0 : probes.back().offset + probes.back().port->elements,
               .connection_count = connectionList.size(),
               .connections = connectionList.data(),
               .parameter_count = descriptor().parameter_count(),
               .spiking_neuron_count = descriptor().spiking_neuron_count(),
               .state_count = countStateValues(descriptor()),
               .state_part_count = statePartList.size(),
               .state_parts = statePartList.data(),
               .source_format = descriptor().is_from_nir() ? "nir" : "mlir"};
}

void Program::deliver(const float *recorded, float *toOutput, float *toProbes) const {
  if (toOutput)
    std::memcpy(toOutput, recorded, outputStepBytes());
  if (!toProbes)
    return;
  for (size_t index = 0; index < probes.size(); ++index) {
    const abi::Probe &probe = *descriptor().probes()->Get(index);
    const float *frame = recorded + outputElements() + probes[index].offset;
    const std::span values(toProbes + probes[index].offset, probes[index].port->elements);
    std::memcpy(values.data(), frame, values.size_bytes());
    if (const float divisor = probe.divisor(); divisor != 1)
      for (float &value : values)
        value /= divisor;
  }
}

void Program::listProbes() {
  if (!descriptor().probes())
    return;
  size_t offset = 0;
  for (const abi::Probe *probe : *descriptor().probes()) {
    probes.push_back({.size = sizeof(snncc_probe),
                      .port = &probePorts.emplace_back(*probe->port()),
                      .layer = textOf(probe->layer()),
                      .variable = textOf(probe->variable()),
                      .is_neurons = probe->is_neurons(),
                      .is_output = probe->is_output(),
                      .offset = offset});
    probeList.push_back(&probes.back());
    offset += probePorts.back().elements;
  }
}

void Program::listConnections() {
  if (!descriptor().connections())
    return;
  for (const abi::Connection *connection : *descriptor().connections()) {
    const int32_t probe = connection->input_probe();
    connections.push_back({.size = sizeof(snncc_connection),
                           .name = connection->name()->c_str(),
                           .weights = connection->weights(),
                           .dense_operations = connection->dense_operations(),
                           .input_elements = static_cast<size_t>(connection->input_channels() *
                                                                 connection->rows()->input() *
                                                                 connection->columns()->input()),
                           .reads_model_input = connection->reads_model_input(),
                           .input_probe = probe < 0 ? nullptr : probeList[probe]});
    connectionList.push_back(&connections.back());
  }
}

void Program::listStateParts() {
  for (const abi::StatePart *part : *descriptor().state_parts())
    if (const size_t count = part->rows() * part->elements(); count > 0)
      stateParts[part->first()] = {.size = sizeof(snncc_state_part),
                                   .description = part->description()->c_str(),
                                   .first = part->first(),
                                   .count = count,
                                   .is_real = part->largest() == 0,
                                   .is_voltage = part->is_voltage()};
  for (const auto &[first, part] : stateParts)
    statePartList.push_back(&part);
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
