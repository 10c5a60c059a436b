#include "runtime/runner/stream/Tallies.h"

#include "runtime/formats/StreamState.h"
#include "runtime/support/Text.h"

namespace snncc::runner {
namespace {

int64_t readoutSteps(const snncc_session *session, int64_t lane) {
  return static_cast<int64_t>(snncc_session_readout_steps(session, lane));
}

} // namespace

void Tallies::addStep(snncc_session *session) {
  const int64_t width = decision.width() * decision.voters();
  const int64_t lanes = std::ssize(outputs) / width;
  check(snncc_session_read(session, lanes, outputs.data()));
  for (int64_t lane = 0; lane < lanes; ++lane)
    decision.tally(valuesOf(lane), std::span(outputs).subspan(lane * width, width),
                   readoutSteps(session, lane) - 1);
}

std::vector<float> Tallies::read(const snncc_session *session, int64_t lane) {
  return decision.finish(valuesOf(lane), readoutSteps(session, lane));
}

std::string Tallies::save() const { return heading() + formats::toSection<double>(running); }

bool Tallies::restore(std::string_view saved) {
  const std::string expected = heading();
  if (!saved.starts_with(expected) ||
      saved.size() != expected.size() + std::span(running).size_bytes())
    return false;
  running = formats::fromSection<double>(saved.substr(expected.size()));
  return true;
}

/// A mean is tallied as a sum.
std::string Tallies::heading() const {
  const Readout readout = decision.readout() == Readout::Mean ? Readout::Sum : decision.readout();
  return fmt::format("--vote {} --readout {}\n", decision.voters(), nameOf(readout));
}

} // namespace snncc::runner
