/* Frozen. runtime/include/snncc.h is the header to read and to use. */
/* NOLINTBEGIN(readability-identifier-naming): names follow C's habits. */
#ifndef SNNCC_H
#define SNNCC_H
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define SNNCC_API __attribute__((visibility("default")))
#ifdef __cplusplus
extern "C" {
#endif
typedef enum snncc_status {
  SNNCC_OK = 0,
  SNNCC_ERROR_ARGUMENT = 1,
  SNNCC_ERROR_WEIGHTS = 2,
  SNNCC_ERROR_DEVICE = 3,
  SNNCC_ERROR_INPUT = 4,
  SNNCC_ERROR_OVERFLOW = 5,
  SNNCC_ERROR_RESOURCES = 6,
  SNNCC_ERROR_DEVICE_MEMORY = 7,
  SNNCC_ERROR_STATE = 8
} snncc_status;
SNNCC_API const char *snncc_last_error(void);
typedef enum snncc_kind {
  SNNCC_KIND_SPIKES = 0,
  SNNCC_KIND_COUNTS = 1,
  SNNCC_KIND_REAL = 2
} snncc_kind;
typedef struct snncc_port {
  size_t size;
  snncc_kind kind;
  size_t rank;
  const int64_t *shape;
  size_t elements;
  const char *name;
  size_t part_count;
  const struct snncc_port *const *parts;
} snncc_port;
typedef struct snncc_gpu_code {
  size_t size;
  const char *schedule;
  uint32_t ptx_version;
  uint32_t cubin_cuda_version;
} snncc_gpu_code;
typedef struct snncc_binning {
  size_t size;
  int64_t step_nanoseconds;
  int64_t steps;
  int64_t width;
  int64_t height;
  int64_t clip;
} snncc_binning;
static inline void snncc_binning_initialize(snncc_binning *out_binning) {
  memset(out_binning, 0, sizeof(*out_binning));
  out_binning->size = sizeof(*out_binning);
}
typedef struct snncc_probe {
  size_t size;
  const snncc_port *port;
  const char *layer;
  const char *variable;
  int is_neurons;
  int is_output;
  size_t offset;
} snncc_probe;
typedef struct snncc_connection {
  size_t size;
  const char *name;
  uint64_t weights;
  uint64_t dense_operations;
  size_t input_elements;
  int reads_model_input;
  const snncc_probe *input_probe;
} snncc_connection;
typedef struct snncc_description {
  size_t size;
  const char *model_name;
  const char *compiler_version;
  const char *precision;
  uint32_t weight_format_version;
  uint64_t signature;
  const snncc_port *input;
  const snncc_port *output;
  size_t isa_count;
  const char *const *isas;
  size_t gpu_count;
  const char *const *gpus;
  const snncc_gpu_code *const *gpu_code;
  const snncc_binning *binning;
  int embeds_weights;
  size_t probe_count;
  const snncc_probe *const *probes;
  size_t probe_elements;
  size_t connection_count;
  const snncc_connection *const *connections;
  uint64_t parameter_count;
  uint64_t spiking_neuron_count;
  uint64_t state_count;
} snncc_description;
SNNCC_API snncc_status snncc_describe(const snncc_description **out_description);
SNNCC_API size_t snncc_available_cores(void);
typedef struct snncc_model snncc_model;
typedef struct snncc_model_options {
  size_t size;
  const char *weights_path;
  const char *device;
  const char *isa;
  size_t counts_synapses;
  double synaptic_gain;
} snncc_model_options;
static inline void snncc_model_options_initialize(snncc_model_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}
SNNCC_API snncc_status snncc_model_load(const snncc_model_options *options,
                                        snncc_model **out_model);
SNNCC_API snncc_status snncc_model_on_cpu(const snncc_model *model, snncc_model **out_model);
SNNCC_API void snncc_model_release(snncc_model *model);
SNNCC_API const char *snncc_model_weights_path(const snncc_model *model);
SNNCC_API const char *snncc_model_device(const snncc_model *model);
SNNCC_API const char *snncc_model_isa(const snncc_model *model);
SNNCC_API const char *snncc_model_fallback_reason(const snncc_model *model);
typedef struct snncc_synapses {
  size_t size;
  uint64_t nonzero_weights;
  const uint32_t *fan_out;
} snncc_synapses;
SNNCC_API const snncc_synapses *snncc_model_synapses(const snncc_model *model, size_t connection);
typedef struct snncc_device_report {
  size_t size;
  const char *device;
  const char *product;
  const char *architecture;
  size_t free_bytes;
  size_t total_bytes;
  const char *code;
  const char *schedule;
  const char *problem;
} snncc_device_report;
typedef enum snncc_driver_state {
  SNNCC_DRIVER_NOT_SOUGHT = 0,
  SNNCC_DRIVER_ABSENT = 1,
  SNNCC_DRIVER_UNUSABLE = 2,
  SNNCC_DRIVER_STARTED = 3
} snncc_driver_state;
typedef struct snncc_survey {
  size_t size;
  snncc_driver_state driver;
  uint32_t driver_version;
  const char *driver_path;
  const char *driver_problem;
  size_t device_count;
  const snncc_device_report *const *devices;
} snncc_survey;
SNNCC_API snncc_status snncc_survey_create(const snncc_model_options *options,
                                           const snncc_survey **out_survey);
SNNCC_API void snncc_survey_release(const snncc_survey *survey);
typedef struct snncc_session snncc_session;
typedef enum snncc_readout {
  SNNCC_READOUT_SUM = 0,
  SNNCC_READOUT_MEAN = 1,
  SNNCC_READOUT_MAX = 2,
  SNNCC_READOUT_LAST = 3
} snncc_readout;
typedef struct snncc_session_options {
  size_t size;
  size_t max_samples;
  size_t threads;
  size_t readout;
  const snncc_binning *binning;
} snncc_session_options;
static inline void snncc_session_options_initialize(snncc_session_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}
SNNCC_API snncc_status snncc_session_create(const snncc_model *model,
                                            const snncc_session_options *options,
                                            snncc_session **out_session);
SNNCC_API void snncc_session_release(snncc_session *session);
SNNCC_API size_t snncc_session_threads(const snncc_session *session);
typedef struct snncc_window {
  size_t size;
  size_t samples;
  size_t steps;
  const void *input;
  size_t input_sample_stride;
  size_t input_step_stride;
  float *output;
  size_t output_sample_stride;
  size_t output_step_stride;
  float *probes;
  size_t probe_sample_stride;
  size_t probe_step_stride;
} snncc_window;
static inline void snncc_window_initialize(snncc_window *out_window) {
  memset(out_window, 0, sizeof(*out_window));
  out_window->size = sizeof(*out_window);
}
SNNCC_API snncc_status snncc_session_advance(snncc_session *session, const snncc_window *window);
SNNCC_API snncc_status snncc_session_read(snncc_session *session, size_t samples,
                                          float *out_readout);
SNNCC_API snncc_status snncc_session_restart_readout(snncc_session *session);
SNNCC_API uint64_t snncc_session_steps(const snncc_session *session, size_t sample);
SNNCC_API uint64_t snncc_session_readout_steps(const snncc_session *session, size_t sample);
SNNCC_API snncc_status snncc_session_reset(snncc_session *session);
typedef struct snncc_fault {
  size_t size;
  size_t sample;
  const char *layer;
} snncc_fault;
SNNCC_API const snncc_fault *snncc_session_fault(const snncc_session *session);
typedef struct snncc_event {
  int64_t t;
  int64_t x;
  int64_t y;
  int64_t p;
} snncc_event;
#define SNNCC_NO_STEP_LIMIT UINT64_MAX
SNNCC_API snncc_status snncc_session_push_events(snncc_session *session, const snncc_event *events,
                                                 size_t count, uint64_t step_limit,
                                                 size_t *out_taken);
SNNCC_API snncc_status snncc_session_advance_to(snncc_session *session, uint64_t steps);
SNNCC_API uint64_t snncc_session_pending_events(const snncc_session *session);
SNNCC_API uint64_t snncc_session_late_events(const snncc_session *session);
SNNCC_API size_t snncc_session_state_size(const snncc_session *session);
SNNCC_API snncc_status snncc_session_save(snncc_session *session, void *out_state, size_t capacity,
                                          size_t *out_size);
SNNCC_API snncc_status snncc_session_restore(snncc_session *session, const void *state,
                                             size_t size);
#ifdef __cplusplus
}
#endif
#endif
/* NOLINTEND(readability-identifier-naming) */
