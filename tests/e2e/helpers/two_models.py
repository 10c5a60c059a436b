"""The libraries of two small models, `ear` and `eye`, and C code that tells them apart."""

from handwritten import write_linear
from libraries import write_library

# `sums` prints a model's output for one step of ones, and `report` a status with its error.
HELPERS = r"""
#include "snncc.h"
#include <dlfcn.h>
#include <stdio.h>

static inline void report(snncc_status status) { printf("%d %s\n", status, snncc_last_error()); }

static inline void sums(snncc_status (*load)(const snncc_model_options *, snncc_model **)) {
  const uint8_t ones[2] = {1, 1};
  const snncc_window window = {sizeof(window), 1, 1, ones};
  snncc_model *model;
  snncc_session *session;
  float sums[2] = {0};
  snncc_status status = load(NULL, &model);
  if (status != SNNCC_OK)
    return report(status);
  snncc_session_create(model, NULL, &session);
  snncc_session_advance(session, &window);
  snncc_session_read(session, 1, sums);
  printf("%g %g\n", sums[0], sums[1]);
  snncc_session_release(session);
  snncc_model_release(model);
}
"""
BOTH = '#include "ear.h"\n#include "eye.h"\n' + HELPERS
EAR, EYE = "2 4", "6 0"
PLUGIN = ["-shared", "-fPIC"]


def write_both(tmp_path_factory, suffix, *options):
    def write(name, weights):
        folder = tmp_path_factory.mktemp(name)
        model = write_linear(folder, "spikes", weights)
        return write_library(model, folder / f"lib{name}{suffix}", *options, gpus="none")

    return write("ear", [[1, 2], [1, 2]]), write("eye", [[3], [3]])
