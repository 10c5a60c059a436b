// Links a program in process, from the link kit that is installed beside the compiler.
#pragma once

#include "compiler/target/Cpu.h"
#include "runtime/io/OutputFile.h"

namespace snncc {

/// Writes the executable made of `object` and the runtime. Throws io::Error.
void linkExecutable(std::string_view object, const CpuArchitecture &architecture,
                    io::OutputFile &output);

} // namespace snncc
