// The passes that know a target.

include "mlir/Pass/PassBase.td"

def ScheduleCpu : Pass<"snn-schedule-cpu", "::snncc::snn::ModelOp"> {
  let summary = "Choose the tile of each layer, and the block of steps";
  let description = [{
    A tile is as many neurons as have their sums in registers at once. A block is as many steps as
    keep the frames between layers in the cache.
  }];
  let options = [Option<"isa", "isa", "std::string", [{"baseline"}], "The instruction set">];
}

def LowerToCpu : Pass<"snn-lower-to-cpu", "::mlir::ModuleOp"> {
  let summary = "Generate the CPU kernels of a scheduled model";
  let description = [{
    Replaces the model with the functions `prepare`, `reset` and `advance` of runtime/abi/Program.h,
    written in scf and vector on LLVM pointers. The module's `snn.sizes` gives their buffers' sizes.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}
