// Tries every device, and reports what loading a model would hide or stop at.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/DeviceRequest.h"
#include "runtime/core/Weights.h"

#include <list>

namespace snncc::cuda {
class Driver;
}

namespace snncc::core {

/// Owns all that the C struct points to.
class Survey : public snncc_survey {
public:
  Survey(const Program &program, const snncc_model_options &options);
  Survey(const Survey &) = delete;

private:
  void surveyCpu(size_t variant, const Device &cpu, const Weights &weights);
  void surveyGpus(const DeviceRequest &request, const Device &cpu, const Weights &weights);
  void surveyGpu(const cuda::Driver &opened, int ordinal, const Device &cpu,
                 const Weights &weights);

  snncc_device_report &addReport(std::string device);
  /// Notes in `problem` what `step` throws.
  void attempt(const char *&problem, auto step);
  const char *keep(std::string text) { return texts.emplace_back(std::move(text)).c_str(); }

  const Program &program;
  std::list<std::string> texts;
  std::list<snncc_device_report> reports;
  std::vector<const snncc_device_report *> reportList;
};

} // namespace snncc::core
