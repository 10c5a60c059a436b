#include "runtime/runner/Api.h"

#include "runtime/io/FromApi.h"

#include <algorithm>

namespace snncc::runner {
namespace {

/// Takes from `text` what comes before the separator, and the separator too.
std::string_view takeUntil(std::string_view &text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

} // namespace

void check(snncc_status status) {
  if (status != SNNCC_OK)
    throw ApiError(status);
}

Diagnosis::Diagnosis(std::string_view diagnostic)
    : device(takeUntil(diagnostic, ": error: ")), cause(takeUntil(diagnostic, "\n  note: ")),
      cure(diagnostic) {}

const snncc_description &description() {
  const snncc_description *described = nullptr;
  check(snncc_describe(&described));
  return *described;
}

io::Port inputPort() { return io::toPort(*description().input); }

io::Port outputPort() { return io::toPort(*description().output); }

std::optional<io::Binning> storedBinning() {
  const snncc_binning *stored = description().binning;
  return stored ? std::optional(io::toBinning(*stored)) : std::nullopt;
}

int64_t inputStepBytes() { return inputPort().stepBytes(); }

int64_t outputElements() { return description().output->elements; }

bool hasSeveralOutputs() { return description().output->part_count > 1; }

bool hasClasses() { return !hasSeveralOutputs() && outputElements() > 1; }

} // namespace snncc::runner
