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
  std::vector<nir::NodeId> nodes; // Those in its scope that have a use for it.
};

/// All conventions but the time step. A later change wins.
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
  /// `outputFrom` is as `--output-from` takes it.
  Space(const nir::Graph &graph, std::optional<std::string> outputFrom);
  Space(const Space &) = delete;

  /// Those of one recipe are adjacent. A recipe on which the time step has no effect gets only one.
  std::vector<Candidate> candidates() const;

  /// If not, the model is so large that a change to a single node is only tried alone.
  bool pairsAllChanges() const;

  /// The recipes that differ from this one by one more change.
  std::vector<Recipe> extend(const Recipe &recipe) const;

  /// For each node, with the preset's time step.
  std::vector<nir::Conventions> resolve(const Recipe &recipe) const;

  /// Whether two candidates say the same of every node that has a use for it.
  bool areAlike(const Candidate &a, const Candidate &b) const;

  /// The model under these conventions, which are by node. Throws io::Error if there is none.
  mlir::OwningOpRef<mlir::ModuleOp> build(llvm::ArrayRef<nir::Conventions> conventions,
                                          snn::ValueKind inputKind,
                                          mlir::MLIRContext &context) const;

  /// What `--set` must add to the candidate's preset. Where the file does not fit that, the
  /// settings also repeat what the importer wants to be told.
  std::vector<nir::Setting> settingsOf(const Candidate &candidate) const;

  /// Whether the preset's exporter could have written the file.
  bool fits(const nir::Preset *preset) const { return llvm::is_contained(fitting, preset); }

  /// The least is the best: the fewest settings, then a preset that fits or else the standard's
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

  bool hasTimes; // Time constants or delays.
  std::map<const nir::Preset *, std::vector<nir::Conventions>> presets;
  std::vector<const nir::Preset *> fitting;
  std::vector<Change> changes; // In the order in which a semantics file applies them.
  std::vector<Recipe> recipes;
};

/// For each node, the conventions that decide which ops the model has. All others, which only tune
/// its neurons, are set so that any numbers build.
std::vector<nir::Conventions> structureOf(const Space &space, const Recipe &recipe);

/// The positions of the candidates of each structure, in the order in which they come.
std::vector<std::vector<size_t>> groupByStructure(const Space &space,
                                                  llvm::ArrayRef<Candidate> candidates);

} // namespace snncc::identify
