// Chooses what to show when no candidate survives.
#pragma once

#include "compiler/identify/Sieve.h"

namespace snncc::identify {

/// `standings` are from sifting the candidates. Gives none if none of them could be run.
std::optional<Candidate> findNearest(const Space &space, Sieve &sieve,
                                     llvm::ArrayRef<Candidate> candidates,
                                     llvm::ArrayRef<Standing> standings);

} // namespace snncc::identify
