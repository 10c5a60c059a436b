#include "compiler/identify/Search.h"

#include "compiler/identify/Confirm.h"
#include "compiler/identify/Experiment.h"
#include "compiler/identify/Nearest.h"
#include "dialect/Module.h"

using namespace mlir;

namespace snncc::identify {
namespace {

/// Each match is confirmed in the reference, which is slow.
constexpr size_t kMostMatches = 5;

/// Opens the files for the first structure that builds and that they fit. Failing that, an error
/// about the files says more than one about a structure.
std::unique_ptr<Evidence> openEvidence(const Space &space, ArrayRef<Candidate> candidates,
                                       const EvidenceFiles &files, MLIRContext &context) {
  std::exception_ptr failure;
  std::vector<std::pair<Type, Type>> portsTried;
  for (const std::vector<size_t> &members : groupByStructure(space, candidates)) {
    const auto structure = structureOf(space, *candidates[members.front()].recipe);
    bool isFirstToBuild = false;
    try {
      OwningOpRef<ModuleOp> module =
          space.build(structure, files.inputKind.value_or(snn::ValueKind::Counts), context);
      snn::ModelOp model = snn::modelIn(*module);
      const std::pair<Type, Type> ports(model.getInput().getType(), model.getOutputType());
      if (llvm::is_contained(portsTried, ports))
        continue;
      isFirstToBuild = portsTried.empty();
      portsTried.push_back(ports);
      return std::make_unique<Evidence>(files, model);
    } catch (const Error &) {
      if (!failure || isFirstToBuild)
        failure = std::current_exception();
    }
  }
  std::rethrow_exception(failure);
}

class Search {
public:
  Search(const nir::Graph &graph, const std::optional<std::string> &outputFrom,
         const EvidenceFiles &files, MLIRContext &context)
      : context(context), space(graph, outputFrom), candidates(space.candidates()),
        evidence(openEvidence(space, candidates, files, context)),
        sieve(space, *evidence, context) {}

  Findings run() {
    Findings findings{.inputKind = evidence->inputKind(),
                      .outputFrom = space.outputFrom,
                      .output = evidence->outputPort(),
                      .samples = {evidence->firstSample(), evidence->samples()},
                      .hasSteps = evidence->hasSteps(),
                      .notes = evidence->notes(),
                      .candidates = candidates.size()};
    if (!space.pairsAllChanges())
      findings.notes.emplace_back(
          "the model has so many nodes that a change to a single one was only tried alone");
    standings = sieve.sift(candidates, "searching");
    for (const size_t index : shortestMatches()) {
      Result result = resultOf(candidates[index]);
      if (!isMatch(candidates[index], result.outcomes))
        continue;
      if (findings.matches.empty())
        findings.open = leftOpenBy(candidates[index], /*survives=*/true);
      findings.matches.push_back(std::move(result));
    }
    if (findings.matches.empty())
      if (const auto nearest = findNearest(space, sieve, candidates, standings))
        judgeNearest(*nearest, findings);
    return findings;
  }

private:
  std::vector<size_t> shortestMatches() const {
    std::vector<size_t> survivors;
    for (const auto [index, standing] : llvm::enumerate(standings))
      if (standing.survives)
        survivors.push_back(index);
    std::ranges::stable_sort(survivors, {}, [&](size_t index) {
      return std::pair(standings[index].closeSamples, space.preferenceOf(candidates[index]));
    });

    std::vector<size_t> shortest;
    std::vector<size_t> chosen;
    for (const size_t index : survivors) {
      if (chosen.size() == kMostMatches ||
          standings[index].closeSamples > standings[survivors.front()].closeSamples)
        break;
      const Candidate &candidate = candidates[index];
      if (llvm::any_of(shortest, [&](size_t i) { return candidate.includes(candidates[i]); }))
        continue;
      shortest.push_back(index);
      if (llvm::none_of(chosen, [&](size_t i) { return space.areAlike(candidate, candidates[i]); }))
        chosen.push_back(index);
    }
    return chosen;
  }

  Result resultOf(const Candidate &candidate) {
    return {.preset = candidate.recipe->preset,
            .settings = space.settingsOf(candidate),
            .presetFits = space.fits(candidate.recipe->preset),
            .outcomes =
                confirm(space, candidate, *evidence, reference::Arithmetic::Exact, context)};
  }

  bool isMatch(const Candidate &candidate, ArrayRef<Outcome> outcomes) const {
    const int64_t differing = llvm::count_if(outcomes, std::not_fn(&Outcome::agrees));
    if (outcomes.empty() || !llvm::all_of(outcomes, std::mem_fn(&Outcome::isClose)) ||
        differing > sieve.mostCloseSamples())
      return false;
    if (differing == 0)
      return true;
    const Experiment experiment(space, candidate, *evidence, context);
    return llvm::all_of(llvm::seq(evidence->samples()), [&](int64_t sample) {
      return outcomes[sample].agrees || experiment.isRounding(sample);
    });
  }

  /// Finds the settings that can be added to `best` without spoiling the match. They may be a third
  /// change, which the search has not tried, so all are run anew.
  std::vector<nir::Setting> leftOpenBy(const Candidate &best, bool survives) {
    std::vector<Candidate> neighbours = {best};
    std::vector<nir::Setting> settings;
    for (const auto [timeStep, dt] : llvm::enumerate(kTimeSteps))
      if (timeStep != best.timeStep) {
        neighbours.push_back({best.recipe, timeStep});
        settings.push_back(nir::Setting::make("", "dt", describeNumber(dt), space.graph.path));
      }
    const std::vector<Recipe> recipes = space.extend(*best.recipe);
    for (const Recipe &recipe : recipes) {
      neighbours.push_back({&recipe, best.timeStep});
      settings.push_back(recipe.changes.back()->setting);
    }

    const std::string label = "trying neighbours";
    const std::vector<Standing> fared =
        survives ? sieve.sift(neighbours, label) : sieve.measure(neighbours, INT64_MAX, label);
    const Standing &own = fared.front();
    std::vector<nir::Setting> open;
    for (const auto [setting, other] : llvm::zip_equal(settings, llvm::drop_begin(fared)))
      // Only the match's own differences have been shown to be rounding.
      if (other.survives && (survives && own.closeSamples == 0 ? other.closeSamples == 0
                                                               : other.distance == own.distance))
        open.push_back(setting);
    return open;
  }

  /// Without a survivor, the nearest may yet be right: where most samples come within rounding of a
  /// threshold, it is the exact arithmetic that departs from the framework, and float64 shows that.
  void judgeNearest(const Candidate &nearest, Findings &findings) {
    Result result = resultOf(nearest);
    if (result.outcomes.empty())
      return;
    std::vector<Outcome> better =
        confirm(space, nearest, *evidence, reference::Arithmetic::Float64, context);
    for (auto [wide, exact] : llvm::zip(better, result.outcomes)) {
      wide.agrees |= exact.agrees;
      wide.isClose |= exact.isClose;
    }
    if (!isMatch(nearest, better)) {
      findings.nearest = std::move(result);
      return;
    }
    findings.needsFloat64 = !isMatch(nearest, result.outcomes);
    findings.matches.push_back(std::move(result));
    findings.open = leftOpenBy(nearest, /*survives=*/false);
  }

  MLIRContext &context;
  Space space;
  std::vector<Candidate> candidates;
  std::unique_ptr<Evidence> evidence;
  Sieve sieve;
  std::vector<Standing> standings;
};

} // namespace

Findings search(const nir::Graph &graph, const std::optional<std::string> &outputFrom,
                const EvidenceFiles &files) {
  MLIRContext context; // It keeps its locks, since several threads may report to it.
  context.loadDialect<snn::SNNDialect>();
  // A candidate that the reference cannot run is no match, and no error.
  const ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
  return Search(graph, outputFrom, files, context).run();
}

} // namespace snncc::identify
