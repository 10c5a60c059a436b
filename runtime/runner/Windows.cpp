#include "runtime/runner/Windows.h"

#include "runtime/io/Classes.h"
#include "runtime/io/FromApi.h"
#include "runtime/runner/Json.h"

namespace snncc::runner {
namespace {

/// A long silence is run in pieces, between which a signal can end it.
constexpr int64_t kStepsBetweenSignals = 1 << 16;

int64_t stepsToMultiple(int64_t step, int64_t period) { return period - step % period; }

} // namespace

Windows::Windows(const Model &model, const Options &options, Pipes &pipes, HeldLines &lines)
    : rhythm(options), session(nullptr, snncc_session_release), pipes(pipes), lines(lines),
      stepBytes(inputStepBytes()), readouts(rhythm.lanes() * outputElements()) {
  io::Binning keys = options.format.binning.value_or(io::Binning());
  // The readers of files have turned times with decimals into ticks.
  if (keys.unit)
    keys.unit = io::tickOf(*keys.unit);
  const snncc_binning binning = io::toApi(keys);
  snncc_session_options request;
  snncc_session_options_initialize(&request);
  request.max_samples = rhythm.lanes();
  request.shares_input = 1;
  // Waking threads for each step costs more than most models' steps do.
  request.threads = options.threads.value_or(1);
  request.readout = static_cast<size_t>(options.summary());
  request.binning = keys.stepNanoseconds ? &binning : nullptr;
  snncc_session *created = nullptr;
  check(snncc_session_create(model.get(), &request, &created));
  session.reset(created);
}

int64_t Windows::readoutSteps(int64_t lane) const {
  return static_cast<int64_t>(snncc_session_readout_steps(session.get(), lane));
}

int64_t Windows::stepsToNextLine() const {
  if (rhythm.hop)
    return rhythm.endOf(rhythm.samplesEndedBy(steps())) - steps();
  return std::max<int64_t>(rhythm.window - readoutSteps(0), 0);
}

/// A stop is a step at which a line is due or a sample starts.
int64_t Windows::stepsToNextStop() const {
  const int64_t period = rhythm.hop ? rhythm.hop : rhythm.sampleSteps;
  return std::min(stepsToNextLine(), period ? stepsToMultiple(steps(), period) : INT64_MAX);
}

void Windows::pushSteps(const uint8_t *input, int64_t count) {
  // A state may come from a run with longer windows.
  if (stepsToNextStop() == 0)
    handleStop();
  snncc_window window;
  snncc_window_initialize(&window);
  window.samples = rhythm.lanes();
  for (int64_t done = 0; done < count; done += static_cast<int64_t>(window.steps)) {
    const int64_t stop = stepsToNextStop();
    window.input = input + done * stepBytes;
    window.steps = std::min(count - done, stop);
    check(snncc_session_advance(session.get(), &window));
    if (count - done >= stop)
      handleStop();
  }
}

/// Calls `runUntil(step)`, which must not run beyond that step, until it returns true.
void Windows::runSilence(auto runUntil) {
  for (int64_t heeded = steps();;) {
    const int64_t start = steps();
    const int64_t stop = stepsToNextStop();
    const bool isDone = runUntil(start + std::min(stop, kStepsBetweenSignals));
    if (steps() - start == stop)
      handleStop();
    if (isDone)
      return;
    if (steps() - heeded >= kStepsBetweenSignals) {
      pipes.heedSignals();
      heeded = steps();
    }
  }
}

void Windows::pushEvent(const io::Event &event) {
  const snncc_event pushed{event.t, event.x, event.y, event.p};
  runSilence([&](int64_t limit) {
    size_t taken = 0;
    check(snncc_session_push_events(session.get(), &pushed, 1, limit, &taken));
    return taken == 1;
  });
}

bool Windows::hasUnprintedInput() const {
  if (!rhythm.hop)
    return hasPendingEvents() || readoutSteps(0) > 0;
  const int64_t ended = rhythm.samplesEndedBy(steps());
  const int64_t printed = ended > 0 ? rhythm.endOf(ended - 1) : 0;
  return steps() + (hasPendingEvents() ? 1 : 0) > std::max(printed, ended * rhythm.hop);
}

void Windows::finishSteps() {
  if (hasUnprintedInput())
    lines.add(readLine(rhythm.hop ? rhythm.samplesEndedBy(steps()) % rhythm.lanes() : 0));
}

void Windows::finishEvents() {
  check(snncc_session_check_events(session.get()));
  if (stepsToNextStop() == 0)
    handleStop();
  if (steps() > 0 && !hasUnprintedInput())
    return;
  runSilence([&](int64_t limit) {
    const bool endsLine = limit - steps() == stepsToNextLine();
    check(snncc_session_advance_to(session.get(), limit));
    return endsLine;
  });
}

/// The line is written last, so that the state is sound if nobody reads it any more.
void Windows::handleStop() {
  std::optional<std::string> line = rhythm.hop ? endOverlappingSample() : endWindow();
  if (!rhythm.hop)
    restartIfBetweenSamples();
  else if (steps() % rhythm.hop == 0)
    check(snncc_session_restart_sample(session.get(), steps() / rhythm.hop % rhythm.lanes()));
  if (line)
    lines.add(std::move(*line));
}

std::optional<std::string> Windows::endWindow() {
  if (stepsToNextLine() > 0)
    return std::nullopt;
  std::string line = readLine(0);
  check(snncc_session_restart_readout(session.get()));
  return line;
}

std::optional<std::string> Windows::endOverlappingSample() {
  const int64_t last = rhythm.samplesEndedBy(steps()) - 1;
  if (last < 0 || rhythm.endOf(last) != steps())
    return std::nullopt;
  std::string line = readLine(last % rhythm.lanes());
  // The lane idles until its next sample, and must not overflow on what is no sample's input.
  check(snncc_session_restart_neurons(session.get(), last % rhythm.lanes()));
  return line;
}

void Windows::restartIfBetweenSamples() {
  if (rhythm.sampleSteps && steps() % rhythm.sampleSteps == 0)
    check(snncc_session_restart_neurons(session.get(), 0));
}

std::string Windows::readLine(int64_t lane) {
  check(snncc_session_read(session.get(), rhythm.lanes(), readouts.data()));
  const auto first = readouts.begin() + lane * outputElements();
  const std::vector<float> readout(first, first + outputElements());
  const Json line = Json::object({{"step", steps()},
                                  {"class", hasClasses() ? Json(io::classOf(readout)) : Json()},
                                  {"readout", readout}});
  return line.text() + "\n";
}

std::vector<uint8_t> Windows::save() {
  std::vector<uint8_t> state(snncc_session_state_size(session.get()));
  size_t used = 0;
  check(snncc_session_save(session.get(), state.data(), state.size(), &used));
  state.resize(used);
  return state;
}

void Windows::restore(const std::string &path, std::span<const uint8_t> state) {
  const snncc_status status = snncc_session_restore(session.get(), state.data(), state.size());
  if (status == SNNCC_ERROR_STATE) {
    const Diagnosis diagnosis(snncc_last_error());
    throw io::Error(path, diagnosis.cause, diagnosis.cure);
  }
  check(status);
  if (!rhythm.hop)
    return restartIfBetweenSamples();
  for (int64_t sample = rhythm.samplesEndedBy(steps()); sample * rhythm.hop <= steps(); ++sample)
    if (readoutSteps(sample % rhythm.lanes()) != steps() - sample * rhythm.hop)
      throw io::Error(path, "the saved state's samples started at other steps than this --hop's",
                      "resume with the --hop and the binning that it was saved with");
}

} // namespace snncc::runner
