// Runs many candidates on one input, and does no work twice that two of them share.
#pragma once

#include "compiler/identify/Variants.h"

namespace snncc::identify {

/// A candidate, as a circuit runs it.
struct Entrant {
  const Plan *plan;
  size_t timeStep;

  const Variant *variantAt(size_t stage) const { return (*(*plan)[stage])[timeStep]; }
};

/// The entrants start as one group. At each stage a group splits by its members' variants, and
/// those that give the same values join again. So a change that is upstream of nothing, or that
/// makes no difference on this input, costs little. One thread may use it.
class Simulator {
public:
  /// Takes an output, [steps][channels], and the positions of the entrants that give it.
  using Visitor = llvm::function_ref<void(std::span<const float>, llvm::ArrayRef<size_t>)>;

  explicit Simulator(const Circuit &circuit);

  /// Skips an entrant whose numbers the importer would refuse, or whose counts overflow.
  void run(llvm::ArrayRef<Entrant> entrants, llvm::ArrayRef<float> input, Visitor visit);

private:
  /// Each part has a frame of zeros, which the first step reads over a lagging edge, and then a
  /// frame for each step.
  using Sequences = std::vector<std::shared_ptr<nir::Values>>;

  struct Group {
    size_t stage; // The next stage to run.
    Sequences sequences;
    std::vector<size_t> members;
  };

  void split(Group group, llvm::ArrayRef<Entrant> entrants, std::vector<Group> &pending);
  bool runStage(const Stage &stage, const Variant &variant, Sequences &sequences);
  bool stepPart(size_t index, size_t step, const Sequences &sequences);

  const Circuit &circuit;
  size_t steps = 0;
  // These are indexed by part. A part uses only the one for its kind.
  std::vector<reference::NodePtr<float>> nodes;
  std::vector<Population> populations;
  std::vector<const nir::Values *> delays;
};

} // namespace snncc::identify
