#ifndef SNN_INTERFACES_TD
#define SNN_INTERFACES_TD

include "mlir/IR/OpBase.td"

def SNN_NeuronOpInterface : OpInterface<"NeuronOpInterface"> {
  let cppNamespace = "::snncc::snn";
  let description = [{ A built-in neuron. All of them are cases of one set of equations. }];
  let methods = [
    InterfaceMethod<"Which terms of the equations it has.", "NeuronForm", "getForm">,
    InterfaceMethod<"The layer's name.", "::llvm::StringRef", "getName">,
    InterfaceMethod<"Its input.", "::mlir::TypedValue<FrameType>", "getInput">,
    InterfaceMethod<"Its output.", "::mlir::TypedValue<FrameType>", "getOutput">,
    InterfaceMethod<"Its conventions; null if it does not spike.", "FiringAttr", "getFiringAttr">,
    InterfaceMethod<"For each coefficient: a literal, or unit where an operand holds it.",
                    "::mlir::DictionaryAttr", "getCoefficients">,
    InterfaceMethod<"The operands that hold coefficients.", "::mlir::OperandRange", "getPerNeuron">
  ];
  let extraClassDeclaration = [{
    /// A FloatAttr, a tensor with a value for each neuron, or null if the term is absent.
    ::mlir::OpFoldResult getCoefficient(Coefficient coefficient);
    /// The variables that it keeps from step to step, in the order in which they are saved.
    ::llvm::SmallVector<::llvm::StringRef> getStateNames();
  }];
}

def SNN_CoreOpInterface : OpInterface<"CoreOpInterface"> {
  let cppNamespace = "::snncc::snn";
  let description = [{
    One of the five ops into which all others expand. Each is a nest of loops: one for each axis of
    its result, and then those that it sums over. It reads each operand at indices that are affine
    in the loops'.
  }];
  let methods = [
    InterfaceMethod<"The extents of the loops that it sums over.",
                    "::llvm::ArrayRef<int64_t>", "getSummed", (ins), "", "return {};">,
    InterfaceMethod<"From the loops to an operand's indices.",
                    "::mlir::AffineMap", "getIndexingMap", (ins "::mlir::OpOperand &":$operand)>,
    InterfaceMethod<"The largest count that it can give, by its operands' types.",
                    "int64_t", "deriveBound">,
    InterfaceMethod<"Whether each value of its result needs just the one at the same position.",
                    "bool", "readsInPlace", (ins "::mlir::OpOperand &":$operand), "",
                    "return false;">,
    InterfaceMethod<"The order of the result's axes that suits it.", "Shape", "chooseOrder", (ins),
                    "", "return detail::orderLikeOperands($_op);">,
    InterfaceMethod<"The type of a frame that it can read: the operand's own, or another order.",
                    "FrameType", "getReadableType", (ins "::mlir::OpOperand &":$operand), "",
                    "return detail::stridedType($_op, operand);">
  ];
  let extraClassDeclaration = [{
    FrameType getType() { return llvm::cast<FrameType>((*this)->getResult(0).getType()); }
    /// For an operand that has its readable type, or for a parameter.
    Access getAccess(::mlir::OpOperand &operand);
    /// Those that are frames.
    llvm::SmallVector<::mlir::OpOperand *> getFrameOperands();
  }];
  let verify = "return detail::verifyCoreOp($_op);";
  let verifyWithRegions = 1;
}

#endif
