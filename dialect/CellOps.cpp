// The general neuron.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"
#include "dialect/Syntax.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::snn {
namespace {

Type scalarTypeOf(FrameType frame) {
  Builder builder(frame.getContext());
  switch (frame.getKind()) {
  case ValueKind::Spikes:
    return builder.getI1Type();
  case ValueKind::Counts:
    return builder.getI32Type();
  case ValueKind::Real:
    return builder.getF32Type();
  }
  llvm_unreachable("unknown kind");
}

/// A cell holds only what gives the same bits on every processor.
LogicalResult verifyScalarOp(Operation &op) {
  if (!isa<arith::ConstantOp, arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
           arith::NegFOp, arith::MinimumFOp, arith::MaximumFOp, arith::CmpFOp, arith::SelectOp,
           arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::UIToFPOp, arith::SIToFPOp,
           arith::FPToSIOp, math::AbsFOp, math::SqrtOp, math::FloorOp, math::CeilOp, math::ExpOp,
           math::TanhOp, math::LogOp, math::SinOp, math::CosOp, math::ErfOp, math::PowFOp>(op))
    return op.emitOpError("cannot stand in a cell");
  const Type type = op.getResult(0).getType();
  if (!type.isF32() && !type.isSignlessInteger(32) && !type.isSignlessInteger(1))
    return op.emitOpError("gives ") << type << ", but a cell computes on f32, i32 and i1";
  if (isa<arith::FPToSIOp>(op) && !type.isSignlessInteger(32))
    return op.emitOpError("must give an i32 in a cell");
  if (auto relaxed = dyn_cast<arith::ArithFastMathInterface>(op))
    if (relaxed.getFastMathFlagsAttr().getValue() != arith::FastMathFlags::none)
      return op.emitOpError("has fast-math flags, but a cell runs exactly as written");
  return success();
}

/// `keyword(element, ...)`, or nothing.
ParseResult parseOptionalList(OpAsmParser &parser, StringRef keyword,
                              function_ref<ParseResult()> parseElement) {
  if (failed(parser.parseOptionalKeyword(keyword)))
    return success();
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseElement);
}

void printOptionalList(OpAsmPrinter &printer, StringRef keyword, size_t size,
                       function_ref<void(size_t)> printElement) {
  if (size == 0)
    return;
  printer << ' ' << keyword << '(';
  llvm::interleaveComma(llvm::seq(size), printer, printElement);
  printer << ')';
}

void setProperties(OperationState &state, StringRef name, size_t inputs, size_t params,
                   ArrayRef<StringRef> stateNames, ArrayRef<Attribute> initialLiterals) {
  Builder builder(state.getContext());
  auto &properties = state.getOrAddProperties<CellOp::Properties>();
  properties.setName(builder.getStringAttr(name));
  properties.setStateNames(builder.getStrArrayAttr(stateNames));
  properties.setInitialLiterals(builder.getArrayAttr(initialLiterals));
  properties.operandSegmentSizes = {static_cast<int32_t>(inputs), static_cast<int32_t>(params),
                                    static_cast<int32_t>(state.operands.size() - inputs - params)};
}

} // namespace

void CellOp::build(OpBuilder &builder, OperationState &state, FrameType output, StringRef name,
                   ValueRange inputs, ValueRange params, ArrayRef<StateVariable> variables) {
  state.addTypes(output);
  state.addOperands(inputs);
  state.addOperands(params);
  SmallVector<StringRef> names;
  SmallVector<Attribute> literals;
  for (const StateVariable &variable : variables) {
    auto operand = dyn_cast<Value>(variable.initial);
    if (operand)
      state.addOperands(operand);
    names.push_back(variable.name);
    literals.push_back(operand ? builder.getUnitAttr() : cast<Attribute>(variable.initial));
  }
  setProperties(state, name, inputs.size(), params.size(), names, literals);

  Block &body = state.addRegion()->emplaceBlock();
  while (body.getNumArguments() < inputs.size() + params.size() + variables.size())
    body.addArgument(builder.getF32Type(), state.location);
}

SmallVector<StateVariable> CellOp::getStateVariables() {
  SmallVector<StateVariable> variables;
  auto operand = getInitialParams().begin();
  for (const auto [name, literal] : llvm::zip_equal(getStateNames(), getInitialLiterals()))
    variables.push_back({cast<StringAttr>(name).getValue(),
                         isa<UnitAttr>(literal) ? OpFoldResult(*operand++) : literal});
  return variables;
}

NextOp CellOp::getNext() { return cast<NextOp>(getBody()->getTerminator()); }

void CellOp::getAsmBlockArgumentNames(Region & /*region*/, OpAsmSetValueNameFn setName) {
  for (const auto [argument, name] : llvm::zip_equal(getStateArguments(), getStateNames()))
    setName(argument, cast<StringAttr>(name));
}

ParseResult CellOp::parse(OpAsmParser &parser, OperationState &state) {
  std::string name;
  SmallVector<Binding> inputs;
  if (parser.parseString(&name) || parseBindings(parser, inputs))
    return failure();
  SmallVector<OpAsmParser::Argument> arguments;
  for (const Binding &input : inputs) {
    arguments.push_back(input.argument);
    if (parser.resolveOperand(input.operand, input.type, state.operands))
      return failure();
  }

  SmallVector<NeuronParameter> params;
  const auto parseParam = [&] {
    return failure(parser.parseArgument(arguments.emplace_back()) || parser.parseEqual() ||
                   parseNeuronParameter(parser, params.emplace_back()));
  };
  SmallVector<StringRef> names;
  SmallVector<Attribute> literals;
  SmallVector<NeuronParameter> initialParams;
  const auto parseVariable = [&] {
    return failure(parser.parseKeyword(&names.emplace_back()) || parser.parseColon() ||
                   parser.parseArgument(arguments.emplace_back()) || parser.parseEqual() ||
                   parseLiteralOrOperand(parser, literals.emplace_back(), initialParams));
  };
  FrameType output;
  if (parseOptionalList(parser, "params", parseParam) ||
      parseOptionalList(parser, "state", parseVariable) || parser.parseArrow() ||
      parser.parseCustomTypeWithFallback(output) ||
      resolveNeuronParameters(parser, params, output, state.operands) ||
      resolveNeuronParameters(parser, initialParams, output, state.operands))
    return failure();
  state.addTypes(output);
  setProperties(state, name, inputs.size(), params.size(), names, literals);

  for (OpAsmParser::Argument &argument : arguments)
    argument.type = parser.getBuilder().getF32Type();
  return failure(parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
                 parser.parseRegion(*state.addRegion(), arguments));
}

void CellOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getNameAttr() << ' ';
  printBindings(printer, getInputArguments(), getInputs());
  printOptionalList(printer, "params", getParams().size(), [&](size_t index) {
    printer << getParamArguments()[index] << " = ";
    printLiteralOrOperand(printer, getParams()[index], getType());
  });
  const SmallVector<StateVariable> variables = getStateVariables();
  printOptionalList(printer, "state", variables.size(), [&](size_t index) {
    printer << variables[index].name << ": " << getStateArguments()[index] << " = ";
    printLiteralOrOperand(printer, variables[index].initial, getType());
  });
  printer << " -> ";
  getType().print(printer);
  printer.printOptionalAttrDictWithKeyword((*this)->getDiscardableAttrDictionary().getValue());
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

LogicalResult CellOp::verifyRegions() {
  if (getInputs().empty())
    return emitOpError("needs an input");
  for (const Value input : getInputs())
    if (failed(verifyBroadcast(*this, "an input", frameTypeOf(input).getShape(),
                               getType().getShape())))
      return failure();
  for (const Type param : getParams().getTypes())
    if (failed(verifyBroadcast(*this, "a parameter", cast<RankedTensorType>(param).getShape(),
                               getType().getShape())))
      return failure();

  if (getStateNames().size() != getInitialLiterals().size())
    return emitOpError("needs an initial value for each state variable");
  if (failed(verifyLiteralsAndOperands(*this, getInitialLiterals().getValue(), getInitialParams(),
                                       getType())))
    return failure();
  DenseSet<Attribute> names;
  for (const Attribute name : getStateNames())
    if (!names.insert(name).second)
      return emitOpError("has two state variables named ") << name;

  const SmallVector<Type> arguments(getInputs().size() + getParams().size() +
                                        getStateNames().size(),
                                    Float32Type::get(getContext()));
  if (!llvm::equal(getBody()->getArgumentTypes(), arguments))
    return emitOpError("needs an f32 argument for each input, parameter and state variable");
  for (Operation &op : *getBody())
    if (!isa<NextOp>(op) && failed(verifyScalarOp(op)))
      return failure();
  return success();
}

LogicalResult NextOp::verify() {
  CellOp cell = getParentOp();
  if (getOutput().getType() != scalarTypeOf(cell.getType()))
    return emitOpError("must give ") << scalarTypeOf(cell.getType()) << " for "
                                     << stringifyValueKind(cell.getType().getKind());
  if (getState().size() != cell.getStateNames().size())
    return emitOpError("gives ") << getState().size() << " state values, but the cell has "
                                 << cell.getStateNames().size();
  return success();
}

SmallVector<StringRef> stateNamesOf(Operation *op) {
  if (auto cell = dyn_cast_if_present<CellOp>(op))
    return llvm::to_vector(cell.getStateNames().getAsValueRange<StringAttr>());
  if (auto neuron = dyn_cast_if_present<NeuronOpInterface>(op))
    return neuron.getStateNames();
  return {};
}

LogicalResult StateOp::verify() {
  const SmallVector<StringRef> variables = stateNamesOf(getLayer().getDefiningOp());
  if (variables.empty())
    return emitOpError("needs the result of a neuron, or of a cell with state");
  if (!llvm::is_contained(variables, getVariable()))
    return emitOpError("reads '") << getVariable() << "', but the layer's state is " << variables;
  const FrameType reals = getLayer().getType().withKind(ValueKind::Real);
  if (getType() != reals)
    return emitOpError("gives ") << reals << ", not " << getType();
  return success();
}

} // namespace snncc::snn
