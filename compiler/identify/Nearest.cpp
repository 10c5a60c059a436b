#include "compiler/identify/Nearest.h"

#include "llvm/ADT/Sequence.h"

namespace snncc::identify {
namespace {

constexpr size_t kFinalists = 48;
constexpr int64_t kSamples = 4;
/// A change must reduce the distance by this share, or it would be chosen for a chance gain.
constexpr double kCostOfChange = 0.05;

std::optional<Candidate> nearestOf(const Space &space, Sieve &sieve,
                                   llvm::ArrayRef<Candidate> finalists) {
  const std::vector<Standing> measured = sieve.measure(finalists, kSamples, "finding the nearest");
  const auto merit = [&](size_t index) {
    const auto changes = static_cast<double>(finalists[index].recipe->changes.size());
    return std::tuple(!measured[index].survives,
                      measured[index].distance * (1 + kCostOfChange * changes),
                      space.preferenceOf(finalists[index]));
  };
  size_t best = 0;
  for (size_t index = 1; index < finalists.size(); ++index)
    if (merit(index) < merit(best))
      best = index;
  return measured[best].survives ? std::optional(finalists[best]) : std::nullopt;
}

} // namespace

/// A few steps say little about which candidate is nearest. So those that lasted longest run on
/// whole samples, beside the unchanged presets. Then the best runs with one change more or fewer.
std::optional<Candidate> findNearest(const Space &space, Sieve &sieve,
                                     llvm::ArrayRef<Candidate> candidates,
                                     llvm::ArrayRef<Standing> standings) {
  auto order = llvm::to_vector(llvm::seq(candidates.size()));
  const size_t count = std::min(kFinalists, order.size());
  std::ranges::partial_sort(order, order.begin() + count, {}, [&](size_t index) {
    return std::tuple(-standings[index].trials, standings[index].distance,
                      candidates[index].recipe->changes.size(), index);
  });
  std::vector<Candidate> finalists;
  for (const size_t index : llvm::ArrayRef(order).take_front(count))
    finalists.push_back(candidates[index]);
  llvm::copy_if(candidates, std::back_inserter(finalists),
                [](const Candidate &candidate) { return candidate.recipe->changes.empty(); });
  const std::optional<Candidate> nearest = nearestOf(space, sieve, finalists);
  if (!nearest)
    return std::nullopt;

  finalists.clear();
  llvm::copy_if(candidates, std::back_inserter(finalists), [&](const Candidate &candidate) {
    return candidate.timeStep == nearest->timeStep &&
           candidate.recipe->changes.size() <= nearest->recipe->changes.size() + 1 &&
           (nearest->includes(candidate) || candidate.includes(*nearest));
  });
  return nearestOf(space, sieve, finalists);
}

} // namespace snncc::identify
