#include "tests/unit/runtime/AllocationCounter.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<size_t> allocations;
} // namespace

size_t snncc::test::allocationCount() { return allocations; }

void *operator new(size_t size, std::align_val_t alignment) {
  ++allocations;
  void *memory = nullptr;
  if (::posix_memalign(&memory, static_cast<size_t>(alignment), size) != 0)
    throw std::bad_alloc();
  return memory;
}

void *operator new(size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}

// A sanitizer brings its own of each form that is left out here, which would not match the others.
void *operator new(size_t size, const std::nothrow_t & /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}

void operator delete(void *memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void *memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
