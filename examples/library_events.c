/* Feeds a model's library with events as they come, and prints a class for each sample.
 *
 *     snncc models/shd.mlir --emit shared -o libshd.so
 *     cc examples/library_events.c -I. -L. -lshd -Wl,-rpath,'$ORIGIN' -o listen
 *     ./listen < events.txt
 *
 * Standard input stands for the sensor: a line for each event, with its time in microseconds and
 * its channel.
 */
#include "snncc.h"

#include <inttypes.h>
#include <math.h>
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

/* Returns 0 at the end of the input. */
static int nextEvent(snncc_event *event) {
  char line[80];
  char *afterTime;
  char *afterChannel;
  if (!fgets(line, sizeof(line), stdin))
    return 0;
  event->t = strtoll(line, &afterTime, 10);
  event->x = strtoll(afterTime, &afterChannel, 10);
  if (afterChannel == afterTime)
    fail("expected a time and a channel on each line");
  return 1;
}

/* The index of the largest sum. It is -1 if they are all equal, or one is not a number. */
static long classOf(const float *sums, size_t classes) {
  size_t best = 0;
  int differ = 0;
  for (size_t index = 0; index < classes; ++index) {
    if (isnan(sums[index]))
      return -1;
    differ |= sums[index] != sums[0];
    if (sums[index] > sums[best])
      best = index;
  }
  return differ ? (long)best : -1;
}

/* The network was trained on samples that start from rest, so the next one does too. */
static void endSample(snncc_session *session, float *sums, size_t classes) {
  check(snncc_session_read(session, 1, sums));
  check(snncc_session_restart_sample(session, 0));
  printf("step %" PRIu64 ": class %ld\n", snncc_session_steps(session, 0), classOf(sums, classes));
  fflush(stdout);
}

int main(void) {
  const snncc_description *description;
  check(snncc_describe(&description));
  const size_t classes = description->output->elements;
  float *sums = malloc(classes * sizeof(float));
  if (!sums)
    fail("out of memory");

  /* One sample, a step at a time, is quickest on the CPU. */
  snncc_model_options options;
  snncc_model_options_initialize(&options);
  options.device = "cpu";
  snncc_model *model;
  snncc_session *session;
  check(snncc_model_load(&options, &model));

  /* Retrained weights may bring a binning of their own. */
  snncc_session_options sessionOptions;
  snncc_session_options_initialize(&sessionOptions);
  sessionOptions.binning = snncc_model_binning(model);
  if (!sessionOptions.binning || sessionOptions.binning->steps == 0)
    fail("compile the model with a --binning that gives `step` and `steps`");
  check(snncc_session_create(model, &sessionOptions, &session));

  const uint64_t steps = (uint64_t)sessionOptions.binning->steps;
  uint64_t sampleEnd = steps;
  snncc_event event = {0, 0, 0, 0};
  while (nextEvent(&event)) {
    size_t taken;
    /* An event that lies beyond the sample ends it, and is then offered again. */
    for (;; sampleEnd += steps) {
      check(snncc_session_push_events(session, &event, 1, sampleEnd, &taken));
      if (taken)
        break;
      endSample(session, sums, classes);
    }
  }
  check(snncc_session_check_events(session));
  check(snncc_session_advance_to(session, sampleEnd));
  endSample(session, sums, classes);

  snncc_session_release(session);
  snncc_model_release(model);
  free(sums);
  return 0;
}
