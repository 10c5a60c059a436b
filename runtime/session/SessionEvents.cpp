// The part of a session that takes events.
#include "runtime/formats/FromApi.h"
#include "runtime/session/Session.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::runtime {

namespace {

bool isValid(const snncc_binning &binning) {
  const std::initializer_list<int64_t> counts{binning.steps, binning.width, binning.height,
                                              binning.clip};
  constexpr std::array<int64_t, 5> kUnits{0, 1, 1'000, 1'000'000, 1'000'000'000};
  const std::optional<formats::Crop> crop = formats::toBinning(binning).crop;
  return binning.step_nanoseconds >= 0 &&
         binning.step_nanoseconds <= formats::Binning::kLongestStep && std::min(counts) >= 0 &&
         std::max(counts) <= formats::Binning::kLargestCount &&
         (binning.width || !binning.height) && binning.origin <= SNNCC_ORIGIN_FIRST &&
         (binning.origin == SNNCC_ORIGIN_FIXED || binning.origin_microseconds == 0) &&
         binning.origin_microseconds >= -formats::Binning::kFarthestOrigin &&
         binning.origin_microseconds <= formats::Binning::kFarthestOrigin &&
         std::ranges::count(kUnits, binning.unit_nanoseconds) > 0 &&
         binning.polarity <= SNNCC_POLARITY_SIGNED && (!crop || crop->isValid());
}

} // namespace

void Session::setUpBinning(const snncc_binning *given) {
  const snncc_binning *stated = model->binning();
  if (!stated && !given)
    return;
  if (given && !isValid(*given))
    throw misuse("the binning has a number that is out of range, only a height, or microseconds "
                 "for an origin that is not fixed");
  formats::Binning binning = stated ? formats::toBinning(*stated) : formats::Binning();
  const snncc_binning *described = program().description().binning;
  isBinningInDoubt = !given && described && formats::toBinning(*described) != binning;
  if (given)
    binning = binning.overriddenBy(formats::toBinning(*given));
  raster.emplace(program(), binning);
}

void Session::pushEvents(std::span<const snncc_event> events, uint64_t stepLimit, size_t &taken) {
  checkTakesEvents();
  EventClock &clock = raster->clock();
  while (taken < events.size()) {
    const auto now = static_cast<int64_t>(stepInProgress());
    if (const size_t routine =
            stepInProgress() < stepLimit ? raster->takeRoutine(events.subspan(taken), now) : 0) {
      taken += routine;
      continue;
    }
    EventClock::Arrival arrival;
    try {
      arrival = clock.judge(formats::toEvent(events[taken]), now, raster->lateEvents());
    } catch (const Error &error) {
      runEndedSteps();
      throw blameInput(error, events.size() > 1 ? fmt::format("event {}: ", taken) : "");
    }
    if (arrival.step < now) {
      if (!arrival.isCropped)
        raster->countLateEvent();
    } else {
      const auto step = static_cast<uint64_t>(arrival.step);
      if (step >= stepLimit) {
        endStepsBefore(stepLimit);
        break;
      }
      endStepsBefore(step);
      raster->add(events[taken]);
    }
    clock.take(arrival);
    ++taken;
  }
  runEndedSteps();
}

void Session::advanceTo(uint64_t steps) {
  checkTakesEvents();
  try {
    raster->clock().checkSilenceUntil(steps, static_cast<int64_t>(stepInProgress()));
  } catch (const Error &error) {
    throw blameInput(error);
  }
  endStepsBefore(steps);
  runEndedSteps();
}

void Session::checkEvents() {
  try {
    if (raster)
      raster->clock().checkEnd();
  } catch (const Error &error) {
    throw blameInput(error);
  }
}

Error Session::blameInput(const Error &error, std::string_view position) {
  const auto *hindsight = dynamic_cast<const Hindsight *>(&error);
  suspects = hindsight ? hindsight->events : 0;
  return {SNNCC_ERROR_INPUT, error.subject(), fmt::format("{}{}", position, error.cause()),
          error.note()};
}

void Session::checkTakesEvents() const {
  checkUsable(1);
  if (!raster)
    throw Error(SNNCC_ERROR_ARGUMENT, program().name(), "the session has no binning for events",
                "compile the model with --binning, or give one in the session's options");
  if (isBinningInDoubt)
    throw Error(SNNCC_ERROR_ARGUMENT, model->weightsPath(),
                fmt::format("the weights were made for the binning {}, which is not the one that "
                            "the library describes",
                            raster->binning().text()),
                "give the session's options the binning of snncc_model_binning");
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
  run(plan({.samples = sharesInput ? stepCounts.size() : 1,
            .steps = raster->endedSteps(),
            .input = raster->input()}));
  raster->dropEndedSteps();
}

} // namespace snncc::runtime
