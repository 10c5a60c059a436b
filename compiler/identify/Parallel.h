#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace snncc::identify {

/// Calls `work(thread, task)` for each task, on threads that are counted from 0, and passes on
/// what that throws.
void inParallel(size_t threads, size_t tasks, auto work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&](size_t thread) {
    for (size_t task = next++; task < tasks; task = next++)
      work(thread, task);
  };
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < std::min(threads, tasks); ++thread)
    others.push_back(std::async(std::launch::async, drain, thread));
  drain(0);
  for (std::future<void> &other : others)
    other.get();
}

} // namespace snncc::identify
