// The snn dialect: its types, attributes and ops.
#pragma once

#include "dialect/Window.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <map>

#include "dialect/Dialect.h.inc"
#include "dialect/Enums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialect/Types.h.inc"

#define GET_ATTRDEF_CLASSES
#include "dialect/Attributes.h.inc"

namespace snncc::snn {

/// The most values in a frame. It keeps every index in an int32.
inline constexpr int64_t kLargestFrame = int64_t{1} << 24;

/// The most values in a parameter. It keeps a parameter within what a weight file holds.
inline constexpr int64_t kLargestParameter = int64_t{1} << 28;

/// The most times that a neuron fires in a step, and the largest count that an input holds.
inline constexpr int64_t kLargestCount = 255;

/// The largest count that several frames may add up to.
inline constexpr int64_t kLargestCountSum = 65535;

/// The name under which an op holds its `LabelAttr`.
inline constexpr llvm::StringRef kLabelName = "snn.label";

/// On a cell that repeats another to show its state: the other's name.
inline constexpr llvm::StringRef kCopyOfName = "snn.copy_of";

enum class Adaptation { None, Threshold, Current };

/// Which terms of the general equations a built-in neuron has.
struct NeuronForm {
  bool leaky;
  bool currentBased;
  bool spiking;
  Adaptation adaptation = Adaptation::None;

  bool takes(Coefficient coefficient) const;
  bool needs(Coefficient coefficient) const;
};

/// What a built-in neuron gives. `firing` is null if it does not spike.
ValueKind outputKindOf(FiringAttr firing);

/// Each is a FloatAttr, or a tensor with a value for each neuron.
using Coefficients = std::map<Coefficient, mlir::OpFoldResult>;

struct StateVariable {
  llvm::StringRef name;
  mlir::OpFoldResult initial; // As for a coefficient.
};

} // namespace snncc::snn

#include "dialect/Interfaces.h.inc"

namespace snncc::snn::detail {

void buildNeuron(mlir::Builder &builder, mlir::OperationState &state, llvm::StringRef name,
                 mlir::Value input, const Coefficients &coefficients, FiringAttr firing);
mlir::ParseResult parseNeuron(mlir::OpAsmParser &parser, mlir::OperationState &state,
                              NeuronForm form);
void printNeuron(mlir::OpAsmPrinter &printer, NeuronOpInterface neuron);
mlir::LogicalResult verifyNeuron(NeuronOpInterface neuron);

} // namespace snncc::snn::detail

#define GET_OP_CLASSES
#include "dialect/Ops.h.inc"

namespace snncc::snn {

inline FrameType frameTypeOf(mlir::Value frame) { return llvm::cast<FrameType>(frame.getType()); }

/// The state variables of a cell or a built-in neuron. Any other op has none, and so has null.
llvm::SmallVector<llvm::StringRef> stateNamesOf(mlir::Operation *op);

/// Whether `op` is one of those with which a model computes parameters from parameters.
bool isParameterArithmetic(mlir::Operation *op);

/// Whether `op` multiplies a frame, its first operand, by weights.
inline bool isProduct(mlir::Operation *op) { return llvm::isa<LinearOp, IntLinearOp>(op); }

/// Whether a value of `op`'s result can depend on any value of its input, not just its own.
inline bool readsWholeFrames(mlir::Operation *op) {
  return isProduct(op) || llvm::isa<GatherOp>(op);
}

/// Null unless the product is a convolution.
WindowAttr windowOf(mlir::Operation *product);

/// For messages: a product's name, or else that of its weights.
llvm::StringRef nameOfProduct(mlir::Operation *product);

} // namespace snncc::snn
