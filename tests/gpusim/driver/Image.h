// Tells what a program has offered as a module.
#pragma once

#include "tests/gpusim/Target.h"

namespace gpusim {

struct Image {
  bool isCubin;
  Sm sm; ///< This comes from the ELF header or the `.target`, and is 0 if there is none.
};

/// `bytes` is an ELF file, or text that ends in NUL.
Image identifyImage(const char *bytes);

} // namespace gpusim
