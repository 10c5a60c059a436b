/* The C API of a model that snncc has compiled.
 *
 * Most programs need only the first part of this header. This classifies one sample:
 *
 *     snncc_model_load(NULL, &model);
 *     snncc_session_create(model, NULL, &session);
 *     snncc_window_initialize(&window);
 *     window.samples = 1, window.steps = steps, window.input = spikes;
 *     snncc_session_advance(session, &window);
 *     snncc_session_read(session, 1, scores);
 *
 * Results have the same bits on every device, with any number of threads, and however the input is
 * cut into calls.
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

/* Everyday calls =============================================================================== */

/* Most functions return one of these. One that fails changes nothing unless it says so, and sets an
 * `out_` handle to NULL. The functions without a status give zero or NULL for a NULL handle. */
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

/* Explains the calling thread's last failure in a few lines, without a final newline. The text is
 * never NULL, and lasts until that thread's next failure. */
SNNCC_API const char *snncc_last_error(void);

/* A model is the network's weights, checked and made ready on a device. Threads may share one. */
typedef struct snncc_model snncc_model;

/* A session holds the neurons of one or more samples, and their output so far. One thread at a time
 * may use it. Different sessions are independent. */
typedef struct snncc_session snncc_session;

/* The second part of this header has the fields of these three. */
typedef struct snncc_description snncc_description;
typedef struct snncc_model_options snncc_model_options;
typedef struct snncc_session_options snncc_session_options;

/* Describes what was compiled. A step of one sample has `input->elements` values of `input->kind`,
 * and gives `output->elements` floats. The description lasts as long as the library. */
SNNCC_API snncc_status snncc_describe(const snncc_description **out_description);

/* Loads the weights. With NULL for the options, it takes the embedded ones or NAME.snnw beside the
 * library, and the device that should be faster. The file is not needed afterwards. */
SNNCC_API snncc_status snncc_model_load(const snncc_model_options *options,
                                        snncc_model **out_model);

/* Creates a session whose neurons are at rest. With NULL for the options, it holds one sample and
 * sums the output over time. */
SNNCC_API snncc_status snncc_session_create(const snncc_model *model,
                                            const snncc_session_options *options,
                                            snncc_session **out_session);

/* A window is a chunk of input: the next `steps` steps of the session's first `samples` samples.
 *
 * The input is [samples][steps][elements], as uint8_t for spikes and counts and as float for reals.
 * Strides are in bytes. Leave them at zero unless there are gaps between steps or samples. */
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
  /* These are for data that is on the GPU already. "Memory on the GPU" below explains them. */
  size_t input_is_on_gpu;
  size_t input_is_float;
  size_t output_is_on_gpu;
  void *cuda_stream;
} snncc_window;

static inline void snncc_window_initialize(snncc_window *out_window) {
  memset(out_window, 0, sizeof(*out_window));
  out_window->size = sizeof(*out_window);
}

/* Runs the network through the window. It keeps no pointer to it, and an empty one does nothing. It
 * allocates nothing unless it fails, or is on a GPU and needs more room than before.
 *
 * After SNNCC_ERROR_INPUT, SNNCC_ERROR_OVERFLOW or a failure of the device, the window's output is
 * undefined, and the session must be reset. Some failures of a GPU last until the process ends. */
SNNCC_API snncc_status snncc_session_advance(snncc_session *session, const snncc_window *window);

/* Writes the readout: the output summarised over the steps so far, as [samples][output elements].
 * A sample's class is the index of its largest value. Each sample must have taken a step, and can
 * take more afterwards. */
SNNCC_API snncc_status snncc_session_read(snncc_session *session, size_t samples,
                                          float *out_readout);

/* Makes the session as new, for the next samples. It drops pending events and clears a fault. */
SNNCC_API snncc_status snncc_session_reset(snncc_session *session);

/* A sensor's events can take the place of windows, if the model was compiled with --binning. */
typedef struct snncc_event {
  /* The time is in the binning's unit. A 32-bit clock of microseconds may wrap. */
  int64_t t;
  int64_t x;
  int64_t y;
  int64_t p;
} snncc_event;

#define SNNCC_NO_STEP_LIMIT UINT64_MAX

/* Gives events, in the order of their times, to the session's first sample, and runs every step
 * that they complete. It stops once the sample has taken `step_limit` steps, which is the moment
 * to read the readout. `out_taken`, unless it is NULL, receives the number of events that it took.
 * "Events" below has the rules for late events and unlikely times. */
SNNCC_API snncc_status snncc_session_push_events(snncc_session *session, const snncc_event *events,
                                                 size_t count, uint64_t step_limit,
                                                 size_t *out_taken);

/* Runs the step that the last events fell into, and then silent ones, until the first sample has
 * taken `steps` steps since the reset. It does nothing if it has. */
SNNCC_API snncc_status snncc_session_advance_to(snncc_session *session, uint64_t steps);

/* Puts one sample's neurons at rest and begins its readout anew, as between two samples of a
 * stream. Its count of steps, the events' clock and pending events go on. */
SNNCC_API snncc_status snncc_session_restart_sample(snncc_session *session, size_t sample);

/* Both take NULL too. A session stays usable after its model has been released. */
SNNCC_API void snncc_session_release(snncc_session *session);
SNNCC_API void snncc_model_release(snncc_model *model);

/* ============================================================================================== */
/* The rest of this header is for settings, and for needs that few programs have.
 *
 * The API only grows: a struct gains fields at its end, and its `size` tells which it has. In a
 * struct that the caller fills in, zero selects the default of every other field.
 *
 * A program that is linked with several models loads each by the functions of that model's own
 * header, such as shd_model_load of shd.h. snncc_model_load, snncc_describe and snncc_survey_create
 * then fail, since they do not say which is meant. Every other function takes any model's handles.
 *
 * Functions without a session are thread-safe. Every function leaves the caller's floating-point
 * mode as it found it. One that uses a GPU leaves that GPU's primary CUDA context current on the
 * calling thread.
 *
 * The library's threads block all signals. Release its handles before unloading it. The child of a
 * fork runs the sessions that it inherits on one thread, and cannot use a GPU once its parent has.
 */

/* Errors ======================================================================================= */

/* An error's parts, for programs that show or log them apart. No text is NULL. */
typedef struct snncc_diagnostic {
  size_t size;
  /* The file, device or function that is at fault. */
  const char *subject;
  const char *cause;
  /* The note says what to do about it, and may be empty. */
  const char *note;
} snncc_diagnostic;

/* Gives the parts of snncc_last_error, which last as long as that text. */
SNNCC_API const snncc_diagnostic *snncc_last_diagnostic(void);

/* Replaces the last error with a copy of this one. It is how one model's library tells another. */
SNNCC_API void snncc_set_last_diagnostic(const snncc_diagnostic *diagnostic);

typedef struct snncc_fault {
  size_t size;
  /* The lowest of the window's samples that had a fault. */
  size_t sample;
  /* The layer that overflowed, or NULL for bad input. */
  const char *layer;
} snncc_fault;

/* Says where a window's input was bad or a neuron overflowed, or gives NULL. The result lasts until
 * the session is reset or released. */
SNNCC_API const snncc_fault *snncc_session_fault(const snncc_session *session);

/* What was compiled ============================================================================ */

typedef enum snncc_kind {
  SNNCC_KIND_SPIKES = 0, /* 0 or 1. As input, uint8_t. */
  SNNCC_KIND_COUNTS = 1, /* 0 to 255. As input, uint8_t. */
  SNNCC_KIND_REAL = 2    /* As input, float. */
} snncc_kind;

/* A port is the input or output of one sample at one step, in row-major order. Output is always
 * float. */
typedef struct snncc_port {
  size_t size;
  snncc_kind kind;
  size_t rank;
  const int64_t *shape;
  /* The product of the shape. */
  size_t elements;
  /* Only a part has a name. It is NULL for a whole port. */
  const char *name;
  /* The named inputs or outputs, if the model has them. The port is then flat, and holds them one
   * after another. An input's parts are of its kind; an output's may be of narrower kinds. */
  size_t part_count;
  const struct snncc_port *const *parts;
  /* Whether the model itself summarises this output over time, so that only the last step counts.
   * The steps before give what it would have been had the input ended there. */
  int is_reduced;
} snncc_port;

/* The code for one GPU architecture. There is always PTX, which the driver compiles. */
typedef struct snncc_gpu_code {
  size_t size;
  /* The schedule is "general" or "fused". */
  const char *schedule;
  /* The version is 65 for PTX 6.5. */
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
  /* The length of a sample in a data set. A session takes events for as long as they come. */
  int64_t steps;
  /* The size of the sensor. A row of channels has no height. Default: the input's size. */
  int64_t width;
  int64_t height;
  /* The most events that a channel counts in a step. Default: as many as the input holds. */
  int64_t clip;
  /* An snncc_origin: the time at which the first step begins. Default: zero. */
  size_t origin;
  int64_t origin_microseconds;
  /* The unit of an event's time: 1, 1000, 1000000 or 1000000000. Default: a microsecond. */
  int64_t unit_nanoseconds;
  /* An snncc_polarity, for an input of one plane. A real input needs it once events of both
   * polarities have come. */
  size_t polarity;
  /* Only this rectangle of the sensor is kept, and it is scaled as if it were the sensor. Events
   * outside it are not counted, but still tell the time. */
  int64_t crop_width, crop_height, crop_left, crop_top;
} snncc_binning;

static inline void snncc_binning_initialize(snncc_binning *out_binning) {
  memset(out_binning, 0, sizeof(*out_binning));
  out_binning->size = sizeof(*out_binning);
}

/* A probe is a tensor inside the model that snncc's --probe has made recordable at each step. */
typedef struct snncc_probe {
  size_t size;
  /* The port has the kind and shape of the source model, and the name "LAYER" or "LAYER.VARIABLE".
   * A connection's input, which --probe all adds where no layer gives it, has no name. */
  const snncc_port *port;
  /* The two parts of that name, or NULL. A variable is recorded as each step leaves it. */
  const char *layer;
  const char *variable;
  /* Whether the layer consists of neurons, which means that it fires or has state. */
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
  /* The operations in one step if no input and no weight is zero. Padding does not count. */
  uint64_t dense_operations;
  /* These describe what it multiplies in the same step: the model's input, a probe, or neither if
   * it was not probed. With a delay for each synapse, that is the input's last few steps. */
  size_t input_elements;
  int reads_model_input;
  const snncc_probe *input_probe;
} snncc_connection;

/* Some of the values that a sample keeps from step to step: a variable of a layer's neurons, a
 * carried frame or a delay line. */
typedef struct snncc_state_part {
  size_t size;
  /* Messages name the part by this text, such as "state 'v' of layer 'hidden'". */
  const char *description;
  /* Where its values lie among the description's `state_count`. */
  size_t first;
  size_t count;
  /* Values that are not real are spikes or counts. A voltage is a variable named `v`. */
  int is_real;
  int is_voltage;
} snncc_state_part;

struct snncc_description {
  size_t size;
  const char *model_name;
  const char *compiler_version;
  const char *precision;
  /* The format of weight file that can be loaded. `snncc upgrade` converts older ones. */
  uint32_t weight_format_version;
  /* The weight files that fit this code have this signature. */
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
  /* This is NULL if the model states none. Weights may bring another: see snncc_model_binning. */
  const snncc_binning *binning;
  /* Whether the weights are inside the program or library. */
  int embeds_weights;
  /* The probes are listed upstream first. `probe_elements` is the sum of their elements. */
  size_t probe_count;
  const snncc_probe *const *probes;
  size_t probe_elements;
  /* The connections are listed upstream first. */
  size_t connection_count;
  const snncc_connection *const *connections;
  /* These count the values of the source model's parameters, the neurons that fire, and the values
   * that a sample keeps from step to step in neurons, carried frames and delay lines. */
  uint64_t parameter_count;
  uint64_t spiking_neuron_count;
  uint64_t state_count;
  /* The parts are listed in the order of their values. */
  size_t state_part_count;
  const snncc_state_part *const *state_parts;
  /* The kind of file that was compiled: "nir" or "mlir". */
  const char *source_format;
};

/* Models ======================================================================================= */

/* The strings need last only for the call that takes them. */
struct snncc_model_options {
  size_t size;
  /* Default: the embedded weights, or else NAME.snnw beside this executable or library, NAME. */
  const char *weights_path;
  /* "cpu", "cuda:N", "cuda" for "cuda:0", "prefer-cuda" or "auto". "prefer-cuda" takes the first
   * GPU that gives the CPU's results on a short self-test, or else the CPU. "auto", the default,
   * does so if snncc_model_suits_gpu holds for 1,000 samples of 1,000 steps, and otherwise takes
   * the CPU without opening the driver. */
  const char *device;
  /* One of the description's `isas`. Default: the fastest that this CPU runs. With one, "auto" is
   * the CPU. */
  const char *isa;
  /* Whether to count what snncc_model_synapses gives, which takes a pass over the weights. */
  size_t counts_synapses;
  /* Multiplies every connection's weights and bias by 1 + this. A spike that a tiny gain flips is a
   * tie at the threshold. */
  double synaptic_gain;
};

static inline void snncc_model_options_initialize(snncc_model_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}

/* Gives a model of the same weights on the CPU, to go on with after a GPU has failed. The caller
 * releases it. */
SNNCC_API snncc_status snncc_model_on_cpu(const snncc_model *model, snncc_model **out_model);

/* Tells whether a GPU should finish so many samples before the CPU does with `threads` threads,
 * counting the time that the GPU takes to start. Zero threads are the default. It is an estimate
 * that does not open the driver, and says no if there is no code for GPUs. So a program that knows
 * its job can load the model on "cpu", ask, and load it again with "prefer-cuda". */
SNNCC_API int snncc_model_suits_gpu(const snncc_model *model, size_t samples, size_t steps,
                                    size_t threads);

/* These tell what loading chose. The device is "cpu" or "cuda:N", and the path of embedded weights
 * is "(embedded)". The strings last until the model is released. */
SNNCC_API const char *snncc_model_weights_path(const snncc_model *model);
SNNCC_API const char *snncc_model_device(const snncc_model *model);
SNNCC_API const char *snncc_model_isa(const snncc_model *model);

/* Gives the binning that the weights were made for, or else the description's, or NULL if there is
 * neither. It lasts until the model is released. If it is not the description's, a session takes
 * events only if its options have a binning, such as this one. */
SNNCC_API const snncc_binning *snncc_model_binning(const snncc_model *model);

/* These tell why the first GPU was tried and passed over, as a text or in parts. Both give NULL if
 * it was not, or if no driver is installed. */
SNNCC_API const char *snncc_model_fallback_reason(const snncc_model *model);
SNNCC_API const snncc_diagnostic *snncc_model_fallback_diagnostic(const snncc_model *model);

/* Sessions ===================================================================================== */

/* How the output is summarised over time: in double precision, in step order, and rounded to float
 * once. Every NaN has the bits 0x7fc00000. */
typedef enum snncc_readout {
  SNNCC_READOUT_SUM = 0,
  SNNCC_READOUT_MEAN = 1,
  SNNCC_READOUT_MAX = 2,
  SNNCC_READOUT_LAST = 3
} snncc_readout;

struct snncc_session_options {
  size_t size;
  /* The most samples that a window may have. Default: 1. */
  size_t max_samples;
  /* This includes the caller's thread. Threads share a sample only on a CPU and in a large
   * model; otherwise at most one per sample is used. Default: snncc_available_cores(). */
  size_t threads;
  /* An snncc_readout. Default: the sum. With a reduced output it is always the last step. */
  size_t readout;
  /* This binning is for events. Each key that it gives takes the place of the model's. */
  const snncc_binning *binning;
  /* Whether all `max_samples` samples take the first one's input, from windows and from events.
   * Restarted at different steps, they are overlapping samples of one stream. Reading them is no
   * error where one has just restarted, but that one's readout means nothing. */
  size_t shares_input;
};

static inline void snncc_session_options_initialize(snncc_session_options *out_options) {
  memset(out_options, 0, sizeof(*out_options));
  out_options->size = sizeof(*out_options);
}

/* Gives the number of cores that the calling thread may run on, or its container's CPU quota,
 * rounded up, if that is less. It is thread-safe. */
SNNCC_API size_t snncc_available_cores(void);

/* Gives the number of threads that share the session's work, including the caller's. */
SNNCC_API size_t snncc_session_threads(const snncc_session *session);

/* Begins every sample's readout anew, and leaves the neurons as they are. Allocates nothing. */
SNNCC_API snncc_status snncc_session_restart_readout(snncc_session *session);

/* Does what snncc_session_restart_sample does, but lets the readout go on. */
SNNCC_API snncc_status snncc_session_restart_neurons(snncc_session *session, size_t sample);

/* These give the steps that a sample has taken since the reset, and how many of them its readout
 * covers. They give zero for a sample that the session does not have. */
SNNCC_API uint64_t snncc_session_steps(const snncc_session *session, size_t sample);
SNNCC_API uint64_t snncc_session_readout_steps(const snncc_session *session, size_t sample);

/* Memory on the GPU ============================================================================ */

/* With `input_is_on_gpu`, a window's `input` is an address in the memory of the model's GPU, as
 * from cudaMalloc or PyTorch, in the usual layout. With `input_is_float` too, spikes and counts are
 * floats there, which must be whole numbers in their range. With `output_is_on_gpu`, the same holds
 * for `output`. Probes and readouts always go to the host.
 *
 * The window begins after the work that is in `cuda_stream` so far. That is a cudaStream_t or
 * CUstream of the primary context, or NULL for the default stream. When snncc_session_advance
 * returns, the input has been read and the output written, so no stream needs to wait for them.
 *
 * A model on the CPU, or an address that is not on its GPU, gives SNNCC_ERROR_ARGUMENT. */

/* Events ======================================================================================= */

/* The step that the first sample takes next is in progress. Its events are pending until a later
 * event, or snncc_session_advance_to, ends it. While any are pending, the session takes no window.
 * Events allocate memory only where a window does. The neurons run on past the binning's `steps`.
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
 *   first 100 events are strewn over hundreds of samples.
 *
 * snncc_session_advance_to refuses a long silence in the same way. */

/* Call this when the events have ended. It gives SNNCC_ERROR_INPUT for a wrong unit or a restarted
 * clock that only a further event would have shown. */
SNNCC_API snncc_status snncc_session_check_events(snncc_session *session);

/* After SNNCC_ERROR_INPUT from a call that takes events, this gives how many of the last events
 * taken turned out to have wrong times. The steps that they ran are wrong too. */
SNNCC_API uint64_t snncc_session_suspect_events(const snncc_session *session);

/* These count the events of the step in progress, the late ones since the reset, and those that the
 * binning's clip has cut since the reset or the restore. */
SNNCC_API uint64_t snncc_session_pending_events(const snncc_session *session);
SNNCC_API uint64_t snncc_session_late_events(const snncc_session *session);
SNNCC_API uint64_t snncc_session_clipped_events(const snncc_session *session);

/* Saved state ================================================================================== */

/* A saved state holds all that a session has taken in since its reset: its samples' neurons, delay
 * lines, steps and readouts, the events' clock, and pending events. Any build of a model with the
 * same signature restores it, on any device and in any later release, and goes on with the same
 * bits. */

/* Gives a size in bytes that is enough for any state of this session. */
SNNCC_API size_t snncc_session_state_size(const snncc_session *session);

/* Writes the state to `capacity` bytes, of any alignment, and its size to `out_size`. */
SNNCC_API snncc_status snncc_session_save(snncc_session *session, void *out_state, size_t capacity,
                                          size_t *out_size);

/* Replaces the session's state, and clears a fault. The session must have room for the samples that
 * had taken a step, the same step and unit of binning, and, if a readout was under way, that
 * readout; the sum and the mean count as one. If the device fails, the session must be reset. */
SNNCC_API snncc_status snncc_session_restore(snncc_session *session, const void *state,
                                             size_t size);

/* Statistics =================================================================================== */

/* The weights of a connection that are not zero. */
typedef struct snncc_synapses {
  size_t size;
  uint64_t nonzero_weights;
  /* For each of the connection's `input_elements`, in its probe's order, this counts the nonzero
   * weights that multiply it in a step. */
  const uint32_t *fan_out;
} snncc_synapses;

/* `connection` indexes the description's `connections`. Gives NULL if there is no such one, or the
 * model was loaded without `counts_synapses`. The result lasts until the model is released. */
SNNCC_API const snncc_synapses *snncc_model_synapses(const snncc_model *model, size_t connection);

/* Testing the devices, as the doctor command does ============================================== */

/* How the model fares on one device. What could not be found out is NULL or zero. */
typedef struct snncc_device_report {
  size_t size;
  /* "cpu" or "cuda:N". */
  const char *device;
  /* These give a GPU's name, its architecture as "sm_86", and its memory. */
  const char *product;
  const char *architecture;
  size_t free_bytes;
  size_t total_bytes;
  /* These tell people what loaded: an instruction set, a cubin or PTX, and a GPU's schedule. */
  const char *code;
  const char *schedule;
  /* The problem has the form of snncc_last_error. It is NULL if the device passed the self-test. */
  const char *problem;
  /* How long the self-test took, if it passed. Each load of the model on a GPU takes it again. */
  double self_test_seconds;
  /* The parts of `problem`, or NULL. */
  const snncc_diagnostic *diagnostic;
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
  /* The CPU is listed first, and then the GPUs. */
  size_t device_count;
  const snncc_device_report *const *devices;
  /* The library that made the survey, which snncc_survey_release needs. */
  const struct snncc_library *library;
  /* The parts of `driver_problem`, or NULL. */
  const snncc_diagnostic *driver_diagnostic;
} snncc_survey;

/* Loads and tests the model on the CPU and on each GPU that the options allow. An unusable device
 * is a finding, not a failure. `options` may be NULL. The caller releases the survey, and with it
 * all that it points to. Thread-safe. */
SNNCC_API snncc_status snncc_survey_create(const snncc_model_options *options,
                                           const snncc_survey **out_survey);

/* The survey may be NULL. */
SNNCC_API void snncc_survey_release(const snncc_survey *survey);

/* Experiments on rounding, as the compare command makes them =================================== */

/* Gives the number of layers that have a state variable `v`. */
SNNCC_API size_t snncc_model_voltage_layers(const snncc_model *model);

/* Raises each `v` of one of those layers by `share` times its magnitude, or times the layer's
 * largest magnitude (capped at 1) if that is more. A spike that a tiny share flips is a tie at the
 * threshold. Samples that have taken no step stay as they are. */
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
