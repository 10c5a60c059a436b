#include "compiler/transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_EXPANDNEURONS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// Writes one neuron's equations into a cell.
class NeuronExpander {
public:
  explicit NeuronExpander(NeuronOpInterface neuron)
      : neuron(neuron), firing(neuron.getFiringAttr()), builder(neuron.getLoc(), neuron) {}

  Value expand() {
    createCell();
    builder.setInsertionPointToStart(cell.getBody());

    Value drive = cell.getInputArguments().front();
    SmallVector<Value> nextState;
    if (neuron.getForm().currentBased) {
      const Value kept = times(Coefficient::CurrentDecay, state("i"));
      drive = add(kept, times(Coefficient::CurrentGain, drive));
      nextState.push_back(drive);
    }
    Value adaptation;
    if (keeps("a")) {
      nextState.push_back(adaptation = adapt());
      if (neuron.getForm().adaptation == Adaptation::Current)
        drive = builder.create<arith::SubFOp>(drive, adaptation);
    }
    Value u = times(Coefficient::Decay, state("v"));
    if (leakPerStep)
      u = add(u, scalar(leakPerStep));
    u = add(u, times(Coefficient::Gain, drive));

    const auto [output, v] = firing ? fireAndReset(u, adaptation) : std::pair(u, u);
    nextState.push_back(v);
    if (keeps("p"))
      nextState.push_back(toReal(output));
    builder.create<NextOp>(output, nextState);
    return cell;
  }

private:
  bool keeps(StringRef variable) { return llvm::is_contained(neuron.getStateNames(), variable); }

  void createCell() {
    const OpFoldResult zero = builder.getF32FloatAttr(0);
    const OpFoldResult vLeak = neuron.getCoefficient(Coefficient::VLeak);
    OpFoldResult vStart = neuron.getCoefficient(Coefficient::VStart);
    if (!vStart)
      vStart = vLeak ? vLeak : zero;
    SmallVector<StateVariable> variables;
    for (const StringRef name : neuron.getStateNames())
      variables.push_back({name, name == "v" ? vStart : zero});

    SetVector<Value> params;
    if (vLeak)
      params.insert(leakPerStep = createLeakPerStep(vLeak));
    for (const NamedAttribute entry : neuron.getCoefficients()) {
      const Coefficient coefficient = *symbolizeCoefficient(entry.getName());
      if (auto param = dyn_cast<Value>(neuron.getCoefficient(coefficient));
          param && coefficient != Coefficient::VLeak && coefficient != Coefficient::VStart)
        params.insert(param);
    }
    cell = builder.create<CellOp>(neuron.getOutput().getType(), neuron.getName(), neuron.getInput(),
                                  params.getArrayRef(), variables);
  }

  /// (1 - decay) * v_leak is the same at every step, so it is written before the scan.
  Value createLeakPerStep(OpFoldResult vLeak) {
    ImplicitLocOpBuilder outside(neuron.getLoc(), neuron->getParentOfType<ScanOp>());
    const auto tensor = [&](OpFoldResult value) -> Value {
      if (auto param = dyn_cast<Value>(value))
        return param;
      const RankedTensorType type = neuron.getOutput().getType().getParameterType();
      return outside.create<arith::ConstantOp>(
          DenseElementsAttr::get(type, cast<Attribute>(value)));
    };
    const Value one = tensor(outside.getF32FloatAttr(1));
    const Value share =
        outside.create<arith::SubFOp>(one, tensor(neuron.getCoefficient(Coefficient::Decay)));
    return outside.create<arith::MulFOp>(share, tensor(vLeak));
  }

  Value adapt() {
    const Value kept = times(Coefficient::AdaptDecay, state("a"));
    const Value raised = add(kept, times(Coefficient::AdaptGain, state("p")));
    if (!neuron.getCoefficient(Coefficient::AdaptCoupling))
      return raised;
    return add(raised, times(Coefficient::AdaptCoupling, state("v")));
  }

  /// Returns the spike and the new membrane.
  std::pair<Value, Value> fireAndReset(Value u, Value adaptation) {
    threshold = baseThreshold = scalar(neuron.getCoefficient(Coefficient::Threshold));
    if (neuron.getForm().adaptation == Adaptation::Threshold)
      threshold = add(threshold, adaptation);
    Value spike;
    Value v;
    switch (firing.getTiming()) {
    case ResetTiming::Delayed:
      v = reset(u, state("p"));
      spike = fire(v);
      break;
    case ResetTiming::Immediate:
      spike = fire(u);
      v = reset(u, spike);
      break;
    case ResetTiming::Guarded:
      spike = fire(subtractThreshold(u, above(state("v"), threshold)));
      v = reset(u, spike);
      break;
    }
    if (const OpFoldResult vMin = neuron.getCoefficient(Coefficient::VMin))
      v = builder.create<arith::MaximumFOp>(v, scalar(vMin));
    return {spike, v};
  }

  Value fire(Value u) {
    switch (firing.getFire()) {
    case Fire::Above:
      return above(u, threshold);
    case Fire::AtLeast:
      return reaches(u);
    case Fire::Multi:
      // From zero up, the conversion's truncation is the floor.
      const Value quotient = builder.create<arith::DivFOp>(u, threshold);
      return builder.create<arith::FPToSIOp>(builder.getI32Type(),
                                             builder.create<arith::MaximumFOp>(quotient, zero()));
    }
    llvm_unreachable("unknown way to fire");
  }

  /// Not even an infinite membrane reaches a threshold of infinity.
  Value reaches(Value u) {
    const Value isReached = builder.create<arith::CmpFOp>(arith::CmpFPredicate::OGE, u, threshold);
    if (!mayBeInfinite())
      return isReached;
    return builder.create<arith::AndIOp>(isReached, belowInfinity(baseThreshold));
  }

  Value reset(Value u, Value spike) {
    if (firing.getReset() == Reset::None)
      return u;
    if (firing.getReset() == Reset::Subtract)
      return subtractThreshold(u, spike);
    Value fired = spike;
    if (!spike.getType().isInteger(1)) {
      const Value count = toReal(spike);
      fired = above(count, zero());
    }
    const OpFoldResult vReset = neuron.getCoefficient(Coefficient::VReset);
    return builder.create<arith::SelectOp>(fired, vReset ? scalar(vReset) : zero(), u);
  }

  /// An infinite threshold counts as zero here, since no spike times infinity would be NaN.
  Value subtractThreshold(Value u, Value spike) {
    if (!drop && mayBeInfinite()) {
      const Value isFinite = belowInfinity(builder.create<math::AbsFOp>(baseThreshold));
      drop = builder.create<arith::SelectOp>(isFinite, threshold, zero());
    }
    const Value count = toReal(spike);
    return builder.create<arith::SubFOp>(
        u, builder.create<arith::MulFOp>(count, drop ? drop : threshold));
  }

  /// A parameter's present values say nothing, because another weight file may replace them.
  bool mayBeInfinite() {
    const auto literal = dyn_cast<Attribute>(neuron.getCoefficient(Coefficient::Threshold));
    return !literal || cast<FloatAttr>(literal).getValue().isInfinity();
  }

  Value belowInfinity(Value value) {
    const Value infinity = scalar(builder.getF32FloatAttr(INFINITY));
    return builder.create<arith::CmpFOp>(arith::CmpFPredicate::OLT, value, infinity);
  }

  /// `value` itself where the neuron leaves the coefficient out.
  Value times(Coefficient coefficient, Value value) {
    const OpFoldResult factor = neuron.getCoefficient(coefficient);
    return factor ? builder.create<arith::MulFOp>(scalar(factor), value) : value;
  }

  Value add(Value a, Value b) { return builder.create<arith::AddFOp>(a, b); }

  Value above(Value a, Value b) {
    return builder.create<arith::CmpFOp>(arith::CmpFPredicate::OGT, a, b);
  }

  Value toReal(Value spike) {
    if (spike.getType().isInteger(1))
      return builder.create<arith::UIToFPOp>(builder.getF32Type(), spike);
    if (spike.getType().isInteger())
      return builder.create<arith::SIToFPOp>(builder.getF32Type(), spike);
    return spike;
  }

  Value zero() { return scalar(builder.getF32FloatAttr(0)); }

  /// A literal, or this neuron's element of a parameter.
  Value scalar(OpFoldResult value) {
    if (auto literal = dyn_cast<Attribute>(value))
      return builder.create<arith::ConstantOp>(cast<FloatAttr>(literal));
    const OperandRange params = cell.getParams();
    return cell.getParamArguments()[llvm::find(params, cast<Value>(value)) - params.begin()];
  }

  Value state(StringRef name) {
    const ArrayAttr names = cell.getStateNames();
    return cell.getStateArguments()[llvm::find(names, builder.getStringAttr(name)) - names.begin()];
  }

  NeuronOpInterface neuron;
  FiringAttr firing;
  ImplicitLocOpBuilder builder;
  CellOp cell;
  Value leakPerStep;
  Value baseThreshold; // Without the adaptation.
  Value threshold;
  Value drop; // What a spike subtracts, where that may differ from the threshold.
};

struct ExpandNeurons : impl::ExpandNeuronsBase<ExpandNeurons> {
  void runOnOperation() override {
    getOperation().walk([](NeuronOpInterface neuron) {
      Value output = NeuronExpander(neuron).expand();
      Operation *cell = output.getDefiningOp();
      cell->setDiscardableAttrs(neuron->getDiscardableAttrDictionary());
      // The state belongs to the cell, even if the output is carried.
      neuron.getOutput().replaceUsesWithIf(
          output, [](OpOperand &use) { return isa<StateOp>(use.getOwner()); });
      auto label = neuron->getAttrOfType<LabelAttr>(kLabelName);
      if (const FiringAttr firing = neuron.getFiringAttr(); firing && firing.getDelaysOutput()) {
        output = neuron->getParentOfType<ScanOp>().carry(output);
        const StringAttr name = label ? label.getName() : cast<CellOp>(cell).getNameAttr();
        cell->setAttr(kLabelName, LabelAttr::get(cell->getContext(), name,
                                                 label ? label.getDivisor() : 1, /*late=*/true));
      }
      neuron.getOutput().replaceAllUsesWith(output);
      neuron.erase();
    });
  }
};

} // namespace
} // namespace snncc
