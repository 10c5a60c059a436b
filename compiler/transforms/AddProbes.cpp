#include "compiler/transforms/OnlyScan.h"
#include "compiler/transforms/Passes.h"
#include "compiler/transforms/Probes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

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
  StringRef alias;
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

/// A node of a nested graph, "block/lif", also answers to "block.lif" and to "lif", unless another
/// does. It is then recorded under that name.
Layer *lookUp(Layers &layers, StringRef name) {
  if (auto *exact = layers.find(name); exact != layers.end())
    return &exact->second;
  SmallVector<Layer *> matches;
  for (auto &[path, layer] : layers) {
    std::string dotted = path.str();
    std::ranges::replace(dotted, '/', '.');
    if (dotted == name || path.ends_with(("/" + name).str()))
      matches.push_back(&layer);
  }
  if (matches.size() != 1)
    return nullptr;
  matches.front()->alias = name;
  return matches.front();
}

/// A layer's name may hold dots, so it is tried whole first.
LogicalResult select(Layers &layers, StringRef name, Location location) {
  if (name == "all") {
    for (Layer &layer : llvm::make_second_range(layers))
      layer.wantsOutput = true;
    return success();
  }
  if (Layer *whole = lookUp(layers, name)) {
    whole->wantsOutput = true;
    return success();
  }
  const auto [layerName, variable] = name.rsplit('.');
  Layer *found = lookUp(layers, layerName);
  if (!found) {
    InFlightDiagnostic error = emitError(location, "--probe names '")
                               << name << "', but the output depends on no layer of that name";
    if (layers.empty())
      error.attachNote() << "no layer of this model has a name";
    else
      error.attachNote() << "the layers are " << llvm::join(llvm::make_first_range(layers), ", ");
    return error;
  }
  const SmallVector<StringRef> variables = found->variables();
  if (!llvm::is_contained(variables, variable)) {
    InFlightDiagnostic error = emitError(location, "--probe names '")
                               << name << "', but layer '" << layerName << "' has no state '"
                               << variable << "'";
    if (!variables.empty())
      error.attachNote() << "its state is " << llvm::join(variables, ", ");
    return error;
  }
  found->wantedVariables.insert(variable);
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
      appendProbes(scan, layer.alias.empty() ? name : layer.alias, layer, probes);
    setProbes(scan, probes);
  }
};

} // namespace
} // namespace snncc
