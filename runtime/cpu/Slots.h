#pragma once

#include "runtime/abi/Program.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

namespace snncc::cpu {

/// Keeps one thread's data off another's cache lines, which x86 cores fetch in pairs.
inline constexpr size_t kSeparation = 128;
static_assert(kSeparation % abi::kBufferAlignment == 0);

/// Zeroed buffers of one size. Each is aligned for generated code and shares no cache line.
class Slots {
public:
  Slots(size_t count, size_t bytes)
      : stride((std::max<size_t>(bytes, 1) + kSeparation - 1) / kSeparation * kSeparation) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, stride, &total))
      throw std::bad_alloc();
    memory.reset(static_cast<uint8_t *>(::operator new(total, kAlignment)));
    std::memset(memory.get(), 0, total);
  }

  uint8_t *operator[](size_t index) const { return memory.get() + index * stride; }

private:
  static constexpr std::align_val_t kAlignment{kSeparation};

  struct Deleter {
    void operator()(uint8_t *start) const { ::operator delete(start, kAlignment); }
  };

  size_t stride;
  std::unique_ptr<uint8_t, Deleter> memory;
};

} // namespace snncc::cpu
