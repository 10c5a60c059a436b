#ifndef SNN_DIALECT_TD
#define SNN_DIALECT_TD

include "mlir/IR/OpBase.td"

def SNN_Dialect : Dialect {
  let name = "snn";
  let cppNamespace = "::snncc::snn";
  let summary = "Spiking neural networks in discrete time";
  let description = [{
    A model maps a sequence to a sequence. Its parameters are builtin tensors, known at compile
    time. Its scans describe one time step, in which values are frames. Batch and length are chosen
    at run time, and appear nowhere in the IR.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect"];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
}

class SNN_Op<string mnemonic, list<Trait> traits = []> : Op<SNN_Dialect, mnemonic, traits>;

// An op that people write, which computes a frame at every time step.
class SNN_StepOp<string mnemonic, list<Trait> traits = []>
    : SNN_Op<mnemonic, traits # [HasParent<"ScanOp">]>;

#endif
