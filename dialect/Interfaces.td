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

#endif
