// The symbols that generated code gives the runtime, and how they are called.
#pragma once

#include <cstddef>
#include <cstdint>

namespace snncc::abi {

/// The alignment of the prepared weights, of a sample's state and of scratch memory.
inline constexpr size_t kBufferAlignment = 64;

/// How generated code folds the output over time into a summary of doubles, in step order.
/// The caller starts a summary at zero, or at minus infinity for `Max`.
enum class Reduction : int32_t { Sum, Max, Last };

/// Generated code returns zero, `kFaultBadInput`, or `kFaultFirstLayer` plus the index in the
/// descriptor of a layer in which a neuron's count left 0..255.
inline constexpr int32_t kFaultBadInput = 1; // A value other than 0 or 1 where spikes are taken.
inline constexpr int32_t kFaultFirstLayer = 2;

/// The elements of an array that are not zero, in row-major order.
struct Nonzeros {
  uint64_t count;
  const uint32_t *positions;
  const void *values;
};

/// Lays the weight file's arrays out for some kernels. `prepared` comes zeroed. An array is given
/// as its elements, or as `Nonzeros` if it is among the kernels' `listed_arrays`.
using Prepare = void (*)(const void *const *arrays, void *prepared);

/// Does some items of a job, with the band memory of the thread that runs it.
using Task = void (*)(const void *job, void *bandMemory, int64_t first, int64_t end);

/// The threads that work on one sample.
struct Team {
  /// This is the calling thread's. It may hold anything.
  void *bandMemory;
  /// Calls `task` on ranges that cover the items once, and waits for them.
  void (*share)(const Team *team, Task task, const void *job, int64_t items);
};

/// Stands for an input that changes from step to step, where a still one has its index.
inline constexpr int64_t kMoving = -1;

/// The entry points of one CPU variant, whose descriptor gives the sizes of the buffers. They need
/// round-to-nearest and no flushing of denormals.
struct CpuKernels {
  Prepare prepare;

  /// Puts one sample's state as it is before the first step.
  void (*reset)(const void *prepared, void *state);

  /// Advances one sample by 1 to `block_steps` steps, and returns a fault code.
  ///
  /// `input` is [steps][input size], in bytes for spikes and counts and in floats for reals.
  /// `output` is null, or has a row for each step: the output, and then each probe's frame.
  /// `summary` is [output size]. These three need only their elements' alignment. `scratch` is
  /// zeroed when it is allocated, and only these kernels write it. It holds nothing of a sample.
  ///
  /// If there is an `encode`, its last results take the place of `input`: one for each step, or the
  /// one with the index `still` for all of them.
  int32_t (*advance)(const void *prepared, void *state, void *scratch, const Team *team,
                     const void *input, int64_t still, int64_t steps, float *output,
                     double *summary, Reduction reduction);

  /// Takes 1 to `block_steps` frames of input through the first layers, which have no state, and
  /// leaves the results in `scratch`. It is null unless those layers weigh real values.
  void (*encode)(const void *prepared, void *scratch, const Team *team, const void *input,
                 int64_t frames) = nullptr;

  /// Works out the rest of a state that was reset, and was then given the values of a saved one. It
  /// is null if there is no such rest.
  void (*resume)(const void *prepared, void *state) = nullptr;
};

/// A compiled model.
struct Program {
  const void *descriptor;               // The descriptor is a flatbuffer; see descriptor.fbs.
  const CpuKernels *cpuKernels;         // There is one for each of the descriptor's CPU variants.
  const Prepare *gpuPrepares = nullptr; // Each GPU program has one. They run on the CPU.
  const uint8_t *weights = nullptr;     // An embedded weight file, aligned to 16 bytes; or null.
  uint64_t weightBytes = 0;
};

inline constexpr const char *kProgramSymbol = "snncc_program";

} // namespace snncc::abi

extern "C" const snncc::abi::Program snncc_program;
