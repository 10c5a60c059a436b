// Pieces of assembly format that several ops share. ODS calls most of them as custom directives.
#pragma once

#include "dialect/Ops.h"

#include <optional>

namespace snncc::snn {

using UnresolvedOperand = mlir::OpAsmParser::UnresolvedOperand;
using OptionalOperand = std::optional<UnresolvedOperand>;

/// Parses a keyword that names a case of `Enum`, whose cases are numbered from 0 to `lastCase`.
template <typename Enum>
mlir::ParseResult parseChoice(mlir::AsmParser &parser, Enum &choice, unsigned lastCase) {
  llvm::SmallVector<llvm::StringRef> keywords;
  for (unsigned index = 0; index <= lastCase; ++index)
    keywords.push_back(stringifyEnum(static_cast<Enum>(index)));
  llvm::StringRef keyword;
  if (failed(parser.parseOptionalKeyword(&keyword, keywords)))
    return parser.emitError(parser.getCurrentLocation(), "expected one of: ") << keywords;
  choice = *symbolizeEnum<Enum>(keyword);
  return mlir::success();
}

/// An f32 without its type, printed in the fewest digits that keep it: `0.9`, `2e-3`, `-inf`.
mlir::ParseResult parseLiteral(mlir::OpAsmParser &parser, mlir::FloatAttr &literal);
void printLiteral(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::FloatAttr literal);

/// `%beta : tensor<16x1x1xf32>`, or `%beta` alone if it has a value for each neuron.
struct NeuronParameter {
  UnresolvedOperand operand;
  mlir::Type type;
};
mlir::ParseResult parseNeuronParameter(mlir::OpAsmParser &parser, NeuronParameter &param);
mlir::ParseResult resolveNeuronParameters(mlir::OpAsmParser &parser,
                                          llvm::ArrayRef<NeuronParameter> params, FrameType neurons,
                                          llvm::SmallVectorImpl<mlir::Value> &operands);

/// A literal or such a parameter. For a parameter, `literal` is unit and `params` grows by one.
mlir::ParseResult parseLiteralOrOperand(mlir::OpAsmParser &parser, mlir::Attribute &literal,
                                        llvm::SmallVectorImpl<NeuronParameter> &params);
void printLiteralOrOperand(mlir::OpAsmPrinter &printer, mlir::OpFoldResult value,
                           FrameType neurons);

/// Checks such literals and the operands that stand in for the units among them.
mlir::LogicalResult verifyLiteralsAndOperands(mlir::Operation *op,
                                              llvm::ArrayRef<mlir::Attribute> literals,
                                              mlir::ValueRange operands, FrameType neurons);

/// `[2, 2]`. Without this directive, ODS reads an optional array as one of attributes.
mlir::ParseResult parseNumbers(mlir::OpAsmParser &parser, mlir::DenseI64ArrayAttr &numbers);
void printNumbers(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                  mlir::DenseI64ArrayAttr numbers);

/// `tensor<2xf32> = dense<[1.0, 2.0]>`, where the value is optional.
mlir::ParseResult parseTypeAndValue(mlir::OpAsmParser &parser, mlir::Type &type,
                                    mlir::ElementsAttr &value);
void printTypeAndValue(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::Type type,
                       mlir::ElementsAttr value);

/// `<4 x spikes>, <2 x f32>`
mlir::ParseResult parseFrameTypes(mlir::OpAsmParser &parser,
                                  llvm::SmallVectorImpl<mlir::Type> &types);
void printFrameTypes(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::TypeRange types);

/// `%a : <4 x spikes>, %b : <2 x f32>`
mlir::ParseResult parseFrames(mlir::OpAsmParser &parser,
                              llvm::SmallVectorImpl<UnresolvedOperand> &frames,
                              llvm::SmallVectorImpl<mlir::Type> &types);
void printFrames(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::ValueRange frames,
                 mlir::TypeRange types);

/// `%x[d1, d0 * 2 + d2] : <4x8 x spikes>`: an operand of a core op, and its indices by the loops.
mlir::ParseResult parseRead(mlir::OpAsmParser &parser, UnresolvedOperand &operand,
                            mlir::AffineMapAttr &indices, mlir::Type &type);
void printRead(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::Value operand,
               mlir::AffineMapAttr indices, mlir::Type type);
mlir::ParseResult parseReads(mlir::OpAsmParser &parser,
                             llvm::SmallVectorImpl<UnresolvedOperand> &operands,
                             mlir::ArrayAttr &indices, llvm::SmallVectorImpl<mlir::Type> &types);
void printReads(mlir::OpAsmPrinter &printer, mlir::Operation *op, mlir::ValueRange operands,
                mlir::ArrayAttr indices, mlir::TypeRange types);

/// `(%x = %in : <4 x spikes>, ...)`, which binds a region's arguments to operands.
struct Binding {
  mlir::OpAsmParser::Argument argument;
  UnresolvedOperand operand;
  FrameType type;
};
mlir::ParseResult parseBindings(mlir::OpAsmParser &parser,
                                llvm::SmallVectorImpl<Binding> &bindings);
void printBindings(mlir::OpAsmPrinter &printer, mlir::ValueRange arguments,
                   mlir::ValueRange operands);

/// `<16 x spikes> -> <16 x f32>`, of which the result may be left out.
mlir::ParseResult parseRealResult(mlir::OpAsmParser &parser, mlir::Type &input, mlir::Type &output);
void printRealResult(mlir::OpAsmPrinter &printer, mlir::Operation *op, FrameType input,
                     FrameType output);

/// `<16x32 x spikes>, tensor<32x64xf32> -> <16x64 x f32>`, of which the weights may be left out.
mlir::ParseResult parseLinearTypes(mlir::OpAsmParser &parser, mlir::Type &input,
                                   mlir::Type &weights, mlir::Type &output,
                                   const OptionalOperand &bias, mlir::Type &biasType);
void printLinearTypes(mlir::OpAsmPrinter &printer, mlir::Operation *op, FrameType input,
                      mlir::Type weights, FrameType output, mlir::Value bias, mlir::Type biasType);

// These derive types that would be tedious to write, and print nothing.

mlir::ParseResult parseSumType(mlir::OpAsmParser &parser, mlir::TypeRange terms, mlir::Type &sum);
template <typename... Unused> void printSumType(Unused &&.../*unused*/) {}

/// Derives the type of a parameter with a value for each index along one axis, by default the
/// first.
mlir::ParseResult parseAxisType(mlir::OpAsmParser &parser, mlir::Type frame, mlir::IntegerAttr axis,
                                const OptionalOperand &operand, mlir::Type &type);
template <typename... Unused> void printAxisType(Unused &&.../*unused*/) {}

mlir::ParseResult parseMatrixTypes(mlir::OpAsmParser &parser, mlir::Type input, mlir::Type output,
                                   const OptionalOperand &bias, mlir::Type &weightsType,
                                   mlir::Type &biasType);
template <typename... Unused> void printMatrixTypes(Unused &&.../*unused*/) {}

/// Parses a region, and names the op that must end it if that is missing.
mlir::ParseResult parseBody(mlir::OpAsmParser &parser, mlir::Region &body,
                            llvm::ArrayRef<mlir::OpAsmParser::Argument> arguments,
                            llvm::StringRef terminator);

} // namespace snncc::snn
