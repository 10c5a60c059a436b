#pragma once

#include "runtime/core/Error.h"
#include "runtime/core/Model.h"

namespace snncc::core {

/// All that a session does alike on every device: it checks calls, counts steps, explains faults
/// and turns summaries into readouts. snncc.h states the rules.
class Session {
public:
  Session(std::shared_ptr<const Model> model, const snncc_session_options &options);

  void advance(const snncc_window &window);
  void read(size_t samples, float *readouts);
  void reset();

  size_t threads() const { return executor->threads(); }
  const snncc_fault *fault() const { return lastFault ? &*lastFault : nullptr; }

private:
  const Program &program() const { return model->program(); }
  Error misuse(std::string_view cause) const;
  void checkUsable(size_t samples) const;
  Work plan(const snncc_window &window) const;
  Error recordFault(const Fault &fault, const Work &work);

  std::shared_ptr<const Model> model;
  snncc_readout readout;
  std::unique_ptr<Executor> executor;
  /// Since the reset, for each sample.
  std::vector<uint64_t> stepsTaken;
  /// Windows begin at sample zero, so the samples that have taken a step are the first ones.
  size_t startedSamples = 0;
  std::optional<snncc_fault> lastFault;
  /// Whether the last window was left half done, by a fault or by a failure of the device.
  bool isInterrupted = false;
};

} // namespace snncc::core
