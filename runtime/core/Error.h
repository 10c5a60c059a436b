#pragma once

#include "runtime/include/snncc.h"
#include "runtime/io/Error.h"

namespace snncc::core {

/// A diagnostic, with the status that the C API returns for it.
class Error : public io::Error {
public:
  Error(snncc_status status, std::string_view subject, std::string_view cause,
        std::string_view note = {})
      : io::Error(subject, cause, note), status(status) {}
  Error(snncc_status status, const io::Error &error) : io::Error(error), status(status) {}

  snncc_status status;
};

} // namespace snncc::core
