// The compiled model, as the rest of the runtime sees it.
#pragma once

#include "runtime/abi/Program.h"
#include "runtime/abi/descriptor_generated.h"
#include "runtime/include/snncc.h"

#include <memory>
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

  const char *name() const { return described.model_name; }
  size_t outputElements() const { return output.elements; }

  /// Of one sample at one step.
  size_t inputElementBytes() const { return input.kind == SNNCC_KIND_REAL ? sizeof(float) : 1; }
  size_t inputStepBytes() const { return input.elements * inputElementBytes(); }
  size_t outputStepBytes() const { return output.elements * sizeof(float); }

private:
  /// The code for one architecture.
  struct GpuEntry {
    uint32_t sm;
    std::string name;
    snncc_gpu_code code;
  };

  void listGpus();

  abi::Program generated;
  std::vector<const char *> isas;
  std::vector<GpuEntry> gpus;
  std::vector<const char *> gpuNames;
  std::vector<const snncc_gpu_code *> gpuCode;
  PortDescription input;
  PortDescription output;
  snncc_description described;
};

/// The one that the runtime is linked with.
const Program &linkedProgram();

} // namespace snncc::core
