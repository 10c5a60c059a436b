// What each framework's exporter writes, as far as that tells the frameworks apart.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

/// Why a preset would probably not compute what the framework computed for a node.
struct Objection {
  std::string finding; // This text follows "node 'NAME' " in the message.
  std::string remedy;
  /// Setting one of these conventions for the node silences the objection.
  std::vector<std::string> overruledBy;
};

struct Exporter {
  /// How the exporter computes `r`, in words.
  const char *rule;
  /// Whether it could have written a neuron's `r` and time constants, or the preset's page tells
  /// users to add such a neuron. The node's fields have been broadcast.
  bool (*writes)(const Node &neuron);
  /// Checks for a node that the exporter is known to write wrongly. It is null if there are none.
  std::optional<Objection> (*misstates)(const Node &node) = nullptr;
};

extern const Exporter kSnnTorch, kHaikuSpyx, kFlaxSpyx, kNorse, kSinabs, kRockpool, kSpikingJelly;

/// Whether `r` is what snnTorch or Spyx derives from a decay, given that the step is `dt`.
bool resistanceImpliesStep(double tau, double r, double dt);

} // namespace snncc::nir
