// The conventions that decide which ops a model has, as against those that tune its neurons.
#pragma once

#include "compiler/identify/Space.h"

namespace snncc::identify {

/// For each node. All other conventions are set so that any numbers build.
std::vector<nir::Conventions> structureOf(const Space &space, const Recipe &recipe);

/// The positions of the candidates of each structure, in the order in which they come.
std::vector<std::vector<size_t>> groupByStructure(const Space &space,
                                                  llvm::ArrayRef<Candidate> candidates);

} // namespace snncc::identify
