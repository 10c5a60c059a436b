// The functions of the C API that make something from nothing, and so have no handle to tell them
// which model is meant. A library exports each a second time, with its own prefix for "snncc".
#pragma once

#include <array>

namespace snncc::abi {

struct PrefixedFunction {
  /// What follows the prefix.
  const char *suffix;
  /// As snncc.h has them.
  const char *parameters;
  /// The function of the runtime that the linker gives the name to.
  const char *definition;
};

inline constexpr std::array<PrefixedFunction, 3> kPrefixedFunctions{{
    {"_describe", "const snncc_description **out_description", "snnccDescribeOwn"},
    {"_model_load", "const snncc_model_options *options, snncc_model **out_model", "snnccLoadOwn"},
    {"_survey_create", "const snncc_model_options *options, const snncc_survey **out_survey",
     "snnccSurveyOwn"},
}};

} // namespace snncc::abi
