#include "runtime/api/StaticLibraries.h"

namespace snncc::runtime {

/// The last link defines these two, around every library's `kOwnModel`.
[[gnu::visibility("hidden")]] extern const LinkedModel kFirstModel[] asm("__start_snncc_models");
[[gnu::visibility("hidden")]] extern const LinkedModel kEndOfModels[] asm("__stop_snncc_models");

[[gnu::used, gnu::retain, gnu::section("snncc_models")]] static constexpr LinkedModel kOwnModel{
    snncc_set_last_diagnostic};

std::span<const LinkedModel> linkedModels() { return {kFirstModel, kEndOfModels}; }

} // namespace snncc::runtime
