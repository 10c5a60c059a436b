#include "compiler/identify/Sieve.h"

#include "compiler/identify/simulate/Simulator.h"
#include "runtime/support/Progress.h"

#include "llvm/Support/Parallel.h"

#include <atomic>
#include <bit>
#include <numeric>

namespace snncc::identify {

/// The candidates of one structure that are still in the running.
class Sieve::Heat {
public:
  Heat(Sieve &sieve, const Circuit &circuit, llvm::ArrayRef<Candidate> candidates,
       llvm::ArrayRef<size_t> members)
      : sieve(sieve), variants(sieve.space.graph, circuit) {
    for (size_t thread = 0; thread < llvm::parallel::strategy.compute_thread_count(); ++thread)
      simulators.emplace_back(circuit);
    const Recipe *recipe = nullptr;
    const Plan *plan = nullptr;
    for (const size_t member : members) {
      if (std::exchange(recipe, candidates[member].recipe) != candidates[member].recipe)
        plan = &variants.planFor(sieve.space.resolve(*recipe));
      runners.push_back({{plan, candidates[member].timeStep}, member});
    }
    // Candidates that share their first stages then fall into one slice.
    std::ranges::sort(runners, {}, [](const Runner &runner) {
      return std::tie(runner.entrant.timeStep, *runner.entrant.plan);
    });
  }

  /// `report` receives the share of the work that is done, from one thread at a time.
  void run(llvm::ArrayRef<Trial> trials, Verdict stays, std::vector<Standing> &standings,
           llvm::function_ref<void(double)> report) {
    // The first trials have the most candidates, and so take the most time.
    const auto shareAfter = [](double trialsDone) { return trialsDone / (trialsDone + 2); };
    const size_t threads = simulators.size();
    for (size_t done = 0; done < trials.size() && !runners.empty();) {
      // Threads share out the candidates while there are many, and the samples after that.
      const size_t slices = std::clamp<size_t>(runners.size() / kLeastSlice, 1,
                                               4 * threads + runners.size() / kLargeSlice);
      const auto wave = trials.drop_front(done).take_front(slices > 1 ? 1 : 2 * threads);
      runWave(wave, slices, stays, standings, [&](double share) {
        report(shareAfter(static_cast<double>(done) + share * static_cast<double>(wave.size())));
      });
      done += wave.size();
    }
  }

private:
  static constexpr size_t kLeastSlice = 128;
  static constexpr size_t kLargeSlice = 8192;

  struct Runner {
    Entrant entrant;
    size_t candidate;
  };

  void runWave(llvm::ArrayRef<Trial> wave, size_t slices, Verdict stays,
               std::vector<Standing> &standings, llvm::function_ref<void(double)> report) {
    std::vector<Sample> samples;
    for (const Trial &trial : wave)
      samples.push_back(sieve.evidence.load(sieve.ranking[trial.rank], trial.steps));
    const auto entrants = llvm::map_to_vector(runners, std::mem_fn(&Runner::entrant));
    std::vector<std::vector<Outcome>> outcomes(wave.size(), std::vector<Outcome>(runners.size()));

    const size_t tasks = wave.size() * slices;
    std::atomic<size_t> started = 0;
    llvm::parallelFor(0, tasks, [&](size_t task) {
      const unsigned thread = llvm::parallel::getThreadIndex();
      if (const size_t before = started++; thread == 0)
        report(static_cast<double>(before) / static_cast<double>(tasks));
      const size_t trial = task / slices;
      const size_t first = runners.size() * (task % slices) / slices;
      const size_t end = runners.size() * (task % slices + 1) / slices;
      simulators[thread].run(llvm::ArrayRef(entrants).slice(first, end - first),
                             samples[trial].input,
                             [&](std::span<const float> output, llvm::ArrayRef<size_t> givers) {
                               const Outcome outcome = samples[trial].judge(output);
                               for (const size_t giver : givers)
                                 outcomes[trial][first + giver] = outcome;
                             });
    });

    std::vector<Runner> left;
    for (const auto [position, runner] : llvm::enumerate(runners)) {
      Standing &standing = standings[runner.candidate];
      standing.survives = true;
      for (size_t trial = 0; trial < wave.size() && standing.survives; ++trial) {
        ++standing.trials;
        standing.distance += static_cast<float>(outcomes[trial][position].distance);
        standing.survives = stays(standing, wave[trial], outcomes[trial][position]);
      }
      if (standing.survives)
        left.push_back(runner);
    }
    runners = std::move(left);
  }

  Sieve &sieve;
  Variants variants;
  std::vector<Simulator> simulators;
  std::vector<Runner> runners;
};

Sieve::Sieve(const Space &space, Evidence &evidence, mlir::MLIRContext &context)
    : space(space), evidence(evidence), context(context), ranking(evidence.samples()) {
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(
      ranking, {}, [&](int64_t sample) { return evidence.onset(sample).value_or(INT64_MAX); });
  loudSamples =
      llvm::count_if(ranking, [&](int64_t sample) { return evidence.onset(sample).has_value(); });
}

/// Each trial runs on another sample, and twice as far past its onset as the one before. Rounding
/// may have flipped a spike in the expected output, so one strike is forgiven, and one more for
/// each sample's worth of steps.
std::vector<Sieve::Trial> Sieve::shortTrials() const {
  std::vector<Trial> trials;
  int64_t stepsSoFar = 0;
  for (int64_t margin = 2; evidence.hasSteps() && margin < evidence.steps(); margin *= 2) {
    const int64_t rank = std::ssize(trials) % std::max<int64_t>(loudSamples, 1);
    const int64_t steps = evidence.onset(ranking[rank]).value_or(0) + margin;
    if (steps >= evidence.steps())
      break;
    stepsSoFar += steps;
    trials.push_back(
        {rank, steps, std::min(1 + stepsSoFar / evidence.steps(), mostCloseSamples())});
  }
  return trials;
}

std::vector<Standing> Sieve::sift(llvm::ArrayRef<Candidate> candidates, const std::string &label) {
  std::vector<Trial> trials = shortTrials();
  for (int64_t rank = 0; rank < evidence.samples(); ++rank)
    trials.push_back({rank, evidence.steps()});

  const auto stays = [&](Standing &standing, const Trial &trial, const Outcome &outcome) {
    if (outcome.agrees)
      return true;
    if (trial.steps == evidence.steps())
      return outcome.isClose && ++standing.closeSamples <= mostCloseSamples();
    standing.strikes |= uint64_t{1} << trial.rank;
    return std::popcount(standing.strikes) <= trial.mostStrikes;
  };
  return run(candidates, trials, stays, label);
}

std::vector<Standing> Sieve::measure(llvm::ArrayRef<Candidate> candidates, int64_t samples,
                                     const std::string &label) {
  std::vector<Trial> trials;
  for (int64_t rank = 0; rank < std::min(samples, evidence.samples()); ++rank)
    trials.push_back({rank, evidence.steps()});
  return run(
      candidates, trials, [](Standing &, const Trial &, const Outcome &) { return true; }, label);
}

std::vector<Standing> Sieve::run(llvm::ArrayRef<Candidate> candidates, llvm::ArrayRef<Trial> trials,
                                 Verdict stays, const std::string &label) {
  std::vector<Standing> standings(candidates.size());
  Progress progress(label, std::ssize(candidates));
  int64_t done = 0;
  for (const std::vector<size_t> &members : groupByStructure(space, candidates)) {
    const std::unique_ptr<Circuit> circuit =
        Circuit::tryToBuild(space, structureOf(space, *candidates[members.front()].recipe),
                            evidence.inputKind(), context);
    if (circuit && evidence.suits(circuit->model()))
      Heat(*this, *circuit, candidates, members).run(trials, stays, standings, [&](double share) {
        progress.update(done + static_cast<int64_t>(share * static_cast<double>(members.size())));
      });
    done += std::ssize(members);
  }
  return standings;
}

} // namespace snncc::identify
