/* Compiled as strict C99, which shows that snncc.h is C. */
#include "runtime/include/snncc.h"

snncc_status sumFromC(const char *weightsPath, const uint8_t *spikes, size_t steps,
                      float *out_sums) {
  snncc_model_options options;
  snncc_window window;
  snncc_model *model = NULL;
  snncc_session *session = NULL;
  snncc_status status;

  snncc_model_options_initialize(&options);
  options.weights_path = weightsPath;
  snncc_window_initialize(&window);
  window.samples = 1;
  window.steps = steps;
  window.input = spikes;

  status = snncc_model_load(&options, &model);
  if (status == SNNCC_OK)
    status = snncc_session_create(model, NULL, &session);
  if (status == SNNCC_OK)
    status = snncc_session_advance(session, &window);
  if (status == SNNCC_OK)
    status = snncc_session_read(session, 1, out_sums);
  snncc_session_release(session);
  snncc_model_release(model);
  return status;
}
