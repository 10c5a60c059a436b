#include "dialect/Syntax.h"

#include "llvm/ADT/TypeSwitch.h"

#include <array>
#include <charconv>
#include <cmath>

using namespace mlir;

namespace snncc::snn {

ParseResult parseLiteral(OpAsmParser &parser, FloatAttr &literal) {
  const SMLoc location = parser.getCurrentLocation();
  const bool negative = succeeded(parser.parseOptionalMinus());
  double magnitude = INFINITY;
  uint64_t whole = 0;
  if (const OptionalParseResult integer = parser.parseOptionalInteger(whole); integer.has_value()) {
    if (failed(*integer))
      return failure();
    magnitude = static_cast<double>(whole);
  } else if (failed(parser.parseOptionalKeyword("inf"))) {
    if (parser.parseFloat(magnitude))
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

ParseResult parseLiteralOrOperand(OpAsmParser &parser, Attribute &literal,
                                  SmallVectorImpl<UnresolvedOperand> &operands) {
  UnresolvedOperand operand;
  if (const OptionalParseResult parsed = parser.parseOptionalOperand(operand); parsed.has_value()) {
    literal = parser.getBuilder().getUnitAttr();
    operands.push_back(operand);
    return *parsed;
  }
  FloatAttr number;
  const ParseResult parsed = parseLiteral(parser, number);
  literal = number;
  return parsed;
}

void printLiteralOrOperand(OpAsmPrinter &printer, OpFoldResult value) {
  if (auto operand = dyn_cast<Value>(value))
    printer << operand;
  else
    printLiteral(printer, nullptr, cast<FloatAttr>(cast<Attribute>(value)));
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
    if (type != neurons.getParameterType())
      return op->emitOpError("needs parameters of type ")
             << neurons.getParameterType() << ", not " << type;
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
    llvm::TypeSwitch<Type>(operand.getType()).template Case<FrameType, SeqType>([&](auto type) {
      type.print(printer);
    });
  });
  printer << ')';
}

} // namespace snncc::snn
