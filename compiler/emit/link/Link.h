// Links in process, from the link kits that are installed beside the compiler. Each function
// throws Error.
#pragma once

#include "compiler/target/Cpu.h"
#include "runtime/support/OutputFile.h"

namespace snncc {

inline constexpr const char *kHeaderName = "snncc.h";

/// Writes the executable made of `object`, the runtime and the runner. A trainer also gets the
/// code for training.
void linkExecutable(std::string_view object, const CpuArchitecture &architecture,
                    OutputFile &output, bool isTrainer = false);

/// Writes the shared library made of `object` and the runtime. It exports the C API and the
/// functions of the prefix, and nothing else.
void linkSharedLibrary(std::string_view object, const CpuArchitecture &architecture,
                       const std::string &soname, const std::string &prefix, OutputFile &output);

/// Writes a static library with the same exports. It needs nothing but the C library.
void linkStaticLibrary(std::string_view object, const CpuArchitecture &architecture,
                       const std::string &prefix, OutputFile &output);

/// Returns the text of that API's header.
std::string apiHeader();

} // namespace snncc
