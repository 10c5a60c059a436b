// The conventions that are searched: each preset, with up to two changes and any time step.
#pragma once

#include "compiler/import/nir/conventions/Fit.h"

#include <array>

namespace snncc::identify {

inline constexpr std::array kTimeSteps = {1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4,
                                          2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2, 2e-2,
                                          5e-2, 0.1,  0.2,  0.5,  1.0};

/// One convention's value for the whole model, a type or a node.
struct Change {
  nir::Setting setting;
  std::vector<nir::NodeId> nodes; // The nodes in its scope that it affects.
};

/// A preset and changes to it, which fix all conventions but the time step. A later change wins.
struct Recipe {
  const nir::Preset *preset;
  llvm::SmallVector<const Change *, 3> changes;
};

struct Candidate {
  const Recipe *recipe;
  size_t timeStep; // An index into kTimeSteps.

  double dt() const { return kTimeSteps[timeStep]; }
  /// Whether it has the other's preset and all of its changes, whatever their time steps.
  bool includes(const Candidate &other) const;
};

class Space {
public:
  /// `outputFrom` is the value of `--output-from`.
  Space(const nir::Graph &graph, std::optional<std::string> outputFrom);
  Space(const Space &) = delete;

  /// A recipe's candidates are adjacent. A recipe on which the time step has no effect gets only
  /// one.
  std::vector<Candidate> candidates() const;

  /// Whether every pair of changes is tried. In a large model, a change to a single node is only
  /// tried alone.
  bool pairsAllChanges() const;

  /// Returns the recipes that differ from this one by one more change.
  std::vector<Recipe> extend(const Recipe &recipe) const;

  /// Returns each node's conventions, with the preset's time step.
  std::vector<nir::Conventions> resolve(const Recipe &recipe) const;

  /// Whether two candidates agree on every convention that affects some node.
  bool areAlike(const Candidate &a, const Candidate &b) const;

  /// Builds the model from each node's conventions. Throws Error if that is impossible.
  mlir::OwningOpRef<mlir::ModuleOp> build(llvm::ArrayRef<nir::Conventions> conventions,
                                          snn::ValueKind inputKind,
                                          mlir::MLIRContext &context) const;

  /// Returns what `--set` must add to the candidate's preset. Where the file does not fit the
  /// preset, this includes the settings that overrule the importer's objections.
  std::vector<nir::Setting> settingsOf(const Candidate &candidate) const;

  /// Whether the preset's exporter could have written the file.
  bool fits(const nir::Preset *preset) const { return llvm::is_contained(fitting, preset); }

  /// A smaller value is better: the fewest settings, then a preset that fits or else the standard's
  /// own, and then settings for the whole model.
  using Preference = std::tuple<size_t, bool, bool, size_t>;
  Preference preferenceOf(const Candidate &candidate) const;

  const nir::Graph &graph;
  const std::optional<std::string> outputFrom;

private:
  void addChanges(const std::string &scope);
  void addPairs(const Recipe &once);
  bool hasOwnTimeStep(const Candidate &candidate) const;
  bool dependsOnTimeStep(const Recipe &recipe) const;

  bool hasTimes; // The graph has time constants or delays.
  std::map<const nir::Preset *, std::vector<nir::Conventions>> presets;
  std::vector<const nir::Preset *> fitting;
  std::vector<Change> changes; // These are in the order in which a semantics file applies them.
  std::vector<Recipe> recipes;
};

/// Returns a recipe's structure: for each node, the conventions that decide which ops the model
/// has. The others only tune its neurons, and are set so that any numbers build.
std::vector<nir::Conventions> structureOf(const Space &space, const Recipe &recipe);

/// Groups the candidates' indices by structure, and keeps their order.
std::vector<std::vector<size_t>> groupByStructure(const Space &space,
                                                  llvm::ArrayRef<Candidate> candidates);

} // namespace snncc::identify
