#pragma once

#include "runtime/abi/Program.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace snncc::runtime {

/// Keeps one thread's data off another's cache lines, which x86 cores fetch in pairs.
inline constexpr size_t kSeparation = 128;
static_assert(kSeparation % abi::kBufferAlignment == 0);

/// Zeroed buffers of one size. Each is aligned for generated code and shares no cache line.
class Slots {
public:
  Slots(size_t count, size_t bytes)
      : count(count),
        stride((std::max<size_t>(bytes, 1) + kSeparation - 1) / kSeparation * kSeparation) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, stride, &total) ||
        __builtin_add_overflow(total, kSeparation, &total))
      throw std::bad_alloc();
    // Large blocks come zeroed from the system, so what is never touched costs nothing.
    memory.reset(static_cast<uint8_t *>(std::calloc(total, 1)));
    if (!memory)
      throw std::bad_alloc();
    first = memory.get() + -reinterpret_cast<uintptr_t>(memory.get()) % kSeparation;
  }

  uint8_t *operator[](size_t index) const { return first + index * stride; }

  /// This suits buffers that are used without gaps, and spares the kernels the wait for small
  /// pages' addresses. The system is free to ignore it.
  void preferHugePages() const {
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t skipped = -reinterpret_cast<uintptr_t>(first) % kHugePage;
    if (count * stride >= skipped + kHugePage)
      ::madvise(first + skipped, (count * stride - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }

private:
  struct Deleter {
    void operator()(uint8_t *start) const { std::free(start); }
  };

  size_t count;
  size_t stride;
  std::unique_ptr<uint8_t, Deleter> memory;
  uint8_t *first = nullptr;
};

} // namespace snncc::runtime
