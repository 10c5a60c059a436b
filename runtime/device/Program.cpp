#include "runtime/device/Program.h"

#include "runtime/abi/WeightFormat.h"
#include "runtime/formats/FromApi.h"

#include <algorithm>
#include <cstring>
#include <map>

namespace snncc::runtime {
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
      ownParts.add(*part);
  size = sizeof(snncc_port);
  kind = static_cast<snncc_kind>(port.kind());
  rank = extents.size();
  shape = extents.data();
  elements = elementCount(extents);
  name = textOf(port.name());
  part_count = ownParts.size();
  parts = ownParts.data();
  is_reduced = port.is_reduced();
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
    binning = formats::toApi(formats::Binning::parse(stated->string_view()));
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
               .gpu_count = gpuCode.size(),
               .gpus = gpuNames.data(),
               .gpu_code = gpuCode.data(),
               .binning = descriptor().binning() ? &binning : nullptr,
               .embeds_weights = generated.weights != nullptr,
               .probe_count = probes.size(),
               .probes = probes.data(),
               .probe_elements = probeElements,
               .connection_count = connections.size(),
               .connections = connections.data(),
               .parameter_count = descriptor().parameter_count(),
               .spiking_neuron_count = descriptor().spiking_neuron_count(),
               .state_count = countStateValues(descriptor()),
               .state_part_count = stateParts.size(),
               .state_parts = stateParts.data(),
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
  for (const abi::Probe *probe : *descriptor().probes()) {
    probes.add(snncc_probe{.size = sizeof(snncc_probe),
                           .port = &probePorts.emplace_back(*probe->port()),
                           .layer = textOf(probe->layer()),
                           .variable = textOf(probe->variable()),
                           .is_neurons = probe->is_neurons(),
                           .is_output = probe->is_output(),
                           .offset = probeElements});
    probeElements += probePorts.back().elements;
  }
}

void Program::listConnections() {
  for (const abi::Connection *connection : *descriptor().connections()) {
    const int32_t probe = connection->input_probe();
    connections.add(
        snncc_connection{.size = sizeof(snncc_connection),
                         .name = connection->name()->c_str(),
                         .weights = connection->weights(),
                         .dense_operations = connection->dense_operations(),
                         .input_elements = static_cast<size_t>(connection->input_channels() *
                                                               connection->rows()->input() *
                                                               connection->columns()->input()),
                         .reads_model_input = connection->reads_model_input(),
                         .input_probe = probe < 0 ? nullptr : &probes[probe]});
  }
}

void Program::listStateParts() {
  // A probe's copy of a cell shares the cell's values, and is not listed again.
  std::map<size_t, const abi::StatePart *> byFirstValue;
  for (const abi::StatePart *part : *descriptor().state_parts())
    if (part->rows() * part->elements() > 0)
      byFirstValue[part->first()] = part;
  for (const auto &[first, part] : byFirstValue) {
    const snncc_state_part &listed =
        stateParts.add(snncc_state_part{.size = sizeof(snncc_state_part),
                                        .description = part->description()->c_str(),
                                        .first = first,
                                        .count = part->rows() * part->elements(),
                                        .is_real = part->largest() == 0,
                                        .is_voltage = part->is_voltage()});
    if (listed.is_voltage)
      voltageList.push_back(&listed);
  }
}

void Program::listGpus() {
  std::map<uint32_t, const abi::GpuProgram *> bySm;
  for (const abi::GpuProgram *program : *descriptor().gpu_programs())
    for (const uint32_t sm : *program->sms())
      bySm[sm] = program;
  for (const auto &[sm, program] : bySm) {
    gpuNames.push_back(smNames.emplace_back(smName(sm)).c_str());
    snncc_gpu_code &code = gpuCode.add(snncc_gpu_code{
        sizeof(snncc_gpu_code), program->schedule()->c_str(), program->ptx_version(), 0});
    for (const abi::Cubin *cubin : *program->cubins())
      if (cubin->sm() == sm)
        code.cubin_cuda_version = cubin->cuda_version();
  }
}

} // namespace snncc::runtime
