// Keeps each thread's last error, for snncc_last_error and snncc_last_diagnostic.
#pragma once

#include "runtime/include/snncc.h"

namespace snncc::runtime {

/// Copies the texts, and gives `status`. It allocates nothing, so it can report a lack of memory.
snncc_status fail(snncc_status status, const char *subject, const char *cause,
                  const char *note = "");

} // namespace snncc::runtime
