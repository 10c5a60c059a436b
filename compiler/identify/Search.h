// Finds the conventions under which a NIR graph gives an expected output.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/import/nir/conventions/Presets.h"

namespace snncc::identify {

/// A set of conventions, and how the reference's output under them compares.
struct Result {
  const nir::Preset *preset;
  std::vector<nir::Setting> settings; // These are the values for `--set`.
  bool presetFits;                    // The preset's exporter could have written the file.
  std::vector<Outcome> outcomes;
};

struct Findings {
  snn::ValueKind inputKind;
  std::optional<std::string> outputFrom;
  formats::Port output;
  Range samples; // These are indices in the files.
  bool hasSteps;
  std::vector<std::string> notes;
  size_t candidates;

  /// The best match comes first. None has a needless setting, and no two are equivalent. Matches
  /// that differ by rounding on a minority of samples appear only if none agrees on all.
  std::vector<Result> matches;
  /// The only match differs on more than a minority of samples, unless it is computed in float64.
  bool needsFloat64 = false;
  /// Each can be added to the best match, alone, and the output still matches.
  std::vector<nir::Setting> open;
  /// The nearest candidate, if there is no match.
  std::optional<Result> nearest;
};

/// Runs on the threads of `llvm::parallel::strategy`. Throws Error if no conventions build the
/// graph, or the files do not fit it.
Findings search(const nir::Graph &graph, const std::optional<std::string> &outputFrom,
                const EvidenceFiles &files);

} // namespace snncc::identify
