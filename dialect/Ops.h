// The snn dialect: its types, attributes and ops.
#pragma once

#include "dialect/Window.h"
#include "dialect/core/Access.h"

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
inline constexpr int64_t kLargestFrame = int64_t{1} << 26;

/// The most values in a parameter. It keeps a parameter within what a weight file holds.
inline constexpr int64_t kLargestParameter = int64_t{1} << 28;

/// The most times that a neuron fires in a step, and the largest count that an input holds.
inline constexpr int64_t kLargestCount = 255;

/// The largest count that several frames may add up to.
inline constexpr int64_t kLargestCountSum = 65535;

/// The name under which an op holds its `LabelAttr`.
inline constexpr llvm::StringRef kLabelName = "snn.label";

/// A cell that repeats another to output its state holds the other's name in this attribute.
inline constexpr llvm::StringRef kCopyOfName = "snn.copy_of";

/// An op's place is the number of scan ops before it in the source model. Stored files name and
/// order things by place, so that no pass changes them.
inline constexpr llvm::StringRef kPlaceName = "snn.place";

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

/// Returns the kind of a built-in neuron's output. `firing` is null if it does not spike.
ValueKind outputKindOf(FiringAttr firing);

/// Each is a FloatAttr, or a tensor with a value for each neuron.
using Coefficients = std::map<Coefficient, mlir::OpFoldResult>;

struct StateVariable {
  llvm::StringRef name;
  mlir::OpFoldResult initial; // This is a FloatAttr or a tensor, like a coefficient.
};

} // namespace snncc::snn

// The code that ODS generates calls these.
namespace snncc::snn::detail {

llvm::SmallVector<StateVariable> stateVariables(mlir::ArrayAttr names, mlir::ArrayAttr literals,
                                                mlir::ValueRange params);
Shape orderLikeOperands(mlir::Operation *operation);
FrameType stridedType(mlir::Operation *op, mlir::OpOperand &operand);
mlir::LogicalResult verifyIndices(mlir::Operation *operation, mlir::Value operand,
                                  mlir::AffineMap indices, bool mayDivide = false);
mlir::LogicalResult verifyCoreOp(mlir::Operation *operation);

} // namespace snncc::snn::detail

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

/// Returns the state variables of a cell or a built-in neuron. Any other op, or null, has none.
llvm::SmallVector<llvm::StringRef> stateNamesOf(mlir::Operation *op);

/// Whether `op` is one of those with which a model computes parameters from parameters.
bool isParameterArithmetic(mlir::Operation *op);

/// Whether `op`, or the type of a frame in it, is one that only the compiler may write.
bool isMadeByCompiler(mlir::Operation *op);

/// Whether `op` is a view whose result shares its input's memory.
bool isViewInPlace(mlir::Operation *op);

/// Whether `op` is a core op without weights that reads its operands at other positions than the
/// one that it writes. A map never counts, even if it broadcasts.
bool gathers(mlir::Operation *op);

/// Returns the map from a core op's loops, `d0` and on, to these indices.
mlir::AffineMap indexingMap(mlir::MLIRContext *context, llvm::ArrayRef<mlir::AffineExpr> indices);

/// See `kPlaceName`.
inline int64_t placeOf(mlir::Operation *op) {
  const auto place = op->getAttrOfType<mlir::IntegerAttr>(kPlaceName);
  return place ? place.getInt() : 0;
}

inline llvm::StringRef keyOf(mlir::Value param) {
  return param.getDefiningOp<ParamOp>().getKey().value_or("");
}

} // namespace snncc::snn
