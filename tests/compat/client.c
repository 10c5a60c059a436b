/* client WEIGHTS save|resume STATE
 *
 * Runs dense.mlir on two samples and prints their sums. `save` runs 20 steps and stores the state
 * after 9 of them; `resume` starts from that state, and so prints the same.
 */
#include "snncc.h"

#include <stdio.h>
#include <stdlib.h>

enum { kSamples = 2, kInputs = 6, kOutputs = 3, kSavedSteps = 9, kSteps = 20 };

static void require(int holds, const char *problem) {
  if (holds)
    return;
  fprintf(stderr, "%s\n", problem);
  exit(2);
}

static void check(snncc_status status) { require(status == SNNCC_OK, snncc_last_error()); }

static void advanceTo(snncc_session *session, uint64_t end) {
  for (uint64_t step = snncc_session_steps(session, 0); step < end; ++step) {
    uint8_t input[kSamples * kInputs];
    for (uint64_t index = 0; index < sizeof(input); ++index)
      input[index] = (step * 7 + index * index) % 5 == 0;
    snncc_window window;
    snncc_window_initialize(&window);
    window.samples = kSamples;
    window.steps = 1;
    window.input = input;
    check(snncc_session_advance(session, &window));
  }
}

static void save(snncc_session *session, const char *path) {
  char state[4096];
  size_t size;
  advanceTo(session, kSavedSteps);
  check(snncc_session_save(session, state, sizeof(state), &size));
  FILE *file = fopen(path, "wb");
  require(file && fwrite(state, 1, size, file) == size && fclose(file) == 0, "cannot save");
}

static void resume(snncc_session *session, const char *path) {
  char state[4096];
  FILE *file = fopen(path, "rb");
  require(file != NULL, "cannot open the state");
  const size_t size = fread(state, 1, sizeof(state), file);
  fclose(file);
  check(snncc_session_restore(session, state, size));
  require(snncc_session_steps(session, 1) == kSavedSteps, "the steps are not restored");
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: client WEIGHTS save|resume STATE");
  const snncc_description *description;
  check(snncc_describe(&description));
  printf("%s: %zu inputs of kind %d, %zu outputs, %d values of state\n", description->model_name,
         description->input->elements, (int)description->input->kind, description->output->elements,
         (int)description->state_count);

  snncc_model_options modelOptions;
  snncc_model_options_initialize(&modelOptions);
  modelOptions.weights_path = argv[1];
  modelOptions.device = "cpu";
  snncc_session_options sessionOptions;
  snncc_session_options_initialize(&sessionOptions);
  sessionOptions.max_samples = kSamples;
  sessionOptions.readout = SNNCC_READOUT_SUM;
  snncc_model *model;
  snncc_session *session;
  check(snncc_model_load(&modelOptions, &model));
  check(snncc_session_create(model, &sessionOptions, &session));

  (strcmp(argv[2], "save") == 0 ? save : resume)(session, argv[3]);
  advanceTo(session, kSteps);
  float sums[kSamples * kOutputs];
  check(snncc_session_read(session, kSamples, sums));
  for (size_t index = 0; index < sizeof(sums) / sizeof(*sums); ++index)
    printf("%a\n", sums[index]);
  snncc_session_release(session);
  snncc_model_release(model);
  return 0;
}
