#include "runtime/runner/stream/Feed.h"

#include "runtime/formats/events/UnlikelyEvents.h"
#include "runtime/runner/console/Console.h"

namespace snncc::runner {

using formats::Event;

Feed::Feed(Samples &running, HeldLines &lines, bool keepsJournal) : running(running), lines(lines) {
  if (keepsJournal)
    journal.emplace(running);
}

void Feed::pushSteps(const uint8_t *input, int64_t count) {
  if (clock)
    throw Error(source, "--live lets time pass between events, but the input is steps",
                "leave out --live");
  if (running.hasPendingEvents())
    throw Error(source, "the input is steps, but the saved state ends among events",
                "resume with events, or leave out --load-state");
  running.pushSteps(input, count);
  if (!journal)
    return;
  journal->record(count, [this, copy = std::vector(input, input + count * running.inputBytes())](
                             int64_t rows) { running.pushSteps(copy.data(), rows); });
  journal->settle();
}

void Feed::startEvents(const formats::Binner &chosen, const formats::EventFields &fields) {
  binner = chosen;
  note(fields.checkAgainst(chosen, source));
  // A camera may have changed the unit.
  if (clock)
    clock.emplace(chosen.binning(), firstLiveStep);
  running.useBinning(chosen.binning());
  lines.startHolding();
}

void Feed::pushEvents(std::span<const Event> events, const EventPosition &position) {
  const std::span<const Event> pushed = clock ? onLiveClock(events, position) : events;
  // Where the times rise, it is the first events that are late, so a note can name one.
  for (size_t first = 0, end = 0; first < pushed.size(); first = end) {
    if (clock && pushed[first].t == formats::LiveClock::kBeforeStart) {
      dropFromBeforeStart(events[end++], position(first));
      continue;
    }
    beforeStartInARow = 0;
    end = std::ranges::is_sorted_until(pushed.subspan(first), {}, &Event::t) - pushed.begin();
    const uint64_t lateBefore = running.lateEvents();
    pushInOrder(pushed.subspan(first, end - first), position, first);
    if (const auto count = static_cast<int64_t>(running.lateEvents() - lateBefore))
      noteLate(count, events[first], position(first));
  }
  // The start of a stream is judged as a whole, and a wild time by the two events after it.
  if (lines.rows() > formats::kTellingEvents && running.steps() > binner->binning().steps / 100)
    lines.releaseAllBut(2);
  noteClipping();
}

void Feed::noteLate(int64_t count, const Event &first, std::string_view position) {
  if (late.add(count))
    printNote(fmt::format("{}: {}: dropped a late event ({} so far): t is {}, but its step has "
                          "been run; send events in the order of their times",
                          source, position, late.total, formats::describeTime(*binner, first.t)));
}

/// The session cannot judge such an event, because the live clock has no time to give it.
void Feed::dropFromBeforeStart(const Event &event, std::string_view position) {
  constexpr int64_t kMostInARow = 10;
  if (++beforeStartInARow == kMostInARow)
    throw Error(source,
                fmt::format("{}: t is {}, which makes {} late events in a row from before the "
                            "stream began, so the clock has gone back",
                            position, formats::describeTime(*binner, event.t), kMostInARow),
                "start the stream again when the sensor restarts");
  noteLate(1, event, position);
}

void Feed::pushInOrder(std::span<const Event> events, const EventPosition &position, size_t first) {
  size_t taken = 0;
  const auto record = [&] {
    if (journal)
      journal->record(
          static_cast<int64_t>(taken),
          [this, copy = std::vector(events.data(), events.data() + taken)](int64_t rows) {
            size_t again = 0;
            running.pushEvents(std::span(copy).first(rows), again);
          });
  };
  try {
    running.pushEvents(events, taken);
  } catch (const Error &error) {
    record();
    throw blameInput(error, position(first + std::min(taken, events.size() - 1)));
  }
  record();
  if (journal)
    journal->settle();
}

void Feed::goLive(const Binning &binning, std::chrono::steady_clock::time_point start) {
  firstLiveStep = running.steps();
  clock.emplace(binning, firstLiveStep);
  startedAt = start;
}

std::span<const Event> Feed::onLiveClock(std::span<const Event> events,
                                         const EventPosition &position) {
  if (!clock->hasEvents())
    runUntil(clock->stepAt(now()));
  retimed.assign(events.begin(), events.end());
  if (overdue.add(clock->adopt(retimed, running.steps(), now())))
    printNote(fmt::format("{}: {}: an event came over {} ms late, after its step had been run, so "
                          "it counts in the current step ({} so far)",
                          source, position(0),
                          formats::LiveClock::kPatience / std::chrono::milliseconds(1),
                          overdue.total));
  return retimed;
}

/// Steps stay open until a line needs them, so that an event which is slow may still find its own.
std::chrono::nanoseconds Feed::passTime() {
  const int64_t due = running.stepOfNextLine();
  const std::chrono::nanoseconds left = clock->timeUntil(due, now());
  if (left.count() == 0)
    runUntil(due);
  return left;
}

void Feed::runUntil(int64_t step) {
  try {
    running.runUntil(step);
  } catch (const Error &error) {
    throw blameInput(error, "while no event came");
  }
  if (!journal)
    return;
  journal->record(0, [this, step](int64_t) { running.runUntil(step); });
  journal->settle();
}

void Feed::finishLine() {
  if (!binner && !running.hasPendingEvents())
    return running.finishSteps();
  try {
    running.finishEvents();
  } catch (const Error &error) {
    throw blameInput(error, "at the end");
  }
  noteClipping();
}

void Feed::note(std::span<const std::string> notes) const {
  for (const std::string &text : notes)
    printNote(fmt::format("{}: {}", source, text));
}

void Feed::noteTotals() const {
  if (late.total > 0)
    printNote(fmt::format("dropped {} in all", counted(late.total, "late event")));
  if (overdue.total > 0)
    printNote(
        fmt::format("counted {} in a later step in all", counted(overdue.total, "late event")));
}

void Feed::noteClipping() {
  if (binner && !binner->binning().clip && running.hasClipped() &&
      !std::exchange(hasNotedClipping, true))
    printNote(fmt::format("{}: {}", source, formats::describeClipping(*binner)));
}

/// The library names the model in its errors, but it is the input that is at fault.
Error Feed::blameInput(const Error &error, std::string_view position) const {
  if (error.status != SNNCC_ERROR_INPUT)
    return error;
  return {source, fmt::format("{}: {}", position, error.cause()), error.note()};
}

bool Feed::Count::add(int64_t more) {
  total += more;
  const bool isDue = total >= nextNote;
  while (total >= nextNote)
    nextNote *= 10;
  return isDue;
}

} // namespace snncc::runner
