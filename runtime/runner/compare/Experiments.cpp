#include "runtime/runner/compare/Experiments.h"

namespace snncc::runner {

/// Its frames hold the expected layers, one after another.
class Experiments::Sample final : public judge::rounding::Specimen {
public:
  Sample(Experiments &owner, int64_t sample)
      : owner(owner), layers(owner.expected.layers), sample(sample), stepBytes(inputStepBytes()),
        output(outputElements()),
        probes(owner.expected.hasProbes() ? description().probe_elements : 0) {
    steps = owner.input.steps();
    input = owner.input.read({sample, 1}, {0, steps}).data;
    if (!owner.expected.hasSteps)
      readout = owner.summary;
    for (const snncc_state_part *part :
         std::span(description().state_parts, description().state_part_count))
      parts.push_back({part->description,
                       {static_cast<int64_t>(part->first), static_cast<int64_t>(part->count)},
                       part->is_real != 0,
                       part->is_voltage != 0});
    for (Expectation &expectation : layers)
      outputs.push_back({{outputs.empty() ? 0 : frameSize(), expectation.layer.channels},
                         expectation.layer.isReal(),
                         expectation.totalsOf(sample).bound});
  }

  bool advance(int64_t step, double gain, std::span<float> state, std::span<float> frame) override {
    snncc_session *session = owner.sessionWith(gain);
    check(step == 0 ? snncc_session_reset(session)
                    : snncc_session_set_state(session, state.data()));
    snncc_window chunk{.size = sizeof(chunk), .samples = 1, .steps = 1};
    chunk.input = input + step * stepBytes;
    chunk.output = output.data();
    chunk.probes = probes.empty() ? nullptr : probes.data();
    const snncc_status status = snncc_session_advance(session, &chunk);
    if (status == SNNCC_ERROR_OVERFLOW)
      return false;
    check(status);
    check(snncc_session_get_state(session, state.data()));

    auto next = frame.begin();
    for (const Expectation &expectation : layers) {
      const Layer &layer = expectation.layer;
      next = std::copy_n(&(layer.probe ? probes : output)[layer.offset], layer.channels, next);
    }
    return true;
  }

  std::span<const double> expectedAt(int64_t step) override {
    expectedFrame.clear();
    for (Expectation &expectation : layers) {
      expectation.read(sample, {step, 1}, expectedLayer);
      expectedFrame.insert(expectedFrame.end(), expectedLayer.begin(), expectedLayer.end());
    }
    return expectedFrame;
  }

private:
  Experiments &owner;
  std::vector<Expectation> &layers;
  int64_t sample;
  int64_t stepBytes;
  const uint8_t *input;
  std::vector<float> output;
  std::vector<float> probes;
  std::vector<double> expectedLayer;
  std::vector<double> expectedFrame;
};

Experiments::Experiments(InputFile &input, Expected &expected, ModelOptions options,
                         snncc_readout summary)
    : input(input), expected(expected), options(std::move(options)), summary(summary) {
  this->options.device = "cpu";
}

snncc_session *Experiments::sessionWith(double gain) {
  SessionHandle &session = sessions.try_emplace(gain, nullptr, snncc_session_release).first->second;
  if (!session)
    session = LoadedModel(options, /*countsSynapses=*/false, gain).createSession();
  return session.get();
}

const std::optional<judge::rounding::Explanation> &Experiments::explain(int64_t sample) {
  const auto [entry, isNew] = explained.try_emplace(sample);
  try {
    if (isNew) {
      Sample specimen(*this, sample);
      entry->second = judge::rounding::explain(specimen);
    }
  } catch (const Error &error) {
    // Weights from a pipe cannot be read again, so nothing can be shown.
    if (error.status != SNNCC_ERROR_WEIGHTS)
      throw;
  }
  return entry->second;
}

} // namespace snncc::runner
