// The compiled model, as the rest of the runtime sees it.
#pragma once

#include "runtime/abi/Program.h"
#include "runtime/abi/descriptor_generated.h"
#include "runtime/include/snncc.h"

#include <list>
#include <span>
#include <string>
#include <vector>

namespace snncc::runtime {

/// Gives "sm_86" for 86.
inline std::string smName(uint32_t sm) { return "sm_" + std::to_string(sm); }

/// The C API lists structs by pointer, so that they can grow. This owns the structs and pointers.
template <typename Struct, typename Stored = Struct> class ApiList {
public:
  Stored &add(auto &&source) {
    pointers.push_back(&items.emplace_back(std::forward<decltype(source)>(source)));
    return items.back();
  }
  const Struct &operator[](size_t index) const { return *pointers[index]; }
  const Struct *const *data() const { return pointers.data(); }
  size_t size() const { return pointers.size(); }

private:
  std::list<Stored> items;
  std::vector<const Struct *> pointers;
};

/// A port of the C API, with all that it points to.
class PortDescription : public snncc_port {
public:
  explicit PortDescription(const abi::Port &port);
  PortDescription(const PortDescription &) = delete;

private:
  std::vector<int64_t> extents;
  ApiList<snncc_port, PortDescription> ownParts;
};

class Program {
public:
  explicit Program(const abi::Program &generated);
  /// It cannot be copied, because the description points into the object.
  Program(const Program &) = delete;

  const abi::Descriptor &descriptor() const { return *abi::GetDescriptor(generated.descriptor); }
  const abi::CpuKernels &cpuKernels(size_t variant) const { return generated.cpuKernels[variant]; }
  abi::Prepare gpuPrepare(size_t program) const { return generated.gpuPrepares[program]; }
  const snncc_description &description() const { return described; }
  std::span<const uint8_t> embeddedWeights() const {
    return {generated.weights, generated.weightBytes};
  }

  const char *name() const { return described.model_name; }
  size_t outputElements() const { return output.elements; }

  /// The sizes of one input element, and of one step of one sample.
  size_t inputElementBytes() const { return input.kind == SNNCC_KIND_REAL ? sizeof(float) : 1; }
  size_t inputStepBytes() const { return input.elements * inputElementBytes(); }
  size_t outputStepBytes() const { return output.elements * sizeof(float); }
  size_t probeStepBytes() const { return described.probe_elements * sizeof(float); }
  /// Returns the state part of each layer that has a variable `v`.
  std::span<const snncc_state_part *const> voltages() const { return voltageList; }

  bool hasProbes() const { return probes.size() > 0; }

  /// Splits one recorded step, which holds the output and then the probes' frames as they are
  /// stored, between the two targets. Either target may be null.
  void deliver(const float *recorded, float *toOutput, float *toProbes) const;

private:
  void listGpus();
  void listProbes();
  void listConnections();
  void listStateParts();

  abi::Program generated;
  std::vector<const char *> isas;
  std::list<std::string> smNames;
  std::vector<const char *> gpuNames;
  ApiList<snncc_gpu_code> gpuCode;
  PortDescription input;
  PortDescription output;
  snncc_binning binning{};
  std::list<PortDescription> probePorts;
  ApiList<snncc_probe> probes;
  size_t probeElements = 0;
  ApiList<snncc_connection> connections;
  ApiList<snncc_state_part> stateParts;
  std::vector<const snncc_state_part *> voltageList;
  snncc_description described;
};

/// Returns the program that the runtime is linked with. api/LinkedProgram.cpp defines it.
const Program &linkedProgram();

} // namespace snncc::runtime
