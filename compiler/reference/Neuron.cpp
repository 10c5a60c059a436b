// The six built-in neurons, from the equations of snn.cuba_lif.
#include "compiler/reference/Node.h"

#include <optional>

namespace snncc::reference {
namespace {

using snn::Coefficient;

struct Firing {
  snn::Fire fire;
  snn::Reset reset;
  snn::ResetTiming timing;
  bool delaysOutput;
};

template <typename Real> struct Neuron {
  /// An absent coefficient takes its term with it: even adding a zero could change a sign.
  std::optional<Real> currentDecay, currentGain, decay, vLeak, gain, threshold, vReset, vMin;
  std::optional<Firing> firing;

  Real i = 0; // The current.
  Real v = 0; // The membrane's voltage.
  Real p = 0; // The previous step's spikes.

  void reset() {
    i = p = 0;
    v = vLeak.value_or(0);
  }

  Real step(Real x) {
    if (currentDecay) {
      x = *currentDecay * i + (currentGain ? *currentGain * x : x);
      i = flushed(x);
    }
    Real u = decay ? *decay * v : v;
    if (vLeak)
      u += (1 - *decay) * *vLeak;
    u += gain ? *gain * x : x;
    if (firing)
      return spike(u);
    v = flushed(u);
    return u;
  }

  Real spike(Real u) {
    Real s = 0;
    switch (firing->timing) {
    case snn::ResetTiming::Delayed:
      v = afterReset(u, p);
      s = fire(v);
      break;
    case snn::ResetTiming::Immediate:
      s = fire(u);
      v = afterReset(u, s);
      break;
    case snn::ResetTiming::Guarded:
      s = fire(u - *threshold * static_cast<Real>(v > *threshold));
      v = afterReset(u, s);
      break;
    }
    v = flushed(vMin ? maximum(v, *vMin) : v);
    const Real output = firing->delaysOutput ? p : s;
    p = s;
    return output;
  }

  Real fire(Real u) const {
    if (firing->fire == snn::Fire::Multi)
      return static_cast<Real>(toInt32(maximum<Real>(u / *threshold, 0)));
    return firing->fire == snn::Fire::Above ? u > *threshold : u >= *threshold;
  }

  Real afterReset(Real u, Real s) const {
    if (firing->reset == snn::Reset::Subtract)
      return u - s * *threshold;
    return s > 0 ? vReset.value_or(0) : u;
  }
};

template <typename Real> class Population final : public Node<Real> {
public:
  Population(snn::NeuronOpInterface op, const Parameters<Real> &parameters)
      : neurons(op.getOutput().getType().getSize()) {
    const auto bind = [&](std::optional<Real> Neuron<Real>::*member, Coefficient coefficient) {
      const Values<Real> values =
          parameters.perNeuron(op.getCoefficient(coefficient), op.getOutput().getType());
      for (size_t n = 0; n < values.size(); ++n)
        neurons[n].*member = values[n];
    };
    bind(&Neuron<Real>::currentDecay, Coefficient::CurrentDecay);
    bind(&Neuron<Real>::currentGain, Coefficient::CurrentGain);
    bind(&Neuron<Real>::decay, Coefficient::Decay);
    bind(&Neuron<Real>::vLeak, Coefficient::VLeak);
    bind(&Neuron<Real>::gain, Coefficient::Gain);
    bind(&Neuron<Real>::threshold, Coefficient::Threshold);
    bind(&Neuron<Real>::vReset, Coefficient::VReset);
    bind(&Neuron<Real>::vMin, Coefficient::VMin);

    if (const snn::FiringAttr firing = op.getFiringAttr())
      for (Neuron<Real> &neuron : neurons)
        neuron.firing = Firing{firing.getFire(), firing.getReset(), firing.getTiming(),
                               firing.getDelaysOutput()};
  }

  void reset() override {
    for (Neuron<Real> &neuron : neurons)
      neuron.reset();
  }

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    for (size_t n = 0; n < neurons.size(); ++n)
      output[n] = neurons[n].step(inputs.front()[n]);
  }

private:
  std::vector<Neuron<Real>> neurons;
};

} // namespace

template <typename Real>
NodePtr<Real> makeNeuron(snn::NeuronOpInterface op, const Parameters<Real> &parameters) {
  return std::make_unique<Population<Real>>(op, parameters);
}

template NodePtr<float> makeNeuron(snn::NeuronOpInterface, const Parameters<float> &);
template NodePtr<double> makeNeuron(snn::NeuronOpInterface, const Parameters<double> &);

} // namespace snncc::reference
