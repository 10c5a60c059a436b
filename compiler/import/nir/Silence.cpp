#include "compiler/import/nir/Silence.h"

#include <cmath>

using namespace mlir;

namespace snncc::nir {
namespace {

using snn::Coefficient;

auto elementsOf(Value param) {
  return cast<DenseElementsAttr>(*param.getDefiningOp<snn::ParamOp>().getValue())
      .getValues<float>();
}

/// Adds the most that `term` gives each neuron in a step, or infinity where that is unknown.
void addLargestDrive(Value term, std::vector<double> &drives) {
  Operation *op = term.getDefiningOp();
  if (!isa_and_present<snn::LinearOp, snn::ConvOp>(op) ||
      snn::frameTypeOf(op->getOperand(0)).isReal()) {
    for (double &drive : drives)
      drive += snn::frameTypeOf(term).isReal() ? INFINITY : 1;
    return;
  }
  const auto weights = elementsOf(op->getOperand(1));
  std::vector<double> channels(snn::frameTypeOf(term).getShape().front());
  if (op->getNumOperands() > 2)
    llvm::copy(elementsOf(op->getOperand(2)), channels.begin());
  const size_t perChannel = weights.size() / channels.size();
  for (const auto [index, weight] : llvm::enumerate(weights))
    channels[isa<snn::ConvOp>(op) ? index / perChannel : index % channels.size()] +=
        std::max(weight, 0.0F);
  for (const auto [neuron, drive] : llvm::enumerate(drives))
    drive += channels[neuron / (drives.size() / channels.size())];
}

double coefficientOf(snn::NeuronOpInterface neuron, Coefficient which, size_t index,
                     double absent) {
  const OpFoldResult value = neuron.getCoefficient(which);
  if (!value)
    return absent;
  if (auto param = dyn_cast<Value>(value))
    return elementsOf(param)[index];
  return cast<FloatAttr>(cast<Attribute>(value)).getValueAsDouble();
}

/// The most that `state = decay * state + gain * drive` reaches from zero.
double largestState(double decay, double gain, double drive) {
  if (gain < 0)
    return INFINITY;
  return gain == 0 || drive <= 0 ? 0 : gain * drive / (1 - decay);
}

} // namespace

bool staysBelowThreshold(snn::NeuronOpInterface neuron) {
  if (!neuron.getForm().spiking)
    return false;
  std::vector<double> drives(neuron.getInput().getType().getSize());
  auto sum = neuron.getInput().getDefiningOp<snn::AddOp>();
  for (const Value term : sum ? sum.getTerms() : neuron->getOperands().take_front())
    addLargestDrive(term, drives);

  return llvm::all_of(llvm::seq(drives.size()), [&](size_t index) {
    const auto get = [&](Coefficient which, double absent) {
      return coefficientOf(neuron, which, index, absent);
    };
    const double current = largestState(get(Coefficient::CurrentDecay, 0),
                                        get(Coefficient::CurrentGain, 1), drives[index]);
    const double rest = std::max({get(Coefficient::VLeak, 0), get(Coefficient::VMin, -INFINITY),
                                  get(Coefficient::VStart, -INFINITY)});
    return rest + largestState(get(Coefficient::Decay, 1), get(Coefficient::Gain, 1), current) <
           get(Coefficient::Threshold, 0);
  });
}

} // namespace snncc::nir
