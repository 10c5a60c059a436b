// The part of a session that takes events.
#include "runtime/core/Session.h"
#include "runtime/io/FromApi.h"
#include "runtime/io/Text.h"

#include <algorithm>

namespace snncc::core {

void Session::setUpBinning(const snncc_binning *given) {
  const snncc_binning *stated = program().description().binning;
  if (!stated && !given)
    return;
  io::Binning binning = stated ? io::toBinning(*stated) : io::Binning();
  if (given) {
    const std::initializer_list<int64_t> counts{given->steps, given->width, given->height,
                                                given->clip};
    if (given->step_nanoseconds < 0 || given->step_nanoseconds > io::Binning::kLongestStep ||
        std::min(counts) < 0 || std::max(counts) > io::Binning::kLargestCount ||
        (given->height && !given->width))
      throw misuse("the binning has a number that is negative or too large, or only a height");
    binning = binning.overriddenBy(io::toBinning(*given));
  }
  try {
    raster.emplace(program(), binning);
  } catch (const io::Error &error) {
    throw Error(SNNCC_ERROR_ARGUMENT, error);
  }
}

void Session::pushEvents(std::span<const snncc_event> events, uint64_t stepLimit, size_t &taken) {
  checkTakesEvents();
  for (; taken < events.size(); ++taken) {
    const auto [t, x, y, p] = events[taken];
    const io::Event event{t, x, y, p};
    if (!raster->binner().admits(event)) {
      runEndedSteps();
      throw Error(SNNCC_ERROR_INPUT, program().name(),
                  io::concat("event ", taken, ": ", raster->binner().explainRefusal(event)));
    }
    const uint64_t step = raster->binner().stepOf(t);
    if (step < stepInProgress()) {
      raster->countLateEvent();
      continue;
    }
    endStepsBefore(std::min(step, stepLimit));
    if (step >= stepLimit)
      break;
    raster->add(event);
  }
  runEndedSteps();
}

void Session::advanceTo(uint64_t steps) {
  checkTakesEvents();
  endStepsBefore(steps);
  runEndedSteps();
}

void Session::checkTakesEvents() const {
  checkUsable(1);
  if (!raster)
    throw Error(SNNCC_ERROR_ARGUMENT, program().name(), "the session has no binning for events",
                "compile the model with --binning, or give one in the session's options");
}

void Session::endStepsBefore(uint64_t step) {
  while (stepInProgress() < step) {
    raster->endSteps(step - stepInProgress());
    if (raster->isFull())
      runEndedSteps();
  }
}

void Session::runEndedSteps() {
  if (raster->endedSteps() == 0)
    return;
  run(plan({.samples = 1, .steps = raster->endedSteps(), .input = raster->input()}));
  raster->dropEndedSteps();
}

} // namespace snncc::core
