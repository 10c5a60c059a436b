// The only file that names a symbol of generated code.
#include "runtime/core/Program.h"

namespace snncc::core {

const Program &linkedProgram() {
  static const Program program(snncc_program);
  return program;
}

} // namespace snncc::core
