#include "compiler/import/hdf5/Guard.h"

#include "runtime/support/Error.h"
#include "runtime/support/Signals.h"

#include <sys/time.h>

#include <array>
#include <atomic>

namespace snncc::hdf5 {
namespace {

/// SIGVTALRM comes after each second of processor time. Time spent waiting for a disk does not
/// count.
constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGVTALRM};

constexpr size_t kHandlerStackBytes = 1 << 16;
constexpr int64_t kSecondsForACall = 3;
/// This is far slower than the library inflates and converts values.
constexpr int64_t kValuesInASecond = 100'000;

std::atomic<const char *> guardedPath;
std::atomic<int64_t> secondsLeft;

void onSignal(int signal) {
  if (signal == SIGVTALRM && --secondsLeft >= 0)
    return;
  exitAtOnce({guardedPath.load(), ": error: this HDF5 file seems damaged: reading it ",
              signal == SIGVTALRM ? "takes too long" : "fails within the HDF5 library",
              "\n  note: ", kSaveAgain, "\n"});
}

void tickEvery(time_t seconds) {
  const itimerval timer{.it_interval = {seconds, 0}, .it_value = {seconds, 0}};
  ::setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

} // namespace

Guard::Guard(std::string path) : file(std::move(path)), handlerStack(kHandlerStackBytes) {
  guardedPath = file.c_str();
  const stack_t stack{.ss_sp = handlerStack.data(), .ss_size = handlerStack.size()};
  ::sigaltstack(&stack, &formerStack);
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (const int signal : kSignals)
    ::sigaction(signal, &action, &formerActions.emplace_back());
  expectCall();
  tickEvery(1);
}

Guard::~Guard() {
  tickEvery(0);
  for (size_t i = 0; i < kSignals.size(); ++i)
    ::sigaction(kSignals[i], &formerActions[i], nullptr);
  ::sigaltstack(&formerStack, nullptr);
}

void Guard::expectCall(int64_t values) {
  secondsLeft = kSecondsForACall + values / kValuesInASecond;
}

} // namespace snncc::hdf5
