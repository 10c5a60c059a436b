#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Program.h"

#include <string>

namespace snncc::core {

/// A program with its weights, on the device that the options choose. Immutable.
class Model {
public:
  Model(const Program &program, const snncc_model_options &options);

  const Program &program() const { return code; }
  const Device &device() const { return *chosenDevice; }
  const char *isa() const { return code.description().isas[cpuVariant]; }
  const std::string &weightsPath() const { return path; }

private:
  const Program &code;
  size_t cpuVariant;
  std::string path;
  std::unique_ptr<Device> chosenDevice;
};

} // namespace snncc::core
