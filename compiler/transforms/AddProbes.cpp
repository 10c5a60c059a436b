#include "compiler/transforms/OnlyScan.h"
#include "compiler/transforms/Passes.h"
#include "compiler/transforms/Probes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_ADDPROBES
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// Something with a name, and what is wanted of it.
struct Layer {
  Operation *op = nullptr;
  /// Its output is this over the divisor.
  Value frame;
  int64_t divisor = 1;
  bool wantsOutput = false;
  llvm::SetVector<StringRef> wantedVariables;

  SmallVector<StringRef> variables() const {
    auto cell = dyn_cast<CellOp>(op);
    return cell ? llvm::to_vector(cell.getStateNames().getAsValueRange<StringAttr>())
                : SmallVector<StringRef>();
  }
  bool isNeurons() const {
    return isa<CellOp>(op) && (!frameTypeOf(frame).isReal() || !variables().empty());
  }
};

/// By name, upstream first.
using Layers = llvm::MapVector<StringRef, Layer>;

/// Null unless the scan carries `frame`.
Value carriedFrom(ScanOp scan, Value frame) {
  for (const Value carried : scan.getCarriedFrames())
    if (scan.getCarrySource(carried) == frame)
      return carried;
  return nullptr;
}

/// Of two ops with one name, as an average's sum and its division, the later counts.
Layers findLayers(ScanOp scan) {
  Layers layers;
  for (Operation &op : scan.getBody()->without_terminator()) {
    const Value result = op.getResult(0);
    if (const auto label = op.getAttrOfType<LabelAttr>(kLabelName)) {
      if (const Value frame = label.getLate() ? carriedFrom(scan, result) : result)
        layers[label.getName()] = {.op = &op, .frame = frame, .divisor = label.getDivisor()};
    } else if (const auto name = op.getAttrOfType<StringAttr>("name")) {
      layers[name] = {.op = &op, .frame = result};
    }
  }
  return layers;
}

/// A layer's name may hold dots, so it is tried whole first.
LogicalResult select(Layers &layers, StringRef name, Location location) {
  if (name == "all") {
    for (Layer &layer : llvm::make_second_range(layers))
      layer.wantsOutput = true;
    return success();
  }
  if (auto *whole = layers.find(name); whole != layers.end()) {
    whole->second.wantsOutput = true;
    return success();
  }
  const auto [layerName, variable] = name.rsplit('.');
  auto *found = layers.find(layerName);
  if (found == layers.end()) {
    InFlightDiagnostic error = emitError(location, "--probe names '")
                               << name << "', but the output depends on no layer of that name";
    if (layers.empty())
      error.attachNote() << "no layer of this model has a name";
    else
      error.attachNote() << "the layers are " << llvm::join(llvm::make_first_range(layers), ", ");
    return error;
  }
  const SmallVector<StringRef> variables = found->second.variables();
  if (!llvm::is_contained(variables, variable)) {
    InFlightDiagnostic error = emitError(location, "--probe names '")
                               << name << "', but layer '" << layerName << "' has no state '"
                               << variable << "'";
    if (!variables.empty())
      error.attachNote() << "its state is " << llvm::join(variables, ", ");
    return error;
  }
  found->second.wantedVariables.insert(variable);
  return success();
}

/// A cell that does all that `cell` does, but gives the new value of one of its variables.
Value copyToShow(CellOp cell, size_t variable) {
  OpBuilder builder(cell.getContext());
  builder.setInsertionPointAfter(cell);
  auto copy = cast<CellOp>(builder.clone(*cell));
  copy.setName((cell.getName() + "." + cell.getStateVariables()[variable].name + " (probe)").str());
  copy->removeAttr(kLabelName);
  copy->setAttr(kCopyOfName, cell.getNameAttr());
  copy.getResult().setType(cell.getType().withKind(ValueKind::Real));
  copy.getNext().getOutputMutable().assign(copy.getNext().getState()[variable]);
  return copy;
}

Value withoutReshapes(Value frame) {
  while (auto reshape = frame.getDefiningOp<ReshapeOp>())
    frame = reshape.getInput();
  return frame;
}

/// A layer's state comes before its output, which that decides.
void appendProbes(ScanOp scan, StringRef name, const Layer &layer, SmallVector<Probe> &probes) {
  Builder builder(scan);
  const Value output = withoutReshapes(scan.getYield().getOutputs().front());
  const auto append = [&](Value frame, StringAttr variable, int64_t divisor) {
    probes.push_back(
        {frame, ProbeAttr::get(scan.getContext(), builder.getStringAttr(name), variable,
                               builder.getDenseI64ArrayAttr(frameTypeOf(frame).getShape()),
                               layer.isNeurons(), withoutReshapes(frame) == output && divisor == 1,
                               divisor, /*positions=*/{})});
  };
  for (const auto [index, variable] : llvm::enumerate(layer.variables()))
    if (layer.wantedVariables.contains(variable))
      append(copyToShow(cast<CellOp>(layer.op), index), builder.getStringAttr(variable), 1);
  if (layer.wantsOutput)
    append(layer.frame, /*variable=*/{}, layer.divisor);
}

struct AddProbes : impl::AddProbesBase<AddProbes> {
  using AddProbesBase::AddProbesBase;

  void runOnOperation() override {
    ScanOp scan = expectOnlyScan(getOperation());
    if (!scan)
      return signalPassFailure();
    Layers layers = findLayers(scan);
    for (const std::string &name : names)
      if (failed(select(layers, name, getOperation().getLoc())))
        return signalPassFailure();
    SmallVector<Probe> probes = probesOf(scan);
    for (const auto &[name, layer] : layers)
      appendProbes(scan, name, layer, probes);
    setProbes(scan, probes);
  }
};

} // namespace
} // namespace snncc
