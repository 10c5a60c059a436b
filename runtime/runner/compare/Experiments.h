// Puts the program's own samples to the experiments of runtime/io/rounding.
#pragma once

#include "runtime/io/rounding/Explain.h"
#include "runtime/runner/Model.h"
#include "runtime/runner/compare/Expected.h"

#include <map>

namespace snncc::runner {

class Experiments {
public:
  Experiments(io::InputFile &input, Expected &expected, Options options);

  /// Gives nothing unless rounding is shown to be all that makes the sample differ.
  const std::optional<io::rounding::Explanation> &explain(int64_t sample);

private:
  class Sample;
  using SessionHandle = std::unique_ptr<snncc_session, decltype(&snncc_session_release)>;

  /// A session on the CPU, whose weights count 1 + `gain` times.
  snncc_session *sessionWith(double gain);

  io::InputFile &input;
  Expected &expected;
  Options options;
  std::map<double, SessionHandle> sessions;
  std::map<int64_t, std::optional<io::rounding::Explanation>> explained;
};

} // namespace snncc::runner
