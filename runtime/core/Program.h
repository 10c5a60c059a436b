// The compiled model, as the rest of the runtime sees it.
#pragma once

#include "runtime/abi/Program.h"
#include "runtime/abi/descriptor_generated.h"
#include "runtime/include/snncc.h"

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace snncc::core {

/// A port of the C API, with all that it points to.
class PortDescription : public snncc_port {
public:
  explicit PortDescription(const abi::Port &port);
  PortDescription(const PortDescription &) = delete;

private:
  std::vector<int64_t> extents;
  std::vector<std::unique_ptr<PortDescription>> ownedParts;
  std::vector<const snncc_port *> partPointers;
};

class Program {
public:
  explicit Program(const abi::Program &generated);
  /// The description points into the object.
  Program(const Program &) = delete;

  const abi::Descriptor &descriptor() const { return *abi::GetDescriptor(generated.descriptor); }
  const abi::CpuKernels &cpuKernels(size_t variant) const { return generated.cpuKernels[variant]; }
  abi::Prepare gpuPrepare(size_t program) const { return generated.gpuPrepares[program]; }
  const snncc_description &description() const { return described; }
  /// Empty if there are none.
  std::span<const uint8_t> embeddedWeights() const {
    return {generated.weights, generated.weightBytes};
  }

  const char *name() const { return described.model_name; }
  size_t outputElements() const { return output.elements; }

  /// Of one sample at one step.
  size_t inputElementBytes() const { return input.kind == SNNCC_KIND_REAL ? sizeof(float) : 1; }
  size_t inputStepBytes() const { return input.elements * inputElementBytes(); }
  size_t outputStepBytes() const { return output.elements * sizeof(float); }
  size_t probeStepBytes() const { return described.probe_elements * sizeof(float); }
  bool hasProbes() const { return !probes.empty(); }

  /// Hands out a step as generated code records it, the output and then the probes' frames as they
  /// are stored. Either target may be null.
  void deliver(const float *recorded, float *toOutput, float *toProbes) const;

private:
  /// The code for one architecture.
  struct GpuEntry {
    uint32_t sm;
    std::string name;
    snncc_gpu_code code;
  };

  void listGpus();
  void listProbes();
  void listConnections();
  void listStateParts();

  abi::Program generated;
  std::vector<const char *> isas;
  std::vector<GpuEntry> gpus;
  std::vector<const char *> gpuNames;
  std::vector<const snncc_gpu_code *> gpuCode;
  PortDescription input;
  PortDescription output;
  snncc_binning binning{};
  std::deque<PortDescription> probePorts;
  std::deque<snncc_probe> probes;
  std::vector<const snncc_probe *> probeList;
  std::deque<snncc_connection> connections;
  std::vector<const snncc_connection *> connectionList;
  /// By their first value, which a probe's copy of a cell shares with the cell.
  std::map<size_t, snncc_state_part> stateParts;
  std::vector<const snncc_state_part *> statePartList;
  snncc_description described;
};

/// The one that the runtime is linked with.
const Program &linkedProgram();

} // namespace snncc::core
