// The boundary between C and C++: handles, struct sizes, and exceptions turned into statuses.
#include "runtime/include/snncc.h"

#include "runtime/api/Handles.h"
#include "runtime/api/LastError.h"
#include "runtime/api/OtherLibraries.h"
#include "runtime/api/StaticLibraries.h"
#include "runtime/model/OwnPath.h"
#include "runtime/model/Survey.h"
#include "runtime/session/Session.h"
#include "runtime/support/Cores.h"
#include "runtime/support/Text.h"

#include <algorithm>

using namespace snncc;
using namespace snncc::runtime;

struct snncc_model : Handle {
  std::shared_ptr<const Model> shared;
};

struct snncc_session : Handle, Session {
  using Session::Session;
};
static_assert(!std::is_polymorphic_v<snncc_session>);

namespace {

/// A caller's mistake. `guarded` reports it under the name of the function that was called.
struct Misuse {
  const char *cause;
};

snncc_status guarded(const char *function, auto body) {
  try {
    body();
    return SNNCC_OK;
  } catch (const Error &error) {
    return fail(error.status, error.subject().c_str(), error.cause().c_str(), error.note().c_str());
  } catch (const Misuse &misuse) {
    return fail(SNNCC_ERROR_ARGUMENT, function, misuse.cause);
  } catch (const std::bad_alloc &) {
    return fail(SNNCC_ERROR_RESOURCES, function, "out of memory",
                "fewer samples at a time, or fewer threads, need less");
  } catch (const std::exception &error) {
    return fail(SNNCC_ERROR_RESOURCES, function, error.what());
  }
}

template <typename T> T &required(T *pointer) {
  if (!pointer)
    throw Misuse{"a required argument is NULL"};
  return *pointer;
}

/// An empty array may be NULL.
template <typename T> std::span<T> requiredArray(T *first, size_t count) {
  return {count ? &required(first) : first, count};
}

/// Copies the caller's struct into this version's layout. The caller's header may be older, and
/// lack fields, or newer, which is sound as long as the fields unknown here keep their defaults.
template <typename Struct> Struct adopt(const Struct *given) {
  Struct adopted{};
  if (!given)
    return adopted;
  constexpr size_t kLargestSize = 4096;
  if (given->size < sizeof(given->size) || given->size > kLargestSize ||
      given->size % alignof(Struct) != 0)
    throw Misuse{"a struct has a wrong size field; call its initialize function first"};
  const auto *bytes = reinterpret_cast<const uint8_t *>(given);
  const size_t known = std::min(given->size, sizeof(Struct));
  if (std::any_of(bytes + known, bytes + given->size, [](uint8_t byte) { return byte != 0; }))
    throw Misuse{"a struct sets a field that is newer than this library"};
  std::memcpy(&adopted, given, known);
  return adopted;
}

Error ambiguity(const char *function, const std::string &models) {
  return {function, "the program is linked with several models that have this function: " + models,
          "call each by its own prefix, as shd_model_load of shd.h for libshd.so; "
          "snncc's --prefix chooses it"};
}

/// Runs `entry`, which has no handle to say which model is meant, and sets `*out` to what it makes.
template <auto entry, typename Made>
snncc_status create(const char *function, Made **out, auto make) {
  auto *const address = reinterpret_cast<void *>(entry);
  // Only the linker knows the prefix. In a program, which has one model, this is null.
  static const char *const name = exportedNameOf(address);
  return guarded(name ? name : function, [&] {
    required(out) = nullptr;
    if (const auto other = name ? findShadowedLibrary(name, address) : std::nullopt)
      throw ambiguity(name, fmt::format("{} and {}", ownPath(), *other));
    // A function with the library's own prefix is named here without any.
    if (linkedModels().size() > 1 && std::string_view(function).starts_with("snncc_"))
      throw ambiguity(function, fmt::format("{} static libraries", linkedModels().size()));
    *out = make(linkedProgram());
  });
}

template <auto entry> snncc_status describe(const char *function, const snncc_description **out) {
  return create<entry>(function, out,
                       [](const Program &program) { return &program.description(); });
}

template <auto entry>
snncc_status load(const char *function, const snncc_model_options *options, snncc_model **out) {
  return create<entry>(function, out, [&](const Program &program) {
    return new snncc_model{{}, std::make_shared<Model>(program, adopt(options))};
  });
}

template <auto entry>
snncc_status survey(const char *function, const snncc_model_options *options,
                    const snncc_survey **out) {
  return create<entry>(function, out, [&](const Program &program) {
    auto *made = new Survey(program, adopt(options));
    made->library = &kOwnLibrary;
    return made;
  });
}

/// Whoever calls a function by its prefix may get snncc_last_error from any model's library.
snncc_status spreadIfFailed(snncc_status status) {
  if (status == SNNCC_OK)
    return status;
  spreadLastError();
  for (const LinkedModel &model : linkedModels())
    model.setLastDiagnostic(snncc_last_diagnostic());
  return status;
}

} // namespace

/// This is the only place that names a symbol of generated code.
const Program &runtime::linkedProgram() {
  static const Program program(snncc_program);
  return program;
}

size_t snncc_available_cores() {
  size_t cores = 1;
  guarded(__func__, [&] { cores = availableCores(); });
  return cores;
}

snncc_status snncc_describe(const snncc_description **out_description) {
  return describe<snncc_describe>(__func__, out_description);
}

snncc_status snncc_model_load(const snncc_model_options *options, snncc_model **out_model) {
  return load<snncc_model_load>(__func__, options, out_model);
}

snncc_status snncc_survey_create(const snncc_model_options *options,
                                 const snncc_survey **out_survey) {
  return survey<snncc_survey_create>(__func__, options, out_survey);
}

// These export the same three functions under the library's prefix; see runtime/abi/Library.h.
extern "C" {

snncc_status snnccDescribeOwn(const snncc_description **out_description) {
  return spreadIfFailed(describe<snnccDescribeOwn>("describe", out_description));
}

snncc_status snnccLoadOwn(const snncc_model_options *options, snncc_model **out_model) {
  return spreadIfFailed(load<snnccLoadOwn>("model_load", options, out_model));
}

snncc_status snnccSurveyOwn(const snncc_model_options *options, const snncc_survey **out_survey) {
  return spreadIfFailed(survey<snnccSurveyOwn>("survey_create", options, out_survey));
}
}

// Each function from here on takes a handle, and so begins with SNNCC_FORWARD.

snncc_status snncc_model_on_cpu(const snncc_model *model, snncc_model **out_model) {
  SNNCC_FORWARD(snncc_model_on_cpu, model, out_model);
  return guarded(__func__, [&] {
    required(out_model) = nullptr;
    *out_model = new snncc_model{{}, std::make_shared<Model>(required(model).shared->onCpu())};
  });
}

int snncc_model_suits_gpu(const snncc_model *model, size_t samples, size_t steps, size_t threads) {
  SNNCC_FORWARD(snncc_model_suits_gpu, model, samples, steps, threads);
  bool suits = false;
  guarded(__func__, [&] { suits = model && model->shared->suitsGpu({samples, steps, threads}); });
  return suits;
}

void snncc_model_release(snncc_model *model) {
  SNNCC_FORWARD(snncc_model_release, model);
  delete model;
}

const char *snncc_model_weights_path(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_weights_path, model);
  return model ? model->shared->weightsPath().c_str() : nullptr;
}

const char *snncc_model_device(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_device, model);
  return model ? model->shared->device().name() : nullptr;
}

const char *snncc_model_isa(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_isa, model);
  return model ? model->shared->isa() : nullptr;
}

const snncc_binning *snncc_model_binning(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_binning, model);
  return model ? model->shared->binning() : nullptr;
}

const char *snncc_model_fallback_reason(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_fallback_reason, model);
  return model && model->shared->fallback() ? model->shared->fallback()->what() : nullptr;
}

const snncc_diagnostic *snncc_model_fallback_diagnostic(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_fallback_diagnostic, model);
  return model && model->shared->fallback() ? &model->shared->fallback()->diagnostic() : nullptr;
}

const snncc_synapses *snncc_model_synapses(const snncc_model *model, size_t connection) {
  SNNCC_FORWARD(snncc_model_synapses, model, connection);
  return model ? model->shared->synapses(connection) : nullptr;
}

void snncc_survey_release(const snncc_survey *survey) {
  SNNCC_FORWARD(snncc_survey_release, survey);
  delete static_cast<const Survey *>(survey);
}

snncc_status snncc_session_create(const snncc_model *model, const snncc_session_options *options,
                                  snncc_session **out_session) {
  SNNCC_FORWARD(snncc_session_create, model, options, out_session);
  return guarded(__func__, [&] {
    required(out_session) = nullptr;
    snncc_session_options adopted = adopt(options);
    const snncc_binning binning = adopt(adopted.binning);
    adopted.binning = adopted.binning ? &binning : nullptr;
    *out_session = new snncc_session(required(model).shared, adopted);
  });
}

void snncc_session_release(snncc_session *session) {
  SNNCC_FORWARD(snncc_session_release, session);
  delete session;
}

size_t snncc_session_threads(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_threads, session);
  return session ? session->threads() : 0;
}

snncc_status snncc_session_advance(snncc_session *session, const snncc_window *window) {
  SNNCC_FORWARD(snncc_session_advance, session, window);
  return guarded(__func__, [&] { required(session).advance(adopt(&required(window))); });
}

snncc_status snncc_session_read(snncc_session *session, size_t samples, float *out_readout) {
  SNNCC_FORWARD(snncc_session_read, session, samples, out_readout);
  return guarded(__func__, [&] { required(session).read(samples, &required(out_readout)); });
}

snncc_status snncc_session_restart_readout(snncc_session *session) {
  SNNCC_FORWARD(snncc_session_restart_readout, session);
  return guarded(__func__, [&] { required(session).restartReadout(); });
}

snncc_status snncc_session_restart_neurons(snncc_session *session, size_t sample) {
  SNNCC_FORWARD(snncc_session_restart_neurons, session, sample);
  return guarded(__func__,
                 [&] { required(session).restartNeurons(sample, /*restartsReadout=*/false); });
}

snncc_status snncc_session_restart_sample(snncc_session *session, size_t sample) {
  SNNCC_FORWARD(snncc_session_restart_sample, session, sample);
  return guarded(__func__,
                 [&] { required(session).restartNeurons(sample, /*restartsReadout=*/true); });
}

uint64_t snncc_session_steps(const snncc_session *session, size_t sample) {
  SNNCC_FORWARD(snncc_session_steps, session, sample);
  return session ? session->steps(sample) : 0;
}

uint64_t snncc_session_readout_steps(const snncc_session *session, size_t sample) {
  SNNCC_FORWARD(snncc_session_readout_steps, session, sample);
  return session ? session->readoutSteps(sample) : 0;
}

snncc_status snncc_session_reset(snncc_session *session) {
  SNNCC_FORWARD(snncc_session_reset, session);
  return guarded(__func__, [&] { required(session).reset(); });
}

const snncc_fault *snncc_session_fault(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_fault, session);
  return session ? session->fault() : nullptr;
}

// NOLINTBEGIN(readability-identifier-naming): as the header names them.
snncc_status snncc_session_push_events(snncc_session *session, const snncc_event *events,
                                       size_t count, uint64_t step_limit, size_t *out_taken) {
  SNNCC_FORWARD(snncc_session_push_events, session, events, count, step_limit, out_taken);
  size_t taken = 0;
  const snncc_status status = guarded(__func__, [&] {
    required(session).pushEvents(requiredArray(events, count), step_limit, taken);
  });
  if (out_taken)
    *out_taken = taken;
  return status;
}
// NOLINTEND(readability-identifier-naming)

snncc_status snncc_session_advance_to(snncc_session *session, uint64_t steps) {
  SNNCC_FORWARD(snncc_session_advance_to, session, steps);
  return guarded(__func__, [&] { required(session).advanceTo(steps); });
}

snncc_status snncc_session_check_events(snncc_session *session) {
  SNNCC_FORWARD(snncc_session_check_events, session);
  return guarded(__func__, [&] { required(session).checkEvents(); });
}

uint64_t snncc_session_suspect_events(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_suspect_events, session);
  return session ? session->suspectEvents() : 0;
}

uint64_t snncc_session_pending_events(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_pending_events, session);
  return session ? session->pendingEvents() : 0;
}

uint64_t snncc_session_late_events(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_late_events, session);
  return session ? session->lateEvents() : 0;
}

uint64_t snncc_session_clipped_events(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_clipped_events, session);
  return session ? session->clippedEvents() : 0;
}

size_t snncc_session_state_size(const snncc_session *session) {
  SNNCC_FORWARD(snncc_session_state_size, session);
  return session ? session->stateSize() : 0;
}

snncc_status snncc_session_save(snncc_session *session, void *out_state, size_t capacity,
                                size_t *out_size) {
  SNNCC_FORWARD(snncc_session_save, session, out_state, capacity, out_size);
  return guarded(__func__, [&] {
    size_t &size = required(out_size);
    size = required(session).save(requiredArray(static_cast<uint8_t *>(out_state), capacity));
  });
}

snncc_status snncc_session_restore(snncc_session *session, const void *state, size_t size) {
  SNNCC_FORWARD(snncc_session_restore, session, state, size);
  return guarded(__func__, [&] {
    required(session).restore(requiredArray(static_cast<const uint8_t *>(state), size));
  });
}

size_t snncc_model_voltage_layers(const snncc_model *model) {
  SNNCC_FORWARD(snncc_model_voltage_layers, model);
  return model ? model->shared->program().voltages().size() : 0;
}

snncc_status snncc_session_nudge(snncc_session *session, size_t layer, double share) {
  SNNCC_FORWARD(snncc_session_nudge, session, layer, share);
  return guarded(__func__, [&] { required(session).nudge(layer, share); });
}

snncc_status snncc_session_get_state(snncc_session *session, float *out_values) {
  SNNCC_FORWARD(snncc_session_get_state, session, out_values);
  return guarded(__func__, [&] { required(session).getState(out_values); });
}

snncc_status snncc_session_set_state(snncc_session *session, const float *values) {
  SNNCC_FORWARD(snncc_session_set_state, session, values);
  return guarded(__func__, [&] { required(session).setState(values); });
}
