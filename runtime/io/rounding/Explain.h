// Tells by experiment whether rounding is all that parts a sample from its expected values.
//
// It is if the whole sample can be reproduced by flipping spikes at ties, to within the tolerance
// or the distance to which rounding errors have grown. Mending the first difference alone would not
// do: a large network has so many ties that one of them often does that by chance.
#pragma once

#include "runtime/io/rounding/Specimen.h"

namespace snncc::io::rounding {

struct Explanation {
  /// Whether errors have grown beyond the tolerance, apart from any flipped spike.
  bool hasGrown = false;
  /// It is not if many spikes had to be flipped, as under a wrong firing rule, or if the expected
  /// values are mere counts of spikes, which a flip may reproduce by chance.
  bool isConclusive = false;
  /// Where a spike had to be flipped first, as in "state 'v' of layer 'hidden' at step 12". It is
  /// empty if none had to.
  std::string tie;
};

/// For a specimen that differs. Gives nothing if rounding does not reproduce its expected values.
std::optional<Explanation> explain(Specimen &specimen);

} // namespace snncc::io::rounding
