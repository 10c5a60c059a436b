// Puts candidates through ever longer trials, and drops each as soon as it is clearly wrong.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/identify/Space.h"

namespace snncc::identify {

struct Standing {
  /// It agrees on the samples, or is close on those few where it does not.
  bool survives = false;
  int32_t closeSamples = 0;
  /// The trials that it took part in, and the sum of their distances. Its model may not build.
  int32_t trials = 0;
  float distance = 0;
  /// A bit for each sample whose first steps it got wrong, by the sample's rank.
  uint64_t strikes = 0;
};

/// Its results do not depend on the number of threads.
class Sieve {
public:
  Sieve(const Space &space, Evidence &evidence, mlir::MLIRContext &context);

  /// Each gives a standing for each candidate.
  std::vector<Standing> sift(llvm::ArrayRef<Candidate> candidates, const std::string &label);
  /// Runs all candidates on that many whole samples, for their distances.
  std::vector<Standing> measure(llvm::ArrayRef<Candidate> candidates, int64_t samples,
                                const std::string &label);

  /// The most samples on which a match may be merely close: fewer than half of those that are not
  /// silent. Only those that are left are worth an experiment.
  int64_t mostCloseSamples() const { return std::max<int64_t>(loudSamples - 1, 0) / 2; }

private:
  struct Trial {
    int64_t rank; // Of its sample.
    int64_t steps;
    /// For a trial that stops short, the strikes that a candidate may have after it.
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
  std::vector<int64_t> ranking; // The samples, by how soon their expected output shows something.
  int64_t loudSamples = 0;
};

} // namespace snncc::identify
