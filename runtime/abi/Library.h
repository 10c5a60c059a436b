// A function of the C API that takes no handle, and so cannot tell which model is meant. A library
// exports each such function a second time, with its own prefix in place of "snncc".
#pragma once

#include <array>

namespace snncc::abi {

struct PrefixedFunction {
  /// The part of the name that follows the prefix.
  const char *suffix;
  /// The parameter list, as snncc.h declares it.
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
