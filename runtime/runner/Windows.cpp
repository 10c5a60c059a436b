#include "runtime/runner/Windows.h"

#include "runtime/io/Classes.h"
#include "runtime/runner/Json.h"

namespace snncc::runner {
namespace {

/// A long silence is run in pieces, between which a signal can end it.
constexpr int64_t kStepsBetweenSignals = 1 << 16;

int64_t windowSizeOf(const Options &options) {
  const int64_t binned = options.format.binning ? options.format.binning->steps : 0;
  return options.window.value_or(std::max<int64_t>(binned, 1));
}

} // namespace

Windows::Windows(const Model &model, const Options &options, Pipes &pipes)
    : session(nullptr, snncc_session_release), pipes(pipes), size(windowSizeOf(options)),
      stepBytes(inputStepBytes()), readout(outputElements()) {
  const io::Binning keys = options.format.binning.value_or(io::Binning());
  const snncc_binning binning{sizeof(binning), keys.stepNanoseconds, keys.steps,
                              keys.width,      keys.height,          keys.clip};
  snncc_session_options request;
  snncc_session_options_initialize(&request);
  request.readout = static_cast<size_t>(options.summary());
  request.binning = options.format.binning ? &binning : nullptr;
  snncc_session *created = nullptr;
  check(snncc_session_create(model.get(), &request, &created));
  session.reset(created);
}

int64_t Windows::stepsInWindow() const {
  return static_cast<int64_t>(snncc_session_readout_steps(session.get(), 0));
}

void Windows::pushSteps(const uint8_t *input, int64_t count) {
  // A state may come from a run with longer windows.
  printIfComplete();
  snncc_window window;
  snncc_window_initialize(&window);
  window.samples = 1;
  for (int64_t done = 0; done < count; done += static_cast<int64_t>(window.steps)) {
    window.input = input + done * stepBytes;
    window.steps = std::min(count - done, stepsLeft());
    check(snncc_session_advance(session.get(), &window));
    printIfComplete();
  }
}

/// Calls `runUntil(step)`, which must not run beyond that step, until it returns true.
void Windows::runSilence(auto runUntil) {
  for (int64_t heeded = steps();;) {
    const bool isDone = runUntil(steps() + std::min(stepsLeft(), kStepsBetweenSignals));
    printIfComplete();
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

void Windows::finishShort() {
  if (stepsInWindow() > 0)
    printLine();
}

void Windows::finishWithSilence() {
  if (steps() > 0 && stepsInWindow() == 0 && !hasPendingEvents())
    return;
  runSilence([&](int64_t limit) {
    check(snncc_session_advance_to(session.get(), limit));
    return stepsLeft() == 0 && !hasPendingEvents();
  });
}

void Windows::printIfComplete() {
  if (stepsLeft() == 0)
    printLine();
}

void Windows::printLine() {
  check(snncc_session_read(session.get(), 1, readout.data()));
  check(snncc_session_restart_readout(session.get()));
  const Json line = Json::object({{"step", steps()},
                                  {"class", hasClasses() ? Json(io::classOf(readout)) : Json()},
                                  {"readout", readout}});
  pipes.write(line.text() + "\n");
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
}

} // namespace snncc::runner
