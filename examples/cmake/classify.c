/* Runs a model on one sample, and prints each class's score: its output, summed over time.
 *
 * Standard input holds the sample as [time, features], as NumPy's `tofile` writes it: uint8 for
 * spikes and counts, and float32 for real values. CMakeLists.txt says how to build this.
 */
#include "snncc.h"

#include <stdio.h>
#include <stdlib.h>

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(2);
}

static void check(snncc_status status) {
  if (status != SNNCC_OK)
    fail(snncc_last_error());
}

int main(void) {
  const snncc_description *description;
  check(snncc_describe(&description));
  const size_t classes = description->output->elements;
  const size_t valueBytes = description->input->kind == SNNCC_KIND_REAL ? sizeof(float) : 1;
  const size_t stepBytes = description->input->elements * valueBytes;
  void *step = malloc(stepBytes);
  float *scores = malloc(classes * sizeof(float));
  if (!step || !scores)
    fail("out of memory");

  /* One sample, a step at a time, is quickest on the CPU. */
  snncc_model_options options;
  snncc_model_options_initialize(&options);
  options.device = "cpu";
  snncc_model *model;
  snncc_session *session;
  check(snncc_model_load(&options, &model));
  check(snncc_session_create(model, NULL, &session));

  snncc_window window;
  snncc_window_initialize(&window);
  window.samples = 1;
  window.steps = 1;
  window.input = step;
  size_t bytes;
  while ((bytes = fread(step, 1, stepBytes, stdin)) == stepBytes)
    check(snncc_session_advance(session, &window));
  if (bytes != 0 || ferror(stdin))
    fail("the input ends within a step");

  /* Nine digits read back to the same bits. */
  check(snncc_session_read(session, 1, scores));
  for (size_t index = 0; index < classes; ++index)
    printf("%.9g\n", scores[index]);

  snncc_session_release(session);
  snncc_model_release(model);
  free(scores);
  free(step);
  return 0;
}
