// Finds the distinct computations (variants) of each stage under all the conventions that are
// tried.
#pragma once

#include "compiler/identify/Space.h"
#include "compiler/identify/simulate/Circuit.h"
#include "compiler/identify/simulate/Population.h"

#include <set>

namespace snncc::identify {

/// A tuning for each of a stage's tunable parts.
using Variant = std::vector<Tuning>;

/// A recipe's variants, indexed by stage and then by time step. An entry is null if the importer
/// would refuse its numbers.
using Plan = std::vector<const std::array<const Variant *, kTimeSteps.size()> *>;

/// Variants and plans are interned, so equal ones have the same address.
class Variants {
public:
  Variants(const nir::Graph &graph, const Circuit &circuit);

  /// `conventions` has an entry for each node, and must have the circuit's structure.
  const Plan &planFor(llvm::ArrayRef<nir::Conventions> conventions);

private:
  using Row = std::array<const Variant *, kTimeSteps.size()>;

  const Variant *variantFor(const Stage &stage, llvm::ArrayRef<nir::Conventions> conventions,
                            double dt);
  std::optional<Tuning> tuningFor(size_t part, const nir::Conventions &conventions, double dt);
  Tuning discretise(size_t part, const nir::Conventions &conventions);

  const nir::Graph &graph;
  const Circuit &circuit;
  std::map<size_t, nir::Node> nodes; // The key is the part. The fields are broadcast.

  // These cache the results for each part, and for each stage.
  std::vector<std::map<nir::Conventions, std::optional<Tuning>>> numbersOf;
  std::vector<std::map<llvm::SmallVector<nir::Conventions, 1>, const Row *>> rowOf;

  std::set<nir::Values> allValues;
  std::set<Tuning::Terms> allTerms;
  std::set<Variant> allVariants;
  std::set<Row> allRows;
  std::set<Plan> allPlans;
};

} // namespace snncc::identify
