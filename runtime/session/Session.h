#pragma once

#include "runtime/model/Model.h"
#include "runtime/session/EventRaster.h"
#include "runtime/support/Error.h"

namespace snncc::runtime {

/// All that a session does alike on every device: it checks calls, counts steps, bins events,
/// explains faults and turns summaries into readouts. snncc.h states the rules.
class Session {
public:
  Session(std::shared_ptr<const Model> model, const snncc_session_options &options);

  void advance(const snncc_window &window);
  void read(size_t samples, float *readouts);
  void restartReadout();
  void restartNeurons(size_t sample, bool restartsReadout);
  void reset();

  /// `taken` is right even if it throws.
  void pushEvents(std::span<const snncc_event> events, uint64_t stepLimit, size_t &taken);
  void advanceTo(uint64_t steps);
  void checkEvents();

  size_t stateSize() const;
  /// Returns the number of bytes that it wrote.
  size_t save(std::span<uint8_t> room);
  void restore(std::span<const uint8_t> bytes);
  void nudge(size_t layer, double share);
  void getState(float *values);
  void setState(const float *values);

  uint64_t steps(size_t sample) const {
    return sample < stepCounts.size() ? stepCounts[sample].steps : 0;
  }
  uint64_t readoutSteps(size_t sample) const {
    return sample < stepCounts.size() ? stepCounts[sample].readoutSteps : 0;
  }
  uint64_t pendingEvents() const { return raster ? raster->pendingEvents() : 0; }
  uint64_t lateEvents() const { return raster ? raster->lateEvents() : 0; }
  uint64_t suspectEvents() const { return suspects; }
  uint64_t clippedEvents() const { return raster ? raster->clippedEvents() : 0; }
  size_t threads() const { return executor->threads(); }
  const snncc_fault *fault() const { return lastFault ? &*lastFault : nullptr; }

private:
  struct StepCount {
    /// These steps count from the reset.
    uint64_t steps = 0;
    uint64_t readoutSteps = 0;
  };

  const Program &program() const { return model->program(); }
  Error misuse(std::string_view cause) const;
  void checkUsable(size_t samples) const;
  Chunk plan(const snncc_window &window) const;
  void run(const Chunk &chunk);
  Error recordFault(const Fault &fault, const Chunk &chunk);

  void setUpBinning(const snncc_binning *given);
  uint64_t stepInProgress() const { return stepCounts.front().steps + raster->endedSteps(); }
  void checkTakesEvents() const;
  Error blameInput(const Error &error, std::string_view position = {});
  void endStepsBefore(uint64_t step);
  void runEndedSteps();

  void checkFits(const SavedState &saved) const;

  std::shared_ptr<const Model> model;
  snncc_readout readout;
  abi::Reduction reduction;
  bool sharesInput;
  std::unique_ptr<Executor> executor;
  std::vector<StepCount> stepCounts;
  /// There is a raster only if the session has a binning.
  std::optional<EventRaster> raster;
  /// Whether the caller may be counting steps by another binning than the weights were made for.
  bool isBinningInDoubt = false;
  uint64_t suspects = 0;
  /// These are kept from one restart to the next, which then allocates nothing.
  std::optional<std::vector<float>> atRest;
  std::vector<double> keptSummary;
  /// Chunks begin at sample zero, so the samples that have taken a step are the first ones.
  size_t startedSamples = 0;
  std::optional<snncc_fault> lastFault;
  /// Whether the last chunk was left half done, by a fault or by a failure of the device.
  bool isInterrupted = false;
};

} // namespace snncc::runtime
