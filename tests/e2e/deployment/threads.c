/* Two threads use one model, each with a session that has threads of its own. With an argument they
 * share one session instead, which breaks the API's rule. Exits with 0 if their sums are equal. */
#include "snncc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSamples = 4, kSteps = 48, kInputs = 128, kOutputs = 20, kRounds = 20 };

static snncc_model *model;
static snncc_session *sharedSession;
static uint8_t spikes[kSamples * kSteps * kInputs];

static void require(int holds) {
  if (!holds) {
    fprintf(stderr, "failed; the last error is: %s\n", snncc_last_error());
    exit(1);
  }
}

static snncc_session *createSession(void) {
  const snncc_session_options options = {sizeof(options), .max_samples = kSamples, .threads = 2};
  snncc_session *session;
  require(snncc_session_create(model, &options, &session) == SNNCC_OK);
  return session;
}

static void *work(void *sums) {
  const snncc_window window = {sizeof(window), kSamples, kSteps, .input = spikes};
  if (sharedSession) {
    snncc_session_reset(sharedSession);
    return NULL;
  }
  snncc_session *session = createSession();
  const size_t capacity = snncc_session_state_size(session);
  void *state = malloc(capacity);
  for (int64_t round = 0; round < kRounds; ++round) {
    const snncc_event event = {.x = round};
    size_t size;
    require(snncc_session_reset(session) == SNNCC_OK);
    require(snncc_session_push_events(session, &event, 1, SNNCC_NO_STEP_LIMIT, NULL) == SNNCC_OK);
    require(snncc_session_advance_to(session, 2) == SNNCC_OK);
    require(snncc_session_save(session, state, capacity, &size) == SNNCC_OK);
    require(snncc_session_restore(session, state, size) == SNNCC_OK);
    require(snncc_session_advance(session, &window) == SNNCC_OK);
    require(snncc_session_read(session, kSamples, sums) == SNNCC_OK);
    /* Each thread has its own last error. */
    require(snncc_session_read(session, kSamples + 1, sums) == SNNCC_ERROR_ARGUMENT);
    require(*snncc_last_error() != '\0');
  }
  free(state);
  snncc_session_release(session);
  return NULL;
}

int main(int argc, char **argv) {
  (void)argv;
  for (size_t index = 0; index < sizeof(spikes); ++index)
    spikes[index] = index % 3 == 0;
  require(snncc_model_load(NULL, &model) == SNNCC_OK);
  if (argc > 1)
    sharedSession = createSession();

  static float sums[2][kSamples * kOutputs];
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index)
    require(pthread_create(&threads[index], NULL, work, sums[index]) == 0);
  for (int index = 0; index < 2; ++index)
    require(pthread_join(threads[index], NULL) == 0);
  for (int index = 0; index < kSamples * kOutputs; ++index)
    require(sums[0][index] == sums[1][index] && (sharedSession || sums[0][index] != 0));
  snncc_session_release(sharedSession);
  snncc_model_release(model);
  return 0;
}
