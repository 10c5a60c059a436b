#include "runtime/runner/stream/Samples.h"

#include "runtime/formats/FromApi.h"
#include "runtime/runner/console/Json.h"

namespace snncc::runner {
namespace {

/// A long silence is run in pieces, between which a signal can end it.
constexpr int64_t kStepsBetweenSignals = 1 << 16;

int64_t stepsToMultiple(int64_t step, int64_t period) { return period - step % period; }

} // namespace

Schedule::Schedule(const SampleOptions &options, const InputFormat &format)
    : hop(options.hop.value_or(0)) {
  constexpr int64_t kMostLanes = 4096;
  const int64_t steps = format.repeat.value_or(format.binnedSteps());
  sampleSteps = options.isContinuous ? 0 : steps;
  stepsPerLine = options.stepsPerLine.value_or(std::max<int64_t>(steps, 1));
  if (!options.hop)
    return;
  const auto refusal = [](std::string_view cause, std::string_view note) {
    return Error(programName(), cause, note);
  };
  if (options.isContinuous)
    throw refusal("--hop starts samples afresh, but --continuous never does", "give only one");
  if (steps == 0)
    throw refusal("--hop needs the length of a sample, but the model's binning has no steps",
                  "give it, as with --binning step=0.001,steps=300");
  if (options.stepsPerLine.value_or(hop) != hop)
    throw refusal("--hop writes a line as each sample ends, so --window cannot differ from it",
                  "leave out --window");
  if (hop > Binning::kLargestCount || steps > Binning::kLargestCount || lanes() > kMostLanes)
    throw refusal(fmt::format("with samples of {} steps, --hop takes {} to {}", steps,
                              (steps - 1) / kMostLanes + 1, Binning::kLargestCount),
                  fmt::format("at most {} samples can overlap", kMostLanes));
}

Samples::Samples(const LoadedModel &model, const SampleOptions &options, const InputFormat &format,
                 Decision &decision, Pipes &pipes, HeldLines &lines)
    // Waking threads for each step costs more than most models' steps do.
    : model(model), schedule(options, format), threads(options.threads.value_or(1)),
      decision(decision), session(nullptr, snncc_session_release), pipes(pipes), lines(lines),
      stepBytes(inputStepBytes()), readouts(schedule.lanes() * outputElements()) {
  if (decision.needsTally())
    tallies.emplace(decision, schedule.lanes());
  Binning keys = format.binning.value_or(Binning());
  // Only the input's header may tell the size of the sensor that a crop lies on.
  if (!keys.width)
    keys.crop.reset();
  useBinning(keys);
}

void Samples::useBinning(Binning keys) {
  // The readers of files have turned times with decimals into ticks.
  if (keys.unit)
    keys.unit = formats::tickOf(*keys.unit);
  if (session && keys == binning)
    return;
  const std::optional<formats::StreamState> state = session ? std::optional(save()) : std::nullopt;
  const snncc_binning stated = formats::toApi(keys);
  session =
      model.createSession({.max_samples = static_cast<size_t>(schedule.lanes()),
                           .threads = static_cast<size_t>(threads),
                           .readout = tallies ? SNNCC_READOUT_LAST : summaryFor(decision.readout()),
                           .binning = keys.stepNanoseconds ? &stated : nullptr,
                           .shares_input = 1});
  binning = keys;
  if (state)
    restore("the stream", *state);
}

int64_t Samples::readoutSteps(int64_t lane) const {
  return static_cast<int64_t>(snncc_session_readout_steps(session.get(), lane));
}

int64_t Samples::stepsToNextLine() const {
  if (schedule.hop)
    return schedule.endOf(schedule.samplesEndedBy(steps())) - steps();
  return std::max<int64_t>(schedule.stepsPerLine - readoutSteps(0), 0);
}

/// A stop is a step at which a line is due or a sample starts.
int64_t Samples::stepsToNextStop() const {
  const int64_t period = schedule.hop ? schedule.hop : schedule.sampleSteps;
  return std::min(stepsToNextLine(), period ? stepsToMultiple(steps(), period) : INT64_MAX);
}

int64_t Samples::stepsMissingFromSample() const {
  const bool areLinesSamples = schedule.hop || schedule.stepsPerLine == schedule.sampleSteps;
  return areLinesSamples && hasUnprintedInput() ? stepsToNextLine() : 0;
}

/// Calls `run(limit)`, which takes the session to that step at most, and deals with where it stops.
/// Returns what `run` does.
bool Samples::runWithin(int64_t most, auto run) {
  const int64_t start = steps();
  const int64_t stop = stepsToNextStop();
  const bool result = run(start + std::min(stop, tallies ? 1 : most));
  if (tallies && steps() > start)
    tallies->addStep(session.get());
  if (steps() - start == stop)
    handleStop();
  return result;
}

void Samples::pushSteps(const uint8_t *input, int64_t count) {
  // A restored state may come from a run with more steps to a line, so a line may be due at once.
  if (stepsToNextStop() == 0)
    handleStop();
  snncc_window chunk{.size = sizeof(chunk), .samples = static_cast<size_t>(schedule.lanes())};
  for (int64_t done = 0; done < count; done += static_cast<int64_t>(chunk.steps))
    runWithin(count - done, [&](int64_t limit) {
      chunk.input = input + done * stepBytes;
      chunk.steps = limit - steps();
      check(snncc_session_advance(session.get(), &chunk));
      return true;
    });
}

/// Calls `run(limit)` until it returns true.
void Samples::runSilence(auto run) {
  for (int64_t heeded = steps(); !runWithin(kStepsBetweenSignals, run);)
    if (steps() - heeded >= kStepsBetweenSignals) {
      pipes.heedSignals();
      heeded = steps();
    }
}

void Samples::pushEvents(std::span<const formats::Event> events, size_t &taken) {
  static_assert(sizeof(formats::Event) == sizeof(snncc_event));
  const auto push = [&](size_t count, int64_t limit) {
    size_t more = 0;
    const snncc_status status = snncc_session_push_events(
        session.get(), reinterpret_cast<const snncc_event *>(&events[taken]), count, limit, &more);
    return std::pair(status, more);
  };
  while (taken < events.size()) {
    // The first event of a step goes alone, so that the lines and errors on its way are its own.
    runSilence([&](int64_t limit) {
      const auto [status, more] = push(1, limit);
      check(status);
      return more == 1;
    });
    ++taken;
    lines.finishRows(1);
    if (taken == events.size())
      return;
    runWithin(1, [&](int64_t limit) {
      const auto [status, more] = push(events.size() - taken, limit);
      taken += more;
      lines.finishRows(more);
      // An event that is refused is refused again when it goes alone.
      if (status != SNNCC_ERROR_INPUT)
        check(status);
      return true;
    });
  }
}

void Samples::runUntil(int64_t step) {
  runSilence([&](int64_t limit) {
    check(snncc_session_advance_to(session.get(), std::min(limit, step)));
    return limit >= step;
  });
}

bool Samples::hasUnprintedInput() const {
  if (!schedule.hop)
    return hasPendingEvents() || readoutSteps(0) > 0;
  const int64_t ended = schedule.samplesEndedBy(steps());
  const int64_t printed = ended > 0 ? schedule.endOf(ended - 1) : 0;
  return steps() + (hasPendingEvents() ? 1 : 0) > std::max(printed, ended * schedule.hop);
}

void Samples::finishSteps() {
  if (hasUnprintedInput())
    lines.add(readLine(schedule.hop ? schedule.samplesEndedBy(steps()) % schedule.lanes() : 0));
}

void Samples::finishEvents() {
  check(snncc_session_check_events(session.get()));
  if (stepsToNextStop() == 0)
    handleStop();
  if (steps() > 0 && !hasUnprintedInput())
    return;
  runUntil(stepOfNextLine());
}

/// The line is written last, so that the state is sound if nobody reads it any more.
void Samples::handleStop() {
  std::optional<std::string> line = schedule.hop ? endOverlappingSample() : endLine();
  if (!schedule.hop)
    restartIfBetweenSamples();
  else if (steps() % schedule.hop == 0)
    check(snncc_session_restart_sample(session.get(), steps() / schedule.hop % schedule.lanes()));
  if (line)
    lines.add(std::move(*line));
}

std::optional<std::string> Samples::endLine() {
  if (stepsToNextLine() > 0)
    return std::nullopt;
  std::string line = readLine(0);
  check(snncc_session_restart_readout(session.get()));
  return line;
}

std::optional<std::string> Samples::endOverlappingSample() {
  const int64_t last = schedule.samplesEndedBy(steps()) - 1;
  if (last < 0 || schedule.endOf(last) != steps())
    return std::nullopt;
  std::string line = readLine(last % schedule.lanes());
  // The lane idles until its next sample, and must not overflow on what is no sample's input.
  check(snncc_session_restart_neurons(session.get(), last % schedule.lanes()));
  return line;
}

void Samples::restartIfBetweenSamples() {
  if (schedule.sampleSteps && steps() % schedule.sampleSteps == 0)
    check(snncc_session_restart_neurons(session.get(), 0));
}

std::vector<float> Samples::readoutOf(int64_t lane) {
  if (tallies)
    return tallies->read(session.get(), lane);
  check(snncc_session_read(session.get(), schedule.lanes(), readouts.data()));
  const auto first = readouts.begin() + lane * outputElements();
  return {first, first + outputElements()};
}

std::string Samples::readLine(int64_t lane) {
  const std::vector<float> readout = readoutOf(lane);
  const std::optional<int64_t> sampleClass =
      decision.hasClasses() ? decision.classOf(readout) : std::nullopt;
  Json line{{"step", steps()}, {"class", sampleClass}};
  if (decision.hasNames())
    line["name"] = decision.nameOf(sampleClass);
  line["readout"] = readout;
  return lineOf(line);
}

formats::StreamState Samples::save() {
  std::vector<uint8_t> bytes(snncc_session_state_size(session.get()));
  size_t used = 0;
  check(snncc_session_save(session.get(), bytes.data(), bytes.size(), &used));
  bytes.resize(used);
  return {.session = std::move(bytes),
          .tally = tallies && isWithinReadout() ? tallies->save() : ""};
}

void Samples::restore(const std::string &path, const formats::StreamState &state) {
  const auto refusal = [&] {
    return Error(path, "the saved state ends within a readout that these options cannot finish",
                 "resume with the --vote, --readout and --hop that it was saved with");
  };
  if (!state.tally.empty() && !(tallies && tallies->restore(state.tally)))
    throw refusal();
  const snncc_status status =
      snncc_session_restore(session.get(), state.session.data(), state.session.size());
  if (status == SNNCC_ERROR_STATE)
    throw Error(path, snncc_last_diagnostic()->cause, snncc_last_diagnostic()->note);
  check(status);
  if (tallies && state.tally.empty() && isWithinReadout())
    throw refusal();
  if (!schedule.hop)
    return restartIfBetweenSamples();
  for (int64_t sample = schedule.samplesEndedBy(steps()); sample * schedule.hop <= steps();
       ++sample)
    if (readoutSteps(sample % schedule.lanes()) != steps() - sample * schedule.hop)
      throw Error(path, "the saved state's samples started at other steps than this --hop's",
                  "resume with the --hop and the binning that it was saved with");
}

} // namespace snncc::runner
