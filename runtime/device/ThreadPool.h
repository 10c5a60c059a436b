#pragma once

#include "runtime/device/Slots.h"

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace snncc::runtime {

/// Shares out the items of one job at a time between the calling thread and some workers.
///
/// A job is over when its items are, not when every worker has seen it. So a worker that is slow
/// to wake, or has no core, delays nothing.
///
/// The workers block all signals. The child of a fork has no workers, and does every job alone.
class ThreadPool {
public:
  /// `threads` includes the caller's thread, so a pool of one starts no worker.
  explicit ThreadPool(size_t threads);
  ~ThreadPool() { stop(); }

  size_t threads() const { return threadCount; }

  /// Calls `body(thread, first, end)` on ranges that cover the items once, and waits for them. The
  /// caller is thread zero. `body` must not throw.
  template <typename Body> void run(size_t items, const Body &body) {
    if (items == 1 || threadCount == 1 || isInherited())
      return body(0, 0, items);
    share({items, &body, [](const void *context, size_t thread, size_t first, size_t end) {
             (*static_cast<const Body *>(context))(thread, first, end);
           }});
  }

private:
  struct Job {
    size_t items;
    const void *context;
    void (*call)(const void *context, size_t thread, size_t first, size_t end);
  };

  struct Crew {
    std::vector<std::thread> workers;
    std::mutex mutex;
    std::condition_variable jobPosted;
    std::condition_variable jobFinished;
  };

  bool isInherited() const { return ::getpid() != process; }
  void share(const Job &next);
  void serve(size_t thread);
  void drain(size_t thread);
  void stop();
  void await(std::condition_variable &signal, auto isReady);
  void notify(std::condition_variable &signal);

  size_t threadCount;
  /// A thread may read this only while it holds unfinished items.
  Job job{};
  pid_t process = ::getpid();
  std::unique_ptr<Crew> crew = std::make_unique<Crew>();
  std::atomic<bool> isStopping = false;
  alignas(kSeparation) std::atomic<size_t> unclaimed = 0;
  std::atomic<size_t> unfinished = 0;
};

} // namespace snncc::runtime
