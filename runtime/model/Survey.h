// A survey tests the model on every device, and reports what loading would hide or stop at.
#pragma once

#include "runtime/device/Device.h"
#include "runtime/model/Model.h"
#include "runtime/model/Weights.h"

#include <list>

namespace snncc::runtime::cuda {
class Driver;
}

namespace snncc::runtime {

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
  /// Runs `step`, and stores any error that it throws in `problem` and `diagnostic`.
  void attempt(const char *&problem, const snncc_diagnostic *&diagnostic, auto step);
  const char *keep(std::string text) { return texts.emplace_back(std::move(text)).c_str(); }

  const Program &program;
  std::list<std::string> texts;
  std::vector<Error> problems;
  ApiList<snncc_device_report> reports;
};

} // namespace snncc::runtime
