// The built-in neurons, from the equations of snn.cuba_lif, snn.alif and snn.adlif.
#include "compiler/reference/Node.h"

#include "llvm/ADT/StringSwitch.h"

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
  /// A term without its coefficient is left out, since even adding a zero could change a sign.
  std::optional<Real> currentDecay, currentGain, decay, vLeak, gain, threshold, vReset, vMin;
  std::optional<Real> adaptDecay, adaptGain, adaptCoupling, vStart;
  std::optional<Firing> firing;
  snn::Adaptation adaptation = snn::Adaptation::None;

  Real a = 0; // The adaptation.
  Real i = 0; // The current.
  Real v = 0; // The membrane's voltage.
  Real p = 0; // The previous step's spikes.
  bool isAtStart = true;

  void reset() {
    a = i = p = 0;
    v = vStart.value_or(vLeak.value_or(0));
    isAtStart = true;
  }

  Real step(Real x) {
    // Tiny values are flushed between two steps, so `snn.state` still sees them.
    if (!std::exchange(isAtStart, false))
      for (Real *variable : {&a, &i, &v})
        *variable = flushed(*variable);
    Real th = threshold.value_or(0);
    if (adaptation == snn::Adaptation::Threshold)
      th += adapt();
    if (adaptation == snn::Adaptation::Current)
      x -= adapt();
    if (currentDecay)
      x = i = *currentDecay * i + (currentGain ? *currentGain * x : x);
    Real u = decay ? *decay * v : v;
    if (vLeak)
      u += (1 - *decay) * *vLeak;
    u += gain ? *gain * x : x;
    if (firing)
      return spike(u, th);
    v = u;
    return u;
  }

  Real adapt() {
    a = *adaptDecay * a + *adaptGain * p;
    if (adaptCoupling)
      a += *adaptCoupling * v;
    return a;
  }

  Real spike(Real u, Real th) {
    Real s = 0;
    switch (firing->timing) {
    case snn::ResetTiming::Delayed:
      v = afterReset(u, p, th);
      s = fire(v, th);
      break;
    case snn::ResetTiming::Immediate:
      s = fire(u, th);
      v = afterReset(u, s, th);
      break;
    case snn::ResetTiming::Guarded:
      s = fire(lowered(u, static_cast<Real>(v > th), th), th);
      v = afterReset(u, s, th);
      break;
    }
    if (vMin)
      v = maximum(v, *vMin);
    const Real output = firing->delaysOutput ? p : s;
    p = s;
    return output;
  }

  Real fire(Real u, Real th) const {
    if (*threshold == INFINITY)
      return 0;
    if (firing->fire == snn::Fire::Multi)
      return static_cast<Real>(toInt32(maximum<Real>(u / th, 0)));
    return firing->fire == snn::Fire::Above ? u > th : u >= th;
  }

  Real lowered(Real u, Real s, Real th) const { return std::isinf(*threshold) ? u : u - s * th; }

  Real afterReset(Real u, Real s, Real th) const {
    if (firing->reset == snn::Reset::Subtract)
      return lowered(u, s, th);
    return firing->reset == snn::Reset::Zero && s > 0 ? vReset.value_or(0) : u;
  }
};

template <typename Real> class Population final : public Node<Real> {
public:
  Population(snn::NeuronOpInterface op, const Parameters<Real> &parameters)
      : neurons(op.getOutput().getType().getSize()), spikes(neurons.size()) {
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
    bind(&Neuron<Real>::vStart, Coefficient::VStart);
    bind(&Neuron<Real>::vMin, Coefficient::VMin);
    bind(&Neuron<Real>::adaptDecay, Coefficient::AdaptDecay);
    bind(&Neuron<Real>::adaptGain, Coefficient::AdaptGain);
    bind(&Neuron<Real>::adaptCoupling, Coefficient::AdaptCoupling);
    for (Neuron<Real> &neuron : neurons)
      neuron.adaptation = op.getForm().adaptation;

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
    for (size_t n = 0; n < neurons.size(); ++n) {
      output[n] = neurons[n].step(inputs.front()[n]);
      spikes[n] = neurons[n].p;
    }
  }

  llvm::ArrayRef<Real> newest(llvm::ArrayRef<Real> output) const override {
    return neurons.front().firing ? llvm::ArrayRef(spikes) : output;
  }

  void readState(llvm::StringRef variable, Node<Real>::Output output) const override {
    Real Neuron<Real>::*const member = llvm::StringSwitch<Real Neuron<Real>::*>(variable)
                                           .Case("a", &Neuron<Real>::a)
                                           .Case("i", &Neuron<Real>::i)
                                           .Case("v", &Neuron<Real>::v)
                                           .Case("p", &Neuron<Real>::p);
    llvm::transform(neurons, output.begin(), std::mem_fn(member));
  }

private:
  std::vector<Neuron<Real>> neurons;
  Values<Real> spikes;
};

} // namespace

template <typename Real>
NodePtr<Real> makeNeuron(snn::NeuronOpInterface op, const Parameters<Real> &parameters) {
  return std::make_unique<Population<Real>>(op, parameters);
}

template NodePtr<float> makeNeuron(snn::NeuronOpInterface, const Parameters<float> &);
template NodePtr<double> makeNeuron(snn::NeuronOpInterface, const Parameters<double> &);

} // namespace snncc::reference
