// A model and its parameters.
#include "dialect/Ops.h"
#include "dialect/Syntax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace snncc::snn {
namespace {

bool isRealTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getElementType().isF32();
}

bool isOversized(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape())
    return false;
  double size = 1; // The product may overflow an integer.
  for (const int64_t extent : tensor.getShape())
    size *= static_cast<double>(extent);
  return size > kLargestParameter;
}

LogicalResult verifyParts(ModelOp model, StringRef role, DictionaryAttr parts, SeqType whole) {
  if (!parts)
    return success();
  int64_t size = 0;
  for (const NamedAttribute part : parts) {
    const auto type = dyn_cast<TypeAttr>(part.getValue());
    const auto frame = type ? dyn_cast<FrameType>(type.getValue()) : nullptr;
    // An input is checked against one kind; an output's parts may be of narrower ones.
    if (!frame ||
        (role == "inputs" ? frame.getKind() != whole.getKind() : frame.getKind() > whole.getKind()))
      return model.emitOpError("needs a frame type of the right kind for ") << part.getName();
    size += frame.getSize();
  }
  if (whole.getShape() != ArrayRef(size))
    return model.emitOpError("has ") << role << " of " << size << " values, which is not " << whole;
  return success();
}

LogicalResult verifyReduced(ModelOp model) {
  for (const Attribute name : model.getReduced().value_or(ArrayAttr::get(model.getContext(), {})))
    if (!model.getOutputs() || !model.getOutputsAttr().contains(cast<StringAttr>(name)))
      return model.emitOpError("says that ") << name << " is reduced, but has no such output";
  return success();
}

LogicalResult verifyClip(ModelOp model) {
  const ValueKind kind = model.getInput().getType().getKind();
  const int64_t most = kind == ValueKind::Spikes ? 1 : kLargestCount;
  if (model.getBinning() && kind != ValueKind::Real && model.getBinning()->getClip() > most)
    return model.emitOpError("clips its events at ")
           << model.getBinning()->getClip() << ", but its input holds 0 to " << most;
  return success();
}

/// Names tell layers apart in messages and recordings.
LogicalResult verifyLayerNames(ModelOp model) {
  llvm::StringMap<Operation *> layers;
  const WalkResult walk = model.walk([&](Operation *op) {
    auto name = op->getAttrOfType<StringAttr>("name");
    if (!name || isa<ParamOp>(op) || (name.empty() && isa<MapOp>(op)))
      return WalkResult::advance();
    const auto [first, isNew] = layers.try_emplace(name, op);
    if (isNew)
      return WalkResult::advance();
    op->emitError("two layers are named ").append(name).attachNote(first->second->getLoc())
        << "this is the first";
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

} // namespace

bool isParameterArithmetic(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isRealTensor(constant.getType()) && isa<DenseElementsAttr>(constant.getValue());
  if (isa<HannWindowOp, FourierBasisOp, MelFiltersOp>(op))
    return true;
  return isa<ClipOp, TransposeOp, arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             arith::NegFOp, arith::MinimumFOp, arith::MaximumFOp, math::AbsFOp, math::SqrtOp,
             math::ExpOp, math::LogOp, math::TanhOp>(op) &&
         isRealTensor(op->getResult(0).getType());
}

bool isMadeByCompiler(Operation *op) {
  const auto statesFacts = [](Type type) {
    const auto frame = dyn_cast<FrameType>(type);
    return frame && frame != frame.withKind(frame.getKind());
  };
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getProbes() || scan.isTraining() ||
           llvm::any_of(scan.getBody()->getArgumentTypes(), statesFacts);
  return isa<CoreOpInterface, LayerOp, LoopOp, TapeOp, OuterOp>(op) ||
         llvm::any_of(op->getResultTypes(), statesFacts);
}

void ModelOp::build(OpBuilder &builder, OperationState &state, StringRef name, SeqType input,
                    SeqType output) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.setSymName(builder.getStringAttr(name));
  properties.setOutputType(TypeAttr::get(output));
  state.addRegion()->emplaceBlock().addArgument(input, state.location);
}

ScanOp ModelOp::getOnlyScan() {
  auto scans = getOps<ScanOp>();
  return llvm::hasSingleElement(scans) ? *scans.begin() : nullptr;
}

bool ModelOp::isReduced(StringRef part) {
  const ArrayAttr names = getReducedAttr();
  if (!names || names.empty())
    return names != nullptr;
  if (!part.empty())
    return llvm::is_contained(names.getAsValueRange<StringAttr>(), part);
  return llvm::all_of(getOutputsAttr(), [&](NamedAttribute each) {
    return llvm::is_contained(names, each.getName());
  });
}

ParseResult ModelOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  OpAsmParser::Argument input;
  SeqType output;
  if (parser.parseSymbolName(properties.sym_name) || parser.parseLParen() ||
      parser.parseArgument(input, /*allowType=*/true) || parser.parseRParen() ||
      parser.parseArrow() || parser.parseType(output))
    return failure();
  properties.setOutputType(TypeAttr::get(output));
  if (succeeded(parser.parseOptionalKeyword("inputs")) && parser.parseAttribute(properties.inputs))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("outputs")) &&
      parser.parseAttribute(properties.outputs))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("reduced"))) {
    properties.reduced = parser.getBuilder().getArrayAttr({});
    if (const OptionalParseResult names = parser.parseOptionalAttribute(properties.reduced);
        names.has_value() && failed(*names))
      return failure();
  }
  if (succeeded(parser.parseOptionalKeyword("weights")) &&
      parser.parseAttribute(properties.weights))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("binning")) &&
      parser.parseCustomAttributeWithFallback(properties.binning))
    return failure();
  return parseBody(parser, *state.addRegion(), input, ReturnOp::getOperationName());
}

void ModelOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  printer.printRegionArgument(getBody()->getArgument(0));
  printer << ") -> " << Type(getOutputType()) << ' ';
  if (getInputs())
    printer << "inputs " << getInputsAttr() << ' ';
  if (getOutputs())
    printer << "outputs " << getOutputsAttr() << ' ';
  if (getReduced())
    printer << "reduced ";
  if (getReduced() && !getReduced()->empty())
    printer << getReducedAttr() << ' ';
  if (getWeights())
    printer << "weights " << getWeightsAttr() << ' ';
  if (getBinning()) {
    printer << "binning";
    printer.printStrippedAttrOrType(getBinningAttr());
    printer << ' ';
  }
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

LogicalResult ModelOp::verifyRegions() {
  if (getBody()->getNumArguments() != 1 || !isa<SeqType>(getBody()->getArgument(0).getType()))
    return emitOpError("takes one sequence, as in (%in: !snn.seq<128 x spikes>)");
  for (Operation &op : *getBody()) {
    if (llvm::any_of(op.getResultTypes(), isOversized))
      return op.emitOpError("gives more than ") << kLargestParameter << " values";
    if (!isa<ParamOp, ScanOp, ReturnOp>(op) && !isParameterArithmetic(&op))
      return op.emitOpError("cannot stand in a model, which holds parameters, arithmetic on "
                            "their f32 tensors, and scans");
  }
  return failure(failed(verifyClip(*this)) ||
                 failed(verifyParts(*this, "inputs", getInputsAttr(), getInput().getType())) ||
                 failed(verifyParts(*this, "outputs", getOutputsAttr(), getOutputType())) ||
                 failed(verifyReduced(*this)) || failed(verifyLayerNames(*this)));
}

LogicalResult ReturnOp::verify() {
  const SeqType declared = getParentOp().getOutputType();
  if (getOutput().getType() != declared)
    return emitOpError("gives ") << getOutput().getType() << ", but the model declares "
                                 << declared;
  return success();
}

void ParamOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  std::string name = getName().str();
  std::ranges::replace(name, '/', '.'); // The printer would spell a slash in hexadecimal.
  setName(getResult(), name);
}

LogicalResult ParamOp::verify() {
  const ElementsAttr value = getValueAttr();
  if (value && (!isa<DenseElementsAttr>(value) || value.getType() != getType()))
    return emitOpError("needs a dense value of type ") << getType();
  return success();
}

LogicalResult ClipOp::verify() {
  if (!(getLow() <= getHigh()))
    return emitOpError("has a lower limit above its upper one");
  return success();
}

LogicalResult TransposeOp::verify() {
  const ArrayRef<int64_t> shape = getInput().getType().getShape();
  if (shape.size() != 2 || !llvm::equal(llvm::reverse(shape), getType().getShape()))
    return emitOpError("turns a matrix [a, b] into [b, a], not ")
           << getInput().getType() << " into " << getType();
  return success();
}

} // namespace snncc::snn
