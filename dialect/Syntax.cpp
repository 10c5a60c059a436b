#include "dialect/Syntax.h"

#include "dialect/Shapes.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <charconv>
#include <cmath>

using namespace mlir;

namespace snncc::snn {

namespace {

/// Parses what follows the whole number in `2e-3` or `1e5`, which MLIR's lexer takes for a word.
ParseResult parseOptionalExponent(OpAsmParser &parser, std::string &number) {
  StringRef word;
  if (failed(parser.parseOptionalKeyword(&word)))
    return success();
  number += word;
  if (!word.equals_insensitive("e"))
    return success();
  int32_t exponent = 0;
  std::ignore = parser.parseOptionalPlus();
  if (parser.parseInteger(exponent))
    return failure();
  number += std::to_string(exponent);
  return success();
}

ParseResult parseMagnitude(OpAsmParser &parser, double &magnitude) {
  const SMLoc location = parser.getCurrentLocation();
  uint64_t whole = 0;
  const OptionalParseResult integer = parser.parseOptionalInteger(whole);
  if (!integer.has_value())
    return parser.parseFloat(magnitude);
  std::string number = std::to_string(whole);
  if (*integer || parseOptionalExponent(parser, number))
    return failure();
  if (!llvm::to_float(number, magnitude))
    return parser.emitError(location, "expected a number");
  return success();
}

ParseResult parseOptionalType(OpAsmParser &parser, Type &type) {
  return failure(succeeded(parser.parseOptionalColon()) && parser.parseType(type));
}

} // namespace

ParseResult parseLiteral(OpAsmParser &parser, FloatAttr &literal) {
  const SMLoc location = parser.getCurrentLocation();
  const bool negative = succeeded(parser.parseOptionalMinus());
  double magnitude = INFINITY;
  if (failed(parser.parseOptionalKeyword("inf"))) {
    if (parseMagnitude(parser, magnitude))
      return failure();
    if (std::isinf(static_cast<float>(magnitude)))
      return parser.emitError(location, "this number is too large for an f32");
  }
  literal = parser.getBuilder().getF32FloatAttr(negative ? -magnitude : magnitude);
  return success();
}

void printLiteral(OpAsmPrinter &printer, Operation * /*op*/, FloatAttr literal) {
  std::array<char, 32> digits{};
  const float value = literal.getValue().convertToFloat();
  const char *end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  const StringRef text(digits.data(), end - digits.data());
  // MLIR reads a number as a float only if it has a point.
  const StringRef mantissa = text.split('e').first;
  const bool lacksPoint = std::isfinite(value) && !mantissa.contains('.');
  printer << mantissa << (lacksPoint ? ".0" : "") << text.drop_front(mantissa.size());
}

ParseResult parseNeuronParameter(OpAsmParser &parser, NeuronParameter &param) {
  return failure(parser.parseOperand(param.operand) || parseOptionalType(parser, param.type));
}

ParseResult resolveNeuronParameters(OpAsmParser &parser, ArrayRef<NeuronParameter> params,
                                    FrameType neurons, SmallVectorImpl<Value> &operands) {
  for (const auto &[operand, type] : params)
    if (parser.resolveOperand(operand, type ? type : neurons.getParameterType(), operands))
      return failure();
  return success();
}

ParseResult parseLiteralOrOperand(OpAsmParser &parser, Attribute &literal,
                                  SmallVectorImpl<NeuronParameter> &params) {
  UnresolvedOperand operand;
  if (const OptionalParseResult parsed = parser.parseOptionalOperand(operand); parsed.has_value()) {
    literal = parser.getBuilder().getUnitAttr();
    params.push_back({operand, nullptr});
    return failure(*parsed || parseOptionalType(parser, params.back().type));
  }
  FloatAttr number;
  const ParseResult parsed = parseLiteral(parser, number);
  literal = number;
  return parsed;
}

void printLiteralOrOperand(OpAsmPrinter &printer, OpFoldResult value, FrameType neurons) {
  auto operand = dyn_cast<Value>(value);
  if (!operand)
    return printLiteral(printer, nullptr, cast<FloatAttr>(cast<Attribute>(value)));
  printer << operand;
  if (operand.getType() != neurons.getParameterType())
    printer << " : " << operand.getType();
}

LogicalResult verifyLiteralsAndOperands(Operation *op, ArrayRef<Attribute> literals,
                                        ValueRange operands, FrameType neurons) {
  for (const Attribute literal : literals) {
    auto number = dyn_cast<FloatAttr>(literal);
    if (number ? !number.getType().isF32() || number.getValue().isNaN() : !isa<UnitAttr>(literal))
      return op->emitOpError("expects an f32 number or unit, not ") << literal;
  }
  if (llvm::count_if(literals, llvm::IsaPred<UnitAttr>) != std::ssize(operands))
    return op->emitOpError("needs one parameter for each value that is not a literal");
  for (const Type type : operands.getTypes())
    if (failed(verifyBroadcast(op, "a parameter", cast<RankedTensorType>(type).getShape(),
                               neurons.getShape())))
      return failure();
  return success();
}

ParseResult parseNumbers(OpAsmParser &parser, DenseI64ArrayAttr &numbers) {
  numbers = dyn_cast_if_present<DenseI64ArrayAttr>(DenseI64ArrayAttr::parse(parser, Type()));
  return success(static_cast<bool>(numbers));
}

void printNumbers(OpAsmPrinter &printer, Operation * /*op*/, DenseI64ArrayAttr numbers) {
  numbers.print(printer);
}

ParseResult parseTypeAndValue(OpAsmParser &parser, Type &type, ElementsAttr &value) {
  return failure(parser.parseType(type) ||
                 (succeeded(parser.parseOptionalEqual()) && parser.parseAttribute(value, type)));
}

void printTypeAndValue(OpAsmPrinter &printer, Operation * /*op*/, Type type, ElementsAttr value) {
  printer << type;
  if (value) {
    printer << " = ";
    printer.printAttributeWithoutType(value);
  }
}

ParseResult parseRealResult(OpAsmParser &parser, Type &input, Type &output) {
  FrameType frame;
  if (parser.parseCustomTypeWithFallback(frame))
    return failure();
  input = frame;
  frame = frame.withKind(ValueKind::Real);
  if (succeeded(parser.parseOptionalArrow()) && parser.parseCustomTypeWithFallback(frame))
    return failure();
  output = frame;
  return success();
}

void printRealResult(OpAsmPrinter &printer, Operation * /*op*/, FrameType input, FrameType output) {
  input.print(printer);
  if (input == output)
    return;
  printer << " -> ";
  output.print(printer);
}

ParseResult parseAxisType(OpAsmParser &parser, Type frame, IntegerAttr axis,
                          const OptionalOperand &operand, Type &type) {
  const ArrayRef<int64_t> shape = cast<FrameType>(frame).getShape();
  const uint64_t index = axis ? axisFromFront(axis.getInt(), std::ssize(shape)) : 0;
  if (index >= shape.size())
    return parser.emitError(parser.getNameLoc(), "names axis ")
           << axis.getInt() << ", which a frame of shape " << describeShape(shape) << " lacks";
  if (operand)
    type = RankedTensorType::get(shape[index], parser.getBuilder().getF32Type());
  return success();
}

ParseResult parseFrameTypes(OpAsmParser &parser, SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList([&] {
    FrameType type;
    const ParseResult parsed = parser.parseCustomTypeWithFallback(type);
    types.push_back(type);
    return parsed;
  });
}

void printFrameTypes(OpAsmPrinter &printer, Operation * /*op*/, TypeRange types) {
  llvm::interleaveComma(types, printer, [&](Type type) { cast<FrameType>(type).print(printer); });
}

ParseResult parseFrames(OpAsmParser &parser, SmallVectorImpl<UnresolvedOperand> &frames,
                        SmallVectorImpl<Type> &types) {
  return parser.parseCommaSeparatedList([&] {
    FrameType type;
    const bool failed = parser.parseOperand(frames.emplace_back()) || parser.parseColon() ||
                        parser.parseCustomTypeWithFallback(type);
    types.push_back(type);
    return failure(failed);
  });
}

void printFrames(OpAsmPrinter &printer, Operation * /*op*/, ValueRange frames,
                 TypeRange /*types*/) {
  llvm::interleaveComma(frames, printer, [&](Value frame) {
    printer << frame << " : ";
    frameTypeOf(frame).print(printer);
  });
}

ParseResult parseRead(OpAsmParser &parser, UnresolvedOperand &operand, AffineMapAttr &indices,
                      Type &type) {
  constexpr unsigned kMostLoops = 64;
  SmallVector<std::pair<StringRef, AffineExpr>> loops;
  for (unsigned loop = 0; loop < kMostLoops; ++loop)
    loops.emplace_back(parser.getBuilder().getStringAttr("d" + Twine(loop)),
                       parser.getBuilder().getAffineDimExpr(loop));
  SmallVector<AffineExpr> expressions;
  if (parser.parseOperand(operand) ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::Square,
          [&] { return parser.parseAffineExpr(loops, expressions.emplace_back()); }) ||
      parser.parseColon())
    return failure();
  indices = AffineMapAttr::get(indexingMap(parser.getContext(), expressions));
  if (const OptionalParseResult tensor = parser.parseOptionalType(type); tensor.has_value())
    return *tensor;
  type = FrameType::parse(parser);
  return success(static_cast<bool>(type));
}

void printRead(OpAsmPrinter &printer, Operation * /*op*/, Value operand, AffineMapAttr indices,
               Type type) {
  printer << operand << '[';
  llvm::interleaveComma(indices.getValue().getResults(), printer);
  printer << "] : ";
  if (const auto frame = dyn_cast<FrameType>(type))
    frame.print(printer);
  else
    printer << type;
}

ParseResult parseReads(OpAsmParser &parser, SmallVectorImpl<UnresolvedOperand> &operands,
                       ArrayAttr &indices, SmallVectorImpl<Type> &types) {
  SmallVector<Attribute> maps;
  const ParseResult parsed = parser.parseCommaSeparatedList([&] {
    AffineMapAttr map;
    const ParseResult read = parseRead(parser, operands.emplace_back(), map, types.emplace_back());
    maps.push_back(map);
    return read;
  });
  if (succeeded(parsed))
    indices = parser.getBuilder().getArrayAttr(maps);
  return parsed;
}

void printReads(OpAsmPrinter &printer, Operation *op, ValueRange operands, ArrayAttr indices,
                TypeRange /*types*/) {
  llvm::interleaveComma(llvm::zip_equal(operands, indices), printer, [&](auto read) {
    const auto [operand, map] = read;
    printRead(printer, op, operand, cast<AffineMapAttr>(map), operand.getType());
  });
}

ParseResult parseBindings(OpAsmParser &parser, SmallVectorImpl<Binding> &bindings) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
    Binding &binding = bindings.emplace_back();
    return failure(parser.parseArgument(binding.argument) || parser.parseEqual() ||
                   parser.parseOperand(binding.operand) || parser.parseColon() ||
                   parser.parseCustomTypeWithFallback(binding.type));
  });
}

void printBindings(OpAsmPrinter &printer, ValueRange arguments, ValueRange operands) {
  printer << '(';
  llvm::interleaveComma(llvm::zip_equal(arguments, operands), printer, [&](auto binding) {
    const auto [argument, operand] = binding;
    printer << argument << " = " << operand << " : ";
    // A scan binds a frame to a sequence, and a cell a number to a frame.
    frameTypeOf(isa<SeqType>(operand.getType()) ? argument : operand).print(printer);
  });
  printer << ')';
}

ParseResult parseBody(OpAsmParser &parser, Region &body, ArrayRef<OpAsmParser::Argument> arguments,
                      StringRef terminator) {
  if (parser.parseRegion(body, arguments))
    return failure();
  if (body.empty() || !body.back().mightHaveTerminator())
    return parser.emitError(parser.getNameLoc(), "needs '")
           << terminator << "' at the end of its body";
  return success();
}

} // namespace snncc::snn
