// Finds where a file does not fit a preset, which would silently compute something else.
#pragma once

#include "compiler/import/nir/conventions/Presets.h"
#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

struct Misfit {
  NodeId node;
  Objection objection;
};

/// `chosen` are the user's settings, which follow the preset's. What they overrule is left out.
std::vector<Misfit> findMisfits(const Graph &graph, const Wiring &wiring, const Preset &preset,
                                llvm::ArrayRef<Setting> chosen);

/// Whether the preset's exporter could have written the graph's nodes and the shapes of its
/// weights.
bool fits(const Graph &graph, const Preset &preset);

/// Returns text such as "the file's contents fit norse, spikingjelly".
std::string describeFittingPresets(const Graph &graph);

/// Throws an Error about the misfits, if there are any.
void refuseMisfits(const Graph &graph, llvm::ArrayRef<Misfit> misfits);

} // namespace snncc::nir
