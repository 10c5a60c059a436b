#include "compiler/identify/simulate/Population.h"

#include "compiler/reference/Numbers.h"

namespace snncc::identify {
namespace {

using reference::maximum;
using snn::Coefficient;

/// This is `reference::flushed` without the detour through double.
float flushed(float x) { return std::abs(x) < 0x1p-100F ? 0 : x; }

/// Sets each value of `results` to `rule` of the operands' values at the same place.
void map(float *results, size_t size, auto rule, const auto *...operands) {
  for (size_t n = 0; n < size; ++n)
    results[n] = rule(operands[n]...);
}

} // namespace

void Population::start(const Tuning &chosen) {
  tuning = chosen;
  const auto fill = [&](nir::Values &values, Coefficient coefficient, float neutral) {
    const auto found = tuning.terms->find(coefficient);
    if (found == tuning.terms->end())
      values.assign(size, neutral);
    else if (found->second->size() == 1)
      values.assign(size, found->second->front());
    else
      values = *found->second;
    return found != tuning.terms->end();
  };
  hasCurrent = fill(b, Coefficient::CurrentDecay, 0);
  spikesAtAll = fill(threshold, Coefficient::Threshold, 0);
  fill(h, Coefficient::CurrentGain, 1);
  fill(a, Coefficient::Decay, 1);
  fill(g, Coefficient::Gain, 1);
  fill(vReset, Coefficient::VReset, 0);
  fill(v, Coefficient::VLeak, 0);
  for (nir::Values *values : {&leak, &i, &u, &p})
    values->assign(size, 0);
  map(
      leak.data(), size, [](float decay, float vLeak) { return (1 - decay) * vLeak; }, a.data(),
      v.data());
  if (tuning.terms->contains(Coefficient::VStart))
    fill(v, Coefficient::VStart, 0);
  drop.resize(size);
  map(drop.data(), size, [](float th) { return std::isinf(th) ? 0 : th; }, threshold.data());
}

bool Population::step(const float *input, float *output) {
  const bool fits = advance(input, output);
  if (shown.empty())
    return fits;
  llvm::copy(shown == "i" ? i : v, output);
  return true;
}

bool Population::advance(const float *input, float *output) {
  const auto integrate = [](float decay, float state, float gain, float x) {
    return decay * state + gain * x;
  };
  const auto integrateAndLeak = [](float decay, float state, float rest, float gain, float x) {
    return decay * state + rest + gain * x;
  };
  if (hasCurrent) {
    map(output, size, integrate, b.data(), i.data(), h.data(), input);
    map(i.data(), size, flushed, output);
    input = output;
  }
  map(u.data(), size, integrateAndLeak, a.data(), v.data(), leak.data(), g.data(), input);
  if (spikesAtAll)
    return spike(output);
  llvm::copy(u, output);
  map(v.data(), size, flushed, output);
  return true;
}

bool Population::spike(float *spikes) {
  bool fits = true;
  switch (tuning.timing) {
  case snn::ResetTiming::Delayed:
    reset(p.data());
    fits = fire(v.data(), spikes);
    std::copy_n(spikes, size, p.begin());
    break;
  case snn::ResetTiming::Immediate:
    fits = fire(u.data(), spikes);
    reset(spikes);
    break;
  case snn::ResetTiming::Guarded:
    map(
        v.data(), size,
        [](float now, float before, float th) {
          return before > th && !std::isinf(th) ? now - th : now;
        },
        u.data(), v.data(), threshold.data());
    fits = fire(v.data(), spikes);
    reset(spikes);
    break;
  }
  if (tuning.vMin)
    map(
        v.data(), size,
        [vMin = static_cast<float>(*tuning.vMin)](float x) { return flushed(maximum(x, vMin)); },
        v.data());
  else
    map(v.data(), size, flushed, v.data());
  return fits;
}

bool Population::fire(const float *voltages, float *spikes) const {
  const float *levels = threshold.data();
  if (tuning.fire == snn::Fire::Above) {
    map(spikes, size, [](float x, float th) { return x > th ? 1.0F : 0.0F; }, voltages, levels);
    return true;
  }
  if (tuning.fire != snn::Fire::Multi) {
    map(
        spikes, size, [](float x, float th) { return x >= th && th < INFINITY ? 1.0F : 0.0F; },
        voltages, levels);
    return true;
  }
  int32_t most = 0;
  for (size_t n = 0; n < size; ++n) {
    const auto count = static_cast<int32_t>(reference::minimum<float>(
        maximum<float>(voltages[n] / levels[n], 0), snn::kLargestCount + 1));
    spikes[n] = static_cast<float>(count);
    most = std::max(most, count);
  }
  return most <= snn::kLargestCount;
}

/// Computes the voltage `v` from `u`, its value before the reset.
void Population::reset(const float *spikes) {
  if (tuning.reset == snn::Reset::None)
    v = u;
  else if (tuning.reset == snn::Reset::Subtract)
    map(
        v.data(), size, [](float x, float s, float by) { return x - s * by; }, u.data(), spikes,
        drop.data());
  else
    map(
        v.data(), size, [](float x, float s, float rest) { return s > 0 ? rest : x; }, u.data(),
        spikes, vReset.data());
}

} // namespace snncc::identify
