// snncc-opt: runs any of the compiler's passes on textual IR.
#include "dialect/Ops.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<snncc::snn::SNNDialect>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "snncc's passes\n", registry));
}
