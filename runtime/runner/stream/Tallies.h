// Keeps the readouts that a session cannot compute, for each sample that a stream is running.
#pragma once

#include "runtime/runner/evaluate/Decision.h"

namespace snncc::runner {

/// The session that it is used with keeps its last step, and must be run one step at a time.
class Tallies {
public:
  Tallies(Decision &decision, int64_t lanes)
      : decision(decision), running(lanes * decision.width()), outputs(lanes * outputElements()) {}

  /// Adds the step that the session has just taken.
  void addStep(snncc_session *session);
  std::vector<float> read(const snncc_session *session, int64_t lane);

  std::string save() const;
  /// Returns false if the bytes were saved with other options.
  bool restore(std::string_view saved);

private:
  std::span<double> valuesOf(int64_t lane) {
    return std::span(running).subspan(lane * decision.width(), decision.width());
  }
  std::string heading() const;

  Decision &decision;
  std::vector<double> running;
  std::vector<float> outputs;
};

} // namespace snncc::runner
