#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/DeviceRequest.h"
#include "runtime/core/Synapses.h"
#include "runtime/core/Weights.h"

#include <string>

namespace snncc::core {

/// A program with its weights, on the device that the options choose. Immutable.
class Model {
public:
  Model(const Program &program, const snncc_model_options &options);

  /// The same weights, on the CPU.
  Model onCpu() const;

  const Program &program() const { return code; }
  const Device &device() const { return *chosenDevice; }
  const char *isa() const { return code.description().isas[cpuVariant]; }
  const std::string &weightsPath() const { return path; }

  /// That of the weights, or else that of the program. Null if neither has one.
  const snncc_binning *binning() const { return ownBinning ? &*ownBinning : nullptr; }

  /// The values of a sample before its first step.
  std::vector<float> stateAtRest() const;

  /// Null unless they were counted.
  const Synapses *synapses(size_t connection) const {
    return connection < counted.size() ? counted[connection].get() : nullptr;
  }

  /// Why the first GPU was passed over, if it was.
  const std::optional<std::string> &fallbackReason() const { return reason; }

private:
  void chooseGpu(const DeviceRequest &request, const Weights &weights);

  const Program &code;
  size_t cpuVariant;
  std::string path;
  std::optional<snncc_binning> ownBinning;
  std::vector<std::shared_ptr<const Synapses>> counted;
  /// Always there: a GPU is tested against it, and it takes over from one that fails.
  std::shared_ptr<const Device> cpuDevice;
  std::shared_ptr<const Device> chosenDevice;
  std::optional<std::string> reason;
};

} // namespace snncc::core
