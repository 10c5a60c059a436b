// `doctor`: shows the driver and the devices, and whether the model works on each.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Json.h"
#include "runtime/runner/Model.h"

#include <algorithm>

namespace snncc::runner {
namespace {

using io::concat;

std::span<const snncc_device_report *const> devicesOf(const snncc_survey &survey) {
  return {survey.devices, survey.device_count};
}

/// It is no fault to have no GPU, unless one was asked for.
bool isHealthy(const snncc_survey &survey, const Options &options) {
  return survey.driver != SNNCC_DRIVER_UNUSABLE &&
         !(survey.driver_problem && options.namesDevice()) &&
         std::ranges::none_of(devicesOf(survey), &snncc_device_report::problem);
}

const char *nameOf(snncc_driver_state state) {
  return state == SNNCC_DRIVER_NOT_SOUGHT ? "not sought"
         : state == SNNCC_DRIVER_ABSENT   ? "absent"
         : state == SNNCC_DRIVER_UNUSABLE ? "unusable"
                                          : "started";
}

Json orNull(const char *text) { return text ? Json(text) : Json(); }

Json toJson(const snncc_device_report &report) {
  const bool knowsMemory = report.total_bytes > 0;
  return Json::object(
      {{"device", report.device},
       {"product", orNull(report.product)},
       {"architecture", orNull(report.architecture)},
       {"free_bytes", knowsMemory ? Json(report.free_bytes) : Json()},
       {"total_bytes", knowsMemory ? Json(report.total_bytes) : Json()},
       {"code", orNull(report.code)},
       {"schedule", orNull(report.schedule)},
       {"self_test_seconds", report.problem ? Json() : Json(report.self_test_seconds)},
       {"usable", !report.problem},
       {"problem", orNull(report.problem)}});
}

void printJson(const snncc_survey &survey, bool isHealthy) {
  const Json driver = Json::object(
      {{"state", nameOf(survey.driver)},
       {"path", orNull(survey.driver_path)},
       {"cuda_version",
        survey.driver_version ? Json(io::cudaRelease(survey.driver_version).c_str()) : Json()},
       {"problem", orNull(survey.driver_problem)}});
  std::vector<Json> devices;
  for (const snncc_device_report *report : devicesOf(survey))
    devices.push_back(toJson(*report));
  const Json json = Json::object({{"healthy", isHealthy},
                                  {"model", description().model_name},
                                  {"compiler_version", description().compiler_version},
                                  {"driver", driver},
                                  {"devices", devices}});
  print(json.text(), "\n");
}

void printField(std::string label, const auto &...parts) {
  constexpr size_t kValueColumn = 13;
  label.resize(kValueColumn, ' ');
  print(label, parts..., "\n");
}

void printProblem(const char *diagnostic) {
  const Diagnosis diagnosis(diagnostic);
  printField("  problem", diagnosis.cause);
  printField("  cure", diagnosis.cure);
}

void printDriver(const snncc_survey &survey) {
  if (survey.driver == SNNCC_DRIVER_NOT_SOUGHT)
    return printField("driver", "not sought, because ",
                      description().gpu_count ? "the CPU was asked for"
                                              : "this program holds no GPU code");
  printField("driver", nameOf(survey.driver));
  if (survey.driver_path)
    printField("  library", survey.driver_path);
  if (survey.driver_version)
    printField("  supports", "CUDA ", io::cudaRelease(survey.driver_version));
  if (survey.driver_problem)
    printProblem(survey.driver_problem);
}

void printDevice(const snncc_device_report &report) {
  printField(report.device, report.problem ? "unusable" : "usable");
  if (report.product)
    printField("  GPU", report.product, ", ", report.architecture);
  if (report.total_bytes)
    printField("  memory", report.free_bytes >> 20, " of ", report.total_bytes >> 20, " MiB free");
  if (report.code)
    printField("  code", report.code,
               report.schedule ? concat(", ", report.schedule, " schedule") : "");
  if (report.problem)
    printProblem(report.problem);
  else
    printField("  self-test", "passed");
}

} // namespace

ExitCode doctor(const Options &options) {
  const Survey survey = surveyDevices(options);
  const bool healthy = isHealthy(*survey, options);
  if (options.json) {
    printJson(*survey, healthy);
  } else {
    printField("model", description().model_name, ", compiled by snncc ",
               description().compiler_version);
    printDriver(*survey);
    for (const snncc_device_report *report : devicesOf(*survey))
      printDevice(*report);
  }
  return healthy ? ExitCode::Done : ExitCode::BadDevice;
}

} // namespace snncc::runner
