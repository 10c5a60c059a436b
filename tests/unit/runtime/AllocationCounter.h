#pragma once

#include <cstddef>

namespace snncc::test {

/// How often any thread has called `new`.
size_t allocationCount();

} // namespace snncc::test
