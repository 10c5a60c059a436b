#include "compiler/identify/Structure.h"

#include <limits>

namespace snncc::identify {

std::vector<nir::Conventions> structureOf(const Space &space, const Recipe &recipe) {
  std::vector<nir::Conventions> structure;
  for (const auto [node, own] : llvm::zip_equal(space.graph.nodes, space.resolve(recipe))) {
    nir::Conventions &kept = structure.emplace_back(
        nir::Conventions{.dt = std::numeric_limits<float>::max(), // No delay is too long for it.
                         .vGain = nir::Gain::One,
                         .iGain = nir::Gain::One,
                         .reset = snn::Reset::Subtract,
                         .ifGain = nir::IfGain::R});
    if (node.isLinear())
      kept.weightLayout = own.weightLayout;
    else if (node.type == nir::NodeType::Flatten)
      kept.flattenOrder = own.flattenOrder;
    else if (node.type == nir::NodeType::Graph)
      kept.subgraphInput = own.subgraphInput;
  }
  return structure;
}

std::vector<std::vector<size_t>> groupByStructure(const Space &space,
                                                  llvm::ArrayRef<Candidate> candidates) {
  std::vector<std::vector<size_t>> groups;
  std::map<std::vector<nir::Conventions>, size_t> groupOf;
  size_t group = 0;
  for (const auto [index, candidate] : llvm::enumerate(candidates)) {
    if (index == 0 || candidate.recipe != candidates[index - 1].recipe)
      group =
          groupOf.try_emplace(structureOf(space, *candidate.recipe), groups.size()).first->second;
    groups.resize(groupOf.size());
    groups[group].push_back(index);
  }
  return groups;
}

} // namespace snncc::identify
