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
 * A sensor's events can take the place of windows (snncc_session_push_events), and a session can
 * be saved and resumed elsewhere (snncc_session_save).
 *
 * Results have the same bits whatever the device, the threads, and the windows that the input is
 * cut into. Every function leaves the caller's floating-point mode as it found it. One
 * that uses a GPU leaves that GPU's primary CUDA context current on the calling thread.
 *
 * A program that is linked with several models loads each by the functions of that model's own
 * header, such as shd_model_load of shd.h. snncc_model_load, snncc_describe and snncc_survey_create
 * then fail, since they do not say which is meant. Every other function takes any model's handles.
 *
 * The library's threads block all signals. Release its handles before unloading it. The child of a
 * fork runs the sessions that it inherits on one thread, and cannot use a GPU once its parent has.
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

/* A function that fails changes nothing unless it says so, and sets an `out_` handle to NULL. For
 * such a handle, the functions without a status give zero or NULL. */
typedef enum snncc_status {
  SNNCC_OK = 0,
  /* The call breaks a rule of this header, or names an unknown device or instruction set. */
  SNNCC_ERROR_ARGUMENT = 1,
  /* The weight file is missing, unreadable, damaged, too new, or another model's. */
  SNNCC_ERROR_WEIGHTS = 2,
  /* The device or instruction set cannot be used, or has failed. */
  SNNCC_ERROR_DEVICE = 3,
  /* The input holds a value that its kind excludes, or an event that its binning does. */
  SNNCC_ERROR_INPUT = 4,
  /* A neuron's count of spikes in one step left 0 to 255. */
  SNNCC_ERROR_OVERFLOW = 5,
  /* The system refused memory or a thread. */
  SNNCC_ERROR_RESOURCES = 6,
  /* The GPU has too little free memory. A session for fewer samples needs less. */
  SNNCC_ERROR_DEVICE_MEMORY = 7,
  /* A saved state is damaged, too new, another model's, or does not fit the session. */
  SNNCC_ERROR_STATE = 8
} snncc_status;

/* Explains the calling thread's last failure in a few lines, without a final newline. Never NULL.
 * The text is the library's, and lasts until that thread's next failure. */
SNNCC_API const char *snncc_last_error(void);

/* Replaces that text with a copy of this one. It is how one model's library tells another. */
SNNCC_API void snncc_set_last_error(const char *text);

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
  /* A part's name. NULL for a whole port. */
  const char *name;
  /* The named inputs or outputs, if the model has them. The port is then flat, and holds them one
   * after another. An input's parts are of its kind; an output's may be of narrower kinds. */
  size_t part_count;
  const struct snncc_port *const *parts;
} snncc_port;

/* The code for one GPU architecture. There is always PTX, which the driver compiles. */
typedef struct snncc_gpu_code {
  size_t size;
  /* "general" or "fused". */
  const char *schedule;
  /* 65 for PTX 6.5. */
  uint32_t ptx_version;
  /* The release of the ptxas that made its cubin, as 12090 for CUDA 12.9. Zero without a cubin. */
  uint32_t cubin_cuda_version;
} snncc_gpu_code;

typedef enum snncc_origin {
  SNNCC_ORIGIN_FIXED = 1, /* The binning's `origin_microseconds`. */
  SNNCC_ORIGIN_FIRST = 2  /* The time of the first event since the reset. */
} snncc_origin;

typedef enum snncc_polarity {
  SNNCC_POLARITY_MERGE = 1, /* Every event adds 1. */
  SNNCC_POLARITY_SIGNED = 2 /* An event adds 1 if its `p` is above zero, and otherwise -1. */
} snncc_polarity;

/* How a sensor's events become steps: the keys of snncc's --binning. Zero leaves a key out. */
typedef struct snncc_binning {
  size_t size;
  int64_t step_nanoseconds;
  /* Of a sample in a data set. A session takes events for as long as they come. */
  int64_t steps;
  /* Of the sensor, which has no height if it is a row of channels. Default: the input's. */
  int64_t width;
  int64_t height;
  /* The most events that a channel counts in a step. Default: as many as the input holds. */
  int64_t clip;
  /* An snncc_origin: the time at which the first step begins. Default: zero. */
  size_t origin;
  int64_t origin_microseconds;
  /* The unit of an event's time: 1, 1000, 1000000 or 1000000000. Default: a microsecond. */
  int64_t unit_nanoseconds;
  /* An snncc_polarity, for an input of one plane. A real input needs it once both have come. */
  size_t polarity;
} snncc_binning;

static inline void snncc_binning_initialize(snncc_binning *out_binning) {
  memset(out_binning, 0, sizeof(*out_binning));
  out_binning->size = sizeof(*out_binning);
}

/* A frame inside the model that snncc's --probe has made recordable. */
typedef struct snncc_probe {
  size_t size;
  /* Its kind and shape, as in the source model. Its name is "LAYER" or "LAYER.VARIABLE". The input
   * of a connection, which --probe all adds where no layer gives it, has none. */
  const snncc_port *port;
  /* The two parts of that name, or NULL. A variable is recorded as each step leaves it. */
  const char *layer;
  const char *variable;
  /* Whether the layer is of neurons: it fires, or has state. */
  int is_neurons;
  /* Whether the model's output has the same values. */
  int is_output;
  /* Where its elements begin among a step's `probe_elements`. */
  size_t offset;
} snncc_probe;

/* A matrix of weights, with or without delays, or a convolution. */
typedef struct snncc_connection {
  size_t size;
  const char *name;
  uint64_t weights;
  /* In a step, were no input and no weight zero. A convolution's padding takes none. */
  uint64_t dense_operations;
  /* What it multiplies in the same step: the model's input, or a probe, or, if it was not probed,
   * neither. Delays for each synapse make that the input's last steps. */
  size_t input_elements;
  int reads_model_input;
  const snncc_probe *input_probe;
} snncc_connection;

/* Some of the values that a sample keeps from step to step: a variable of a layer's neurons, a
 * carried frame or a delay line. */
typedef struct snncc_state_part {
  size_t size;
  /* For people, as "state 'v' of layer 'hidden'". */
  const char *description;
  /* Where its values lie among the description's `state_count`. */
  size_t first;
  size_t count;
  /* If they are not real, they are spikes or counts. A voltage is a variable named `v`. */
  int is_real;
  int is_voltage;
} snncc_state_part;

typedef struct snncc_description {
  size_t size;
  const char *model_name;
  const char *compiler_version;
  const char *precision;
  /* The format of weight file that can be loaded. `snncc upgrade` converts older ones. */
  uint32_t weight_format_version;
  /* Shared by the weight files that fit this code. */
  uint64_t signature;
  const snncc_port *input;
  const snncc_port *output;
  /* The instruction sets that there is CPU code for, slowest first. */
  size_t isa_count;
  const char *const *isas;
  /* The GPU architectures that there is code for, as "sm_86", oldest first; and that code. */
  size_t gpu_count;
  const char *const *gpus;
  const snncc_gpu_code *const *gpu_code;
  /* NULL if the model states none. Weights may bring another: see snncc_model_binning. */
  const snncc_binning *binning;
  /* Whether the weights are inside the program or library. */
  int embeds_weights;
  /* Upstream first; and the sum of their elements. */
  size_t probe_count;
  const snncc_probe *const *probes;
  size_t probe_elements;
  /* Upstream first. */
  size_t connection_count;
  const snncc_connection *const *connections;
  /* The values of the source model's parameters; the neurons that fire; and the values that a
   * sample keeps from step to step, in neurons, carried frames and delay lines. */
  uint64_t parameter_count;
  uint64_t spiking_neuron_count;
  uint64_t state_count;
  /* In the order of their values. */
  size_t state_part_count;
  const snncc_state_part *const *state_parts;
  /* The kind of file that was compiled: "nir" or "mlir". */
  const char *source_format;
} snncc_description;

/* Needs no weights. The description is the library's, and lasts as long. Thread-safe. */
SNNCC_API snncc_status snncc_describe(const snncc_description **out_description);

/* The number of cores that the calling thread may run on, or its container's CPU quota, rounded up,
 * if that is less. Thread-safe. */
SNNCC_API size_t snncc_available_cores(void);

/* Models ======================================================================================= */

/* Verified weights, prepared for a device. Immutable: any threads may use one at once. */
typedef struct snncc_model snncc_model;

/* The strings need last only for the call that takes them. */
typedef struct snncc_model_options {
  size_t size;
  /* Default: the embedded weights, or else NAME.snnw beside this executable or library, NAME. */
  const char *weights_path;
  /* "cpu", "cuda:N", "cuda" for "cuda:0", or "auto", the default: the first GPU that is usable, or
   * else the CPU. A GPU is usable once it has given the CPU's results on a short self-test. */
  const char *device;
  /* One of the description's `isas`. Default: the fastest that this CPU runs. With one, "auto" is
   * the CPU. */
  const char *isa;
  /* Whether to count what snncc_model_synapses gives, which takes a pass over the weights. */
  size_t counts_synapses;
  /* Multiplies every connection's weights and bias by 1 + this. A spike that a tiny gain flips is a
   * tie at the threshold. */
  double synaptic_gain;
} snncc_model_options;

static inline void snncc_model_options_initialize(snncc_model_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}

/* `options` may be NULL. The caller releases the model. The weight file is not needed after this.
 * Thread-safe. */
SNNCC_API snncc_status snncc_model_load(const snncc_model_options *options,
                                        snncc_model **out_model);

/* Gives a model of the same weights on the CPU, to go on with after a GPU has failed. The caller
 * releases it. */
SNNCC_API snncc_status snncc_model_on_cpu(const snncc_model *model, snncc_model **out_model);

/* Takes NULL too. The model's sessions stay usable. */
SNNCC_API void snncc_model_release(snncc_model *model);

/* What loading chose; the device is "cpu" or "cuda:N", and the path of embedded weights is
 * "(embedded)". The strings last until the release. */
SNNCC_API const char *snncc_model_weights_path(const snncc_model *model);
SNNCC_API const char *snncc_model_device(const snncc_model *model);
SNNCC_API const char *snncc_model_isa(const snncc_model *model);

/* The binning that the weights were made for, or if they state none, the description's. NULL if
 * there is neither. It lasts until the release. Where it is not the description's, a session takes
 * events only if its options have a binning, such as this one. */
SNNCC_API const snncc_binning *snncc_model_binning(const snncc_model *model);

/* Why "auto" passed over the first GPU, in the form of snncc_last_error. NULL if it did not, or if
 * no driver is installed. */
SNNCC_API const char *snncc_model_fallback_reason(const snncc_model *model);

/* The weights of a connection that are not zero. */
typedef struct snncc_synapses {
  size_t size;
  uint64_t nonzero_weights;
  /* For each of the connection's `input_elements`, in its probe's order: how many it is multiplied
   * by in a step. */
  const uint32_t *fan_out;
} snncc_synapses;

/* For an index into the description's `connections`. NULL if there is no such connection, or the
 * model was loaded without `counts_synapses`. They last until the release. */
SNNCC_API const snncc_synapses *snncc_model_synapses(const snncc_model *model, size_t connection);

/* Surveys ====================================================================================== */

/* How the model fares on one device. What could not be found out is NULL or zero. */
typedef struct snncc_device_report {
  size_t size;
  /* "cpu" or "cuda:N". */
  const char *device;
  /* Of a GPU: its name, its architecture as "sm_86", and its memory. */
  const char *product;
  const char *architecture;
  size_t free_bytes;
  size_t total_bytes;
  /* What loaded, for people: an instruction set, a cubin or PTX. For a GPU, also its schedule. */
  const char *code;
  const char *schedule;
  /* In the form of snncc_last_error. NULL if the device passed the self-test. */
  const char *problem;
  /* How long the self-test took, if it passed. Each load of the model on a GPU takes it again. */
  double self_test_seconds;
} snncc_device_report;

typedef enum snncc_driver_state {
  /* The options ask for the CPU, or there is no GPU code. */
  SNNCC_DRIVER_NOT_SOUGHT = 0,
  SNNCC_DRIVER_ABSENT = 1,
  SNNCC_DRIVER_UNUSABLE = 2,
  SNNCC_DRIVER_STARTED = 3
} snncc_driver_state;

typedef struct snncc_survey {
  size_t size;
  snncc_driver_state driver;
  /* The release of CUDA that the driver supports, as 12020 for 12.2, and its library; if known. */
  uint32_t driver_version;
  const char *driver_path;
  /* Why no GPU is listed though one was sought, in the form of snncc_last_error. Or NULL. */
  const char *driver_problem;
  /* The CPU, then the GPUs. */
  size_t device_count;
  const snncc_device_report *const *devices;
  /* For snncc_survey_release: the library that made the survey. */
  const struct snncc_library *library;
} snncc_survey;

/* Loads and tests the model on the CPU and on each GPU that the options allow. An unusable device
 * is a finding, not a failure. `options` may be NULL. The caller releases the survey, and with it
 * all that it points to. Thread-safe. */
SNNCC_API snncc_status snncc_survey_create(const snncc_model_options *options,
                                           const snncc_survey **out_survey);

/* Takes NULL too. */
SNNCC_API void snncc_survey_release(const snncc_survey *survey);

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
  /* For events. Each key that it gives takes the place of the model's. */
  const snncc_binning *binning;
  /* Whether all `max_samples` samples take the first one's input, from windows and from events.
   * Restarted at different steps, they are overlapping samples of one stream. Reading them is no
   * error where one has just restarted, but that one's readout means nothing. */
  size_t shares_input;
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
  /* Receives the description's `probe_elements` of every step, unless it is NULL. */
  float *probes;
  size_t probe_sample_stride;
  size_t probe_step_stride;
} snncc_window;

static inline void snncc_window_initialize(snncc_window *out_window) {
  memset(out_window, 0, sizeof(*out_window));
  out_window->size = sizeof(*out_window);
}

/* Returns when the window is done, and keeps no pointer to it. Allocates nothing unless it fails,
 * or is on a GPU and needs more room than the window before. An empty window does nothing.
 *
 * SNNCC_ERROR_INPUT and SNNCC_ERROR_OVERFLOW are faults: the window's output is undefined, and the
 * session neither advances nor reads until it is reset. So it is after a failure of the device, but
 * some of those last until the process ends. */
SNNCC_API snncc_status snncc_session_advance(snncc_session *session, const snncc_window *window);

/* Writes the readout, [samples][output elements], of the first `samples` samples over their steps
 * since the reset or the readout's restart. Each must have taken one. They can be advanced further
 * afterwards. */
SNNCC_API snncc_status snncc_session_read(snncc_session *session, size_t samples,
                                          float *out_readout);

/* Begins every sample's readout anew, and leaves the neurons as they are. Allocates nothing. */
SNNCC_API snncc_status snncc_session_restart_readout(snncc_session *session);

/* Puts one sample's neurons at rest, as between two samples of a stream. Its count of steps, its
 * readout, the events' clock and pending events go on. The second also begins its readout anew. */
SNNCC_API snncc_status snncc_session_restart_neurons(snncc_session *session, size_t sample);
SNNCC_API snncc_status snncc_session_restart_sample(snncc_session *session, size_t sample);

/* The steps that a sample has taken since the reset, and those of them that its readout covers.
 * Zero for a sample that the session does not have. */
SNNCC_API uint64_t snncc_session_steps(const snncc_session *session, size_t sample);
SNNCC_API uint64_t snncc_session_readout_steps(const snncc_session *session, size_t sample);

/* Puts every sample as it was before its first step, drops pending events and clears a fault. */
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

/* Events ======================================================================================= */

/* Events feed a session's first sample, through its binning. The step that the sample takes next is
 * in progress: its events are pending until a later event, or snncc_session_advance_to, ends it.
 * While any are pending, the session takes no window. These functions allocate as a window does.
 *
 * The neurons run on past the binning's `steps`. To play samples one after another, call
 * snncc_session_restart_sample between them. */

typedef struct snncc_event {
  /* In the binning's unit. A 32-bit clock of microseconds may wrap. */
  int64_t t;
  int64_t x;
  int64_t y;
  int64_t p;
} snncc_event;

#define SNNCC_NO_STEP_LIMIT UINT64_MAX

/* Takes events in order, and runs the steps that lie before each. It stops at an event of step
 * `step_limit` or later, and leaves that one to the caller, once the sample has taken `step_limit`
 * steps: the place to read a window's readout. `out_taken`, unless it is NULL, receives the number
 * of events before that one, or `count`.
 *
 * An event of a step that has been run is late: it is dropped, and counted. These give
 * SNNCC_ERROR_INPUT instead; the events before have then been taken, and the session stays usable:
 *
 * - An event off the sensor or before the origin, or of a second polarity that needs `polarity`.
 * - A late event, once over 100 and over 1% are late.
 * - An event which shows that the clock has restarted, or that the last time was wild.
 * - An event after a silence of over 10^8 steps, unless about that much time has really passed.
 * - Unless the binning gives both the origin and the unit, one which shows that the first `steps`
 *   steps are empty, or have 100 events or more and all in their first hundredth; or that the
 *   first 100 events are strewn over hundreds of samples. */
SNNCC_API snncc_status snncc_session_push_events(snncc_session *session, const snncc_event *events,
                                                 size_t count, uint64_t step_limit,
                                                 size_t *out_taken);

/* Runs the step in progress, then silent ones, until the first sample has taken `steps` steps since
 * the reset. Does nothing if it has. It refuses a silence as snncc_session_push_events does. */
SNNCC_API snncc_status snncc_session_advance_to(snncc_session *session, uint64_t steps);

/* Call this when the events have ended. It gives SNNCC_ERROR_INPUT for a wrong unit or a restarted
 * clock that only a further event would have shown. */
SNNCC_API snncc_status snncc_session_check_events(snncc_session *session);

/* After SNNCC_ERROR_INPUT from one of those three: how many of the last events that were taken it
 * shows to have had wrong times. The steps that they ran are wrong too. */
SNNCC_API uint64_t snncc_session_suspect_events(const snncc_session *session);

/* The events of the step in progress; the late ones since the reset; and those that the binning's
 * clip has cut since the reset or the restore. */
SNNCC_API uint64_t snncc_session_pending_events(const snncc_session *session);
SNNCC_API uint64_t snncc_session_late_events(const snncc_session *session);
SNNCC_API uint64_t snncc_session_clipped_events(const snncc_session *session);

/* Saved state ================================================================================== */

/* A saved state holds all that a session has taken in since its reset: its samples' neurons, delay
 * lines, steps and readouts, the events' clock, and pending events. Any build of a model with the
 * same signature restores it, on any device and in any later release, and goes on with the same
 * bits. */

/* Enough bytes for any state of this session. */
SNNCC_API size_t snncc_session_state_size(const snncc_session *session);

/* Writes the state to `capacity` bytes, of any alignment, and its size to `out_size`. */
SNNCC_API snncc_status snncc_session_save(snncc_session *session, void *out_state, size_t capacity,
                                          size_t *out_size);

/* Replaces the session's state, and clears a fault. The session must have room for the samples that
 * had taken a step, the same step and unit of binning, and, if a readout was under way, that
 * readout; the sum and the mean count as one. If the device fails, the session must be reset. */
SNNCC_API snncc_status snncc_session_restore(snncc_session *session, const void *state,
                                             size_t size);

/* Ties ========================================================================================= */

/* The number of layers that have a state variable `v`. */
SNNCC_API size_t snncc_model_voltage_layers(const snncc_model *model);

/* Raises each `v` of one of those layers by a `share` of its size, or if that is small, of the
 * layer's largest up to 1. A spike that a tiny share flips is a tie at the threshold. Samples that
 * have taken no step stay as they are. */
SNNCC_API snncc_status snncc_session_nudge(snncc_session *session, size_t layer, double share);

/* Writes the first sample's state, which has the description's `state_count` values. The sample
 * must have taken a step. */
SNNCC_API snncc_status snncc_session_get_state(snncc_session *session, float *out_values);

/* Resets the session, and puts its first sample into such a state, as if it had taken one step and
 * its readout had then been restarted. Spikes and counts must be whole numbers in their range. */
SNNCC_API snncc_status snncc_session_set_state(snncc_session *session, const float *values);

/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
