#include "runtime/device/ThreadPool.h"

#include "runtime/support/Error.h"
#include "runtime/support/Signals.h"
#include "runtime/support/Text.h"

#include <chrono>

namespace snncc::runtime {
namespace {

/// Spinning this long bridges the gap between two batches, which is faster than waking a thread.
constexpr std::chrono::microseconds kSpinTime{100};

/// A claim takes this fraction of a thread's share of what is left. Claims start large, which
/// makes them few, and end at single items, which lets the threads finish together.
constexpr size_t kClaimsPerShare = 4;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

} // namespace

void ThreadPool::await(std::condition_variable &signal, auto isReady) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!isReady()) {
    if (std::chrono::steady_clock::now() > deadline) {
      std::unique_lock lock(crew->mutex);
      return signal.wait(lock, isReady);
    }
    relax();
  }
}

void ThreadPool::notify(std::condition_variable &signal) {
  // Under the lock, no thread is between checking its condition and falling asleep.
  const std::scoped_lock lock(crew->mutex);
  signal.notify_all();
}

ThreadPool::ThreadPool(size_t threads) : threadCount(threads) {
  if (threads <= 1)
    return;
  try {
    const BlockedSignals blocked;
    for (size_t thread = 1; thread < threads; ++thread)
      crew->workers.emplace_back([this, thread] { serve(thread); });
  } catch (const std::exception &error) {
    stop();
    throw Error(SNNCC_ERROR_RESOURCES, "cpu",
                fmt::format("cannot start {} threads: {}", threads, error.what()),
                "ask for fewer with --threads");
  }
}

void ThreadPool::share(const Job &next) {
  job = next;
  unfinished = next.items;
  unclaimed = next.items;
  notify(crew->jobPosted);
  drain(0);
  await(crew->jobFinished, [this] { return unfinished == 0; });
}

void ThreadPool::serve(size_t thread) {
  while (!isStopping) {
    drain(thread);
    await(crew->jobPosted, [this] { return unclaimed > 0 || isStopping; });
  }
}

void ThreadPool::drain(size_t thread) {
  while (size_t left = unclaimed) {
    const size_t count = std::max<size_t>(left / (threadCount * kClaimsPerShare), 1);
    // If another job has begun since `left` was read, this is a sound claim on that one.
    if (!unclaimed.compare_exchange_weak(left, left - count))
      continue;
    const size_t first = job.items - left;
    job.call(job.context, thread, first, first + count);
    if (unfinished.fetch_sub(count) == count)
      notify(crew->jobFinished);
  }
}

void ThreadPool::stop() {
  if (isInherited()) {
    // In the child of a fork the crew's locks may still be held, so even destroying it could hang.
    std::ignore = crew.release();
    return;
  }
  isStopping = true;
  notify(crew->jobPosted);
  for (std::thread &worker : crew->workers)
    worker.join();
}

} // namespace snncc::runtime
