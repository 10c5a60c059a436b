// `doctor`: shows the driver and the devices, and whether the model works on each.
#include "runtime/runner/commands/Commands.h"
#include "runtime/runner/console/Json.h"
#include "runtime/runner/evaluate/LoadedModel.h"

#include <algorithm>

namespace snncc::runner {
namespace {

std::span<const snncc_device_report *const> devicesOf(const snncc_survey &survey) {
  return {survey.devices, survey.device_count};
}

/// It is no fault to have no GPU, unless one was asked for.
bool isHealthy(const snncc_survey &survey, const ModelOptions &options) {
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
  return {{"device", report.device},
          {"product", orNull(report.product)},
          {"architecture", orNull(report.architecture)},
          {"free_bytes", knowsMemory ? Json(report.free_bytes) : Json()},
          {"total_bytes", knowsMemory ? Json(report.total_bytes) : Json()},
          {"code", orNull(report.code)},
          {"schedule", orNull(report.schedule)},
          {"self_test_seconds", report.problem ? Json() : Json(report.self_test_seconds)},
          {"usable", !report.problem},
          {"problem", orNull(report.problem)}};
}

void printJson(const snncc_survey &survey, bool isHealthy) {
  const Json driver{
      {"state", nameOf(survey.driver)},
      {"path", orNull(survey.driver_path)},
      {"cuda_version", survey.driver_version ? Json(cudaRelease(survey.driver_version)) : Json()},
      {"problem", orNull(survey.driver_problem)}};
  std::vector<Json> devices;
  for (const snncc_device_report *report : devicesOf(survey))
    devices.push_back(toJson(*report));
  const Json json{{"healthy", isHealthy},
                  {"model", description().model_name},
                  {"compiler_version", description().compiler_version},
                  {"driver", driver},
                  {"devices", devices}};
  printText(lineOf(json));
}

void printField(std::string_view label, std::string_view value) {
  print("{:13}{}\n", label, value);
}

void printProblem(const snncc_diagnostic &problem) {
  printField("  problem", problem.cause);
  printField("  cure", problem.note);
}

void printDriver(const snncc_survey &survey) {
  if (survey.driver == SNNCC_DRIVER_NOT_SOUGHT)
    return printField("driver",
                      fmt::format("not sought, because {}",
                                  description().gpu_count ? "the CPU was asked for"
                                                          : "this program holds no GPU code"));
  printField("driver", nameOf(survey.driver));
  if (survey.driver_path)
    printField("  library", survey.driver_path);
  if (survey.driver_version)
    printField("  supports", fmt::format("CUDA {}", cudaRelease(survey.driver_version)));
  if (survey.driver_problem)
    printProblem(*survey.driver_diagnostic);
}

void printDevice(const snncc_device_report &report) {
  printField(report.device, report.problem ? "unusable" : "usable");
  if (report.product)
    printField("  GPU", fmt::format("{}, {}", report.product, report.architecture));
  if (report.total_bytes)
    printField("  memory",
               fmt::format("{} of {} MiB free", report.free_bytes >> 20, report.total_bytes >> 20));
  if (report.code)
    printField("  code",
               fmt::format("{}{}", report.code,
                           report.schedule ? fmt::format(", {} schedule", report.schedule) : ""));
  if (report.problem)
    printProblem(*report.diagnostic);
  else
    printField("  self-test", "passed");
}

} // namespace

ExitCode doctor(const DoctorOptions &options) {
  const snncc_model_options request = options.model.toApi();
  const snncc_survey *created = nullptr;
  check(snncc_survey_create(&request, &created));
  const std::shared_ptr<const snncc_survey> survey(created, snncc_survey_release);
  const bool healthy = isHealthy(*survey, options.model);
  if (options.json) {
    printJson(*survey, healthy);
  } else {
    printField("model", fmt::format("{}, compiled by snncc {}", description().model_name,
                                    description().compiler_version));
    printDriver(*survey);
    for (const snncc_device_report *report : devicesOf(*survey))
      printDevice(*report);
  }
  return healthy ? ExitCode::Done : ExitCode::BadDevice;
}

} // namespace snncc::runner
