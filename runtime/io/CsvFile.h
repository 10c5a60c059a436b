// A whole CSV file as the input of a model: one sample, of events or of steps.
#pragma once

#include "runtime/io/StoredInput.h"

namespace snncc::io {

/// The text is parsed as it is read, and never held as numbers. `earlierHeader` is CsvReader's.
StoredInput parseCsv(const std::string &path, const Bytes &contents, const Port &port,
                     TimeUnit unit, std::string earlierHeader = {});

} // namespace snncc::io
