// The C API's failures as exceptions, and its description of the model in the types of runtime/io.
#pragma once

#include "runtime/include/snncc.h"
#include "runtime/io/Binning.h"
#include "runtime/io/Port.h"

#include <optional>
#include <stdexcept>
#include <string_view>

namespace snncc::runner {

/// A failed call of the C API, with its diagnostic.
class ApiError : public std::runtime_error {
public:
  explicit ApiError(snncc_status status) : std::runtime_error(snncc_last_error()), status(status) {}

  bool blamesDevice() const {
    return status == SNNCC_ERROR_DEVICE || status == SNNCC_ERROR_DEVICE_MEMORY;
  }

  snncc_status status;
};

/// Throws unless the call has succeeded.
void check(snncc_status status);

/// The parts of a diagnostic about a device, which point into it.
struct Diagnosis {
  explicit Diagnosis(std::string_view diagnostic);

  std::string_view device;
  std::string_view cause;
  std::string_view cure;
};

const snncc_description &description();
io::Port inputPort();
io::Port outputPort();
std::optional<io::Binning> storedBinning();

/// Of one sample at one step.
int64_t inputStepBytes();
int64_t outputElements();

bool hasSeveralOutputs();

/// The largest value of several outputs means nothing, and nor does the largest of one value.
bool hasClasses();

} // namespace snncc::runner
