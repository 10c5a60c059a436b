// Tests whether rounding explains a candidate's differences, with runtime/judge/rounding.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/identify/simulate/Simulator.h"

namespace snncc::identify {

/// A candidate, ready to be run a step at a time.
class Experiment {
public:
  /// The candidate's model must build.
  Experiment(const Space &space, const Candidate &candidate, Evidence &evidence,
             mlir::MLIRContext &context);

  /// Whether rounding is shown to be all that makes the sample differ.
  bool isRounding(int64_t sample) const;

private:
  Evidence &evidence;
  Circuit circuit;
  Variants variants;
  Entrant entrant;
};

} // namespace snncc::identify
