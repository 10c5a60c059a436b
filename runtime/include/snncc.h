/* The C API of a model that snncc has compiled.
 *
 * Load the model, create a session, advance it through the input and read the readout:
 *
 *     snncc_model_load(NULL, &model);
 *     snncc_session_create(model, NULL, &session);
 *     snncc_window_initialize(&window);
 *     window.samples = 1, window.steps = steps, window.input = spikes;
 *     snncc_session_advance(session, &window);
 *     snncc_session_read(session, 1, scores);
 *
 * Results have the same bits whatever the device, the threads, and the windows that the input is
 * cut into. Every function leaves the caller's floating-point mode as it found it.
 *
 * The API only grows: a struct gains fields at its end, and its `size` tells which it has. In a
 * struct that the caller fills in, zero selects the default of every other field.
 */
#ifndef SNNCC_H
#define SNNCC_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SNNCC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): names follow C's habits. */

/* Errors ======================================================================================= */

/* A function that fails changes nothing unless it says so, and sets an `out_` handle to NULL. */
typedef enum snncc_status {
  SNNCC_OK = 0,
  /* The call breaks a rule of this header, or names an unknown device or instruction set. */
  SNNCC_ERROR_ARGUMENT = 1,
  /* The weight file is missing, unreadable, damaged, too new, or another model's. */
  SNNCC_ERROR_WEIGHTS = 2,
  /* The device or instruction set cannot be used, or has failed. */
  SNNCC_ERROR_DEVICE = 3,
  /* The input holds a value that its kind excludes. */
  SNNCC_ERROR_INPUT = 4,
  /* A neuron's count of spikes in one step left 0 to 255. */
  SNNCC_ERROR_OVERFLOW = 5,
  /* The system refused memory or a thread. */
  SNNCC_ERROR_RESOURCES = 6
} snncc_status;

/* Explains the calling thread's last failure in a few lines, without a final newline. Never NULL.
 * The text is the library's, and lasts until that thread's next failure. */
SNNCC_API const char *snncc_last_error(void);

/* What was compiled ============================================================================ */

typedef enum snncc_kind {
  SNNCC_KIND_SPIKES = 0, /* 0 or 1. As input, uint8_t. */
  SNNCC_KIND_COUNTS = 1, /* 0 to 255. As input, uint8_t. */
  SNNCC_KIND_REAL = 2    /* As input, float. */
} snncc_kind;

/* The input or output of one sample at one step, in row-major order. Output is always float. */
typedef struct snncc_port {
  size_t size;
  snncc_kind kind;
  size_t rank;
  const int64_t *shape;
  /* The product of the shape. */
  size_t elements;
} snncc_port;

typedef struct snncc_description {
  size_t size;
  const char *model_name;
  const char *compiler_version;
  const char *precision;
  /* The newest format of weight file that can be loaded. */
  uint32_t weight_format_version;
  /* Shared by the weight files that fit this code. */
  uint64_t signature;
  const snncc_port *input;
  const snncc_port *output;
  /* The instruction sets that there is CPU code for, slowest first. */
  size_t isa_count;
  const char *const *isas;
  /* The GPU architectures that there is code for. */
  size_t gpu_count;
  const char *const *gpus;
} snncc_description;

/* Needs no weights. The description is the library's, and lasts as long. Thread-safe. */
SNNCC_API snncc_status snncc_describe(const snncc_description **out_description);

/* The number of cores that the calling thread may run on. Thread-safe. */
SNNCC_API size_t snncc_available_cores(void);

/* Models ======================================================================================= */

/* Verified weights, prepared for a device. Immutable: any threads may use one at once. */
typedef struct snncc_model snncc_model;

/* The strings need last only for the call that takes them. */
typedef struct snncc_model_options {
  size_t size;
  /* Default: NAME.snnw beside the running executable, NAME. */
  const char *weights_path;
  /* "auto" (the default), "cpu", "cuda" or "cuda:N". Only "auto" ever falls back. */
  const char *device;
  /* One of the description's `isas`. Default: the fastest that this CPU runs. */
  const char *isa;
} snncc_model_options;

static inline void snncc_model_options_initialize(snncc_model_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}

/* `options` may be NULL. The caller releases the model. The weight file is not needed after this.
 * Thread-safe. */
SNNCC_API snncc_status snncc_model_load(const snncc_model_options *options,
                                        snncc_model **out_model);

/* Takes NULL too. The model's sessions stay usable. */
SNNCC_API void snncc_model_release(snncc_model *model);

/* What loading chose; the device is "cpu" or "cuda:N". The strings last until the release. */
SNNCC_API const char *snncc_model_weights_path(const snncc_model *model);
SNNCC_API const char *snncc_model_device(const snncc_model *model);
SNNCC_API const char *snncc_model_isa(const snncc_model *model);

/* Sessions ===================================================================================== */

/* The state and readout of some samples, and the threads that advance them. One thread at a time
 * may use a session. Different sessions are independent. */
typedef struct snncc_session snncc_session;

/* How the output is summarised over time: in double precision, in step order, and rounded to float
 * once. Every NaN has the bits 0x7fc00000. */
typedef enum snncc_readout {
  SNNCC_READOUT_SUM = 0,
  SNNCC_READOUT_MEAN = 1,
  SNNCC_READOUT_MAX = 2,
  SNNCC_READOUT_LAST = 3
} snncc_readout;

typedef struct snncc_session_options {
  size_t size;
  /* The most samples that a window may have. Default: 1. */
  size_t max_samples;
  /* With the caller's own, and at most one a sample. Default: snncc_available_cores(). */
  size_t threads;
  /* An snncc_readout. Default: the sum. */
  size_t readout;
} snncc_session_options;

static inline void snncc_session_options_initialize(snncc_session_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}

/* `options` may be NULL. The caller releases the session, whose samples start out reset. */
SNNCC_API snncc_status snncc_session_create(const snncc_model *model,
                                            const snncc_session_options *options,
                                            snncc_session **out_session);

/* Takes NULL too. */
SNNCC_API void snncc_session_release(snncc_session *session);

/* The number of threads that share the session's work, with the caller's own. */
SNNCC_API size_t snncc_session_threads(const snncc_session *session);

/* The next steps of a session's first `samples` samples.
 *
 * A step's elements are adjacent and aligned. Strides are in bytes, and by default the steps of a
 * sample, and then the samples, follow each other without a gap. */
typedef struct snncc_window {
  size_t size;
  size_t samples;
  size_t steps;
  const void *input;
  size_t input_sample_stride;
  size_t input_step_stride;
  /* Receives the output of every step, unless it is NULL. */
  float *output;
  size_t output_sample_stride;
  size_t output_step_stride;
} snncc_window;

static inline void snncc_window_initialize(snncc_window *out_window) {
  memset(out_window, 0, sizeof(*out_window));
  out_window->size = sizeof(*out_window);
}

/* Returns when the window is done, and keeps no pointer to it. Allocates nothing unless it fails.
 * An empty window does nothing.
 *
 * SNNCC_ERROR_INPUT and SNNCC_ERROR_OVERFLOW are faults: the window's output is undefined, and the
 * session neither advances nor reads until it is reset. */
SNNCC_API snncc_status snncc_session_advance(snncc_session *session, const snncc_window *window);

/* Writes the readout, [samples][output elements], of the first `samples` samples over their steps
 * since the reset. Each must have taken a step. They can be advanced further afterwards. */
SNNCC_API snncc_status snncc_session_read(snncc_session *session, size_t samples,
                                          float *out_readout);

/* Puts every sample as it was before its first step, and clears a fault. */
SNNCC_API snncc_status snncc_session_reset(snncc_session *session);

typedef struct snncc_fault {
  size_t size;
  /* The lowest of the window's samples that had a fault. */
  size_t sample;
  /* The layer that overflowed, or NULL for bad input. */
  const char *layer;
} snncc_fault;

/* NULL if there is none. The fault is the session's, and lasts until its reset or release. */
SNNCC_API const snncc_fault *snncc_session_fault(const snncc_session *session);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
