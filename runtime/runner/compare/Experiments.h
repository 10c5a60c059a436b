// Runs the rounding experiments of runtime/judge/rounding on the program's own samples.
#pragma once

#include "runtime/judge/rounding/Specimen.h"
#include "runtime/runner/compare/Expected.h"
#include "runtime/runner/evaluate/LoadedModel.h"

#include <map>

namespace snncc::runner {

class Experiments {
public:
  Experiments(InputFile &input, Expected &expected, ModelOptions options, snncc_readout summary);

  /// Gives nothing unless rounding is shown to be all that makes the sample differ.
  const std::optional<judge::rounding::Explanation> &explain(int64_t sample);

private:
  class Sample;

  /// Returns a session on the CPU whose weights are scaled by 1 + `gain`.
  snncc_session *sessionWith(double gain);

  InputFile &input;
  Expected &expected;
  ModelOptions options;
  snncc_readout summary;
  std::map<double, SessionHandle> sessions;
  std::map<int64_t, std::optional<judge::rounding::Explanation>> explained;
};

} // namespace snncc::runner
