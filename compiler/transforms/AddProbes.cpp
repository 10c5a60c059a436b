#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/CopyToShow.h"
#include "compiler/transforms/utils/OnlyScan.h"
#include "compiler/transforms/utils/SetProbes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_ADDPROBES
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// A named layer that can be probed, and which of its values are wanted.
struct Layer {
  /// This is null for the model's input and output.
  Operation *op = nullptr;
  /// The layer's output is `frame / divisor`. The frame is null if the output is delayed by a step
  /// and only the state is read.
  Value frame;
  int64_t divisor = 1;
  /// Its neurons are counted under another name.
  bool repeatsAnother = false;
  StringRef recordedAs;
  bool wantsOutput = false;
  llvm::SetVector<StringRef> wantedVariables;

  SmallVector<StringRef> variables() const { return stateNamesOf(op); }
  bool isNeurons() const {
    return isa_and_present<CellOp>(op) && !repeatsAnother &&
           (!variables().empty() || !frameTypeOf(frame).isReal());
  }
};

/// The key is the name. Upstream layers come first.
using Layers = llvm::MapVector<StringRef, Layer>;

/// Returns the scan's argument that holds the previous step of `frame`, or null.
Value carriedFrom(ScanOp scan, Value frame) {
  for (const Value carried : scan.getCarriedFrames())
    if (scan.getCarrySource(carried) == frame)
      return carried;
  return nullptr;
}

/// If two ops have one name, as an average's sum and its division do, the later one counts.
void addLayersOf(Operation &op, ScanOp scan, Layers &layers) {
  const auto label = op.getAttrOfType<LabelAttr>(kLabelName);
  const auto name = label ? label.getName() : op.getAttrOfType<StringAttr>("name");
  Layer layer{.op = &op,
              .frame =
                  label && label.getLate() ? carriedFrom(scan, op.getResult(0)) : op.getResult(0),
              .divisor = label ? label.getDivisor() : 1};
  if (!name || (!layer.frame && layer.variables().empty()))
    return;
  layers.erase(name);
  layers[name] = layer;
  layer.repeatsAnother = true;
  if (const auto aliases = op.getAttrOfType<ArrayAttr>(kAliasesName))
    for (const Attribute alias : aliases)
      if (const auto other = dyn_cast<StringAttr>(alias))
        layers.try_emplace(other, layer);
}

Layers findLayers(ScanOp scan) {
  Layers layers;
  layers["input"] = {.frame = scan.getInputFrames().front()};
  for (Operation &op : scan.getBody()->without_terminator())
    addLayersOf(op, scan, layers);
  layers.try_emplace("output", Layer{.frame = scan.getYield().getOutputs().front()});
  return layers;
}

/// A node of a nested graph also answers to a short name, unless another does. It is then recorded
/// under that name.
Layer *lookUp(Layers &layers, StringRef name) {
  if (auto *exact = layers.find(name); exact != layers.end())
    return &exact->second;
  SmallVector<Layer *> matches;
  for (auto &[path, layer] : layers)
    if (isShortFor(name, path))
      matches.push_back(&layer);
  if (matches.size() != 1)
    return nullptr;
  matches.front()->recordedAs = name;
  return matches.front();
}

/// A layer's name may hold dots, so it is tried whole first.
LogicalResult select(Layers &layers, StringRef name, Location location) {
  if (name == "all") {
    for (Layer &layer : llvm::make_second_range(layers))
      layer.wantsOutput |= layer.op && layer.frame;
    return success();
  }
  if (Layer *whole = lookUp(layers, name)) {
    if (!whole->frame)
      return emitError(location, "--probe names '")
             << name << "', but the output depends only on its state, such as '" << name << "."
             << whole->variables().front() << "'";
    whole->wantsOutput = true;
    return success();
  }
  const auto [layerName, variable] = name.rsplit('.');
  Layer *found = lookUp(layers, layerName);
  if (!found) {
    InFlightDiagnostic error = emitError(location, "--probe names '")
                               << name << "', but the output depends on no layer of that name";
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

/// A layer's state comes before its output, since the output follows from it.
void appendProbes(ScanOp scan, StringRef name, const Layer &layer, SmallVector<Probe> &probes) {
  Builder builder(scan);
  const Value output = withoutReshapes(scan.getYield().getOutputs().front());
  const auto append = [&](Value frame, StringAttr variable, int64_t divisor) {
    probes.push_back(
        {frame,
         ProbeAttr::get(scan.getContext(), builder.getStringAttr(name), variable, layer.isNeurons(),
                        withoutReshapes(frame) == output && divisor == 1, divisor)});
  };
  for (const StringRef variable : layer.variables())
    if (layer.wantedVariables.contains(variable))
      append(copyToShow(cast<CellOp>(layer.op), variable, name + "." + variable + " (probe)"),
             builder.getStringAttr(variable), 1);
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
      appendProbes(scan, layer.recordedAs.empty() ? name : layer.recordedAs, layer, probes);
    setProbes(scan, probes);
  }
};

} // namespace
} // namespace snncc
