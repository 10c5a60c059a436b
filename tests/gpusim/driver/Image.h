// Tells what a program has offered as a module.
#pragma once

#include "tests/gpusim/Target.h"

namespace gpusim {

struct Image {
  bool isCubin;
  Sm sm; ///< From the ELF header or the `.target`; 0 if it has none.
};

/// `bytes` is an ELF file, or text that ends in NUL.
Image identifyImage(const char *bytes);

} // namespace gpusim
