// Chooses what to show when no candidate survives.
#pragma once

#include "compiler/identify/Sieve.h"

namespace snncc::identify {

/// `standings` come from `Sieve::sift`. Returns nothing if no candidate could be run.
std::optional<Candidate> findNearest(const Space &space, Sieve &sieve,
                                     llvm::ArrayRef<Candidate> candidates,
                                     llvm::ArrayRef<Standing> standings);

} // namespace snncc::identify
