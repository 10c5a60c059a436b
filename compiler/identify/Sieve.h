// The sieve puts candidates through ever longer trials, and drops each once it is clearly wrong.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/identify/Space.h"

namespace snncc::identify {

struct Standing {
  /// The candidate agrees on the samples, or is close on the few where it does not.
  bool survives = false;
  int32_t closeSamples = 0;
  /// The number of trials that it ran, and the sum of their distances. Both stay 0 if its model
  /// does not build.
  int32_t trials = 0;
  float distance = 0;
  /// A strike is a sample whose first steps it got wrong. Bits are indexed by the sample's rank.
  uint64_t strikes = 0;
};

/// The results do not depend on the number of threads.
class Sieve {
public:
  Sieve(const Space &space, Evidence &evidence, mlir::MLIRContext &context);

  /// Returns a standing for each candidate.
  std::vector<Standing> sift(llvm::ArrayRef<Candidate> candidates, const std::string &label);
  /// Runs all candidates on that many whole samples, for their distances.
  std::vector<Standing> measure(llvm::ArrayRef<Candidate> candidates, int64_t samples,
                                const std::string &label);

  /// Returns the most samples on which a match may be merely close: fewer than half of those that
  /// are not silent. Only the candidates within that limit are worth an experiment.
  int64_t mostCloseSamples() const { return std::max<int64_t>(loudSamples - 1, 0) / 2; }

private:
  struct Trial {
    int64_t rank; // The sample's index in `ranking`.
    int64_t steps;
    /// A candidate may have this many strikes after a trial that covers only part of its sample.
    int64_t mostStrikes = 0;
  };
  class Heat;
  using Verdict = llvm::function_ref<bool(Standing &, const Trial &, const Outcome &)>;

  std::vector<Trial> shortTrials() const;
  std::vector<Standing> run(llvm::ArrayRef<Candidate> candidates, llvm::ArrayRef<Trial> trials,
                            Verdict stays, const std::string &label);

  const Space &space;
  Evidence &evidence;
  mlir::MLIRContext &context;
  std::vector<int64_t> ranking; // The samples, sorted by the first step with any expected output.
  int64_t loudSamples = 0;
};

} // namespace snncc::identify
