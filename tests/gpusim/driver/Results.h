// What is known about each CUresult.
#pragma once

#include "tests/gpusim/Error.h"

namespace gpusim {

struct ResultInfo {
  int code;
  const char *name;
  const char *description;
  /// Whether the process must be restarted after it.
  bool isSticky = false;
};

/// Returns null for a code that the simulator has no name for.
const ResultInfo *findResult(Result result);

} // namespace gpusim
