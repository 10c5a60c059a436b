// Finds the conventions under which a NIR graph gives an expected output.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/import/nir/conventions/Presets.h"

namespace snncc::identify {

/// Conventions, and how the reference fares with them.
struct Result {
  const nir::Preset *preset;
  std::vector<nir::Setting> settings; // As `--set` takes them.
  bool presetFits;                    // Its exporter could have written the file.
  std::vector<Outcome> outcomes;      // By sample.
};

struct Findings {
  snn::ValueKind inputKind;
  std::optional<std::string> outputFrom;
  io::Port output;
  io::Range samples; // As the files count them.
  bool hasSteps;
  std::vector<std::string> notes;
  size_t candidates;

  /// Best first. None has a setting that it can do without, and no two say the same. Only if none
  /// agrees on all samples are there those that differ by rounding on a minority.
  std::vector<Result> matches;
  /// The one match departs on more than a minority, but not when it is computed in float64.
  bool needsFloat64 = false;
  /// Each can be added to the best match, alone, and the output still matches.
  std::vector<nir::Setting> open;
  /// Without a match.
  std::optional<Result> nearest;
};

/// Runs on the threads of `llvm::parallel::strategy`. Throws io::Error if no conventions build the
/// graph, or the files do not fit it.
Findings search(const nir::Graph &graph, const std::optional<std::string> &outputFrom,
                const EvidenceFiles &files);

} // namespace snncc::identify
