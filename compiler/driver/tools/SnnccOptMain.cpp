// snncc-opt: runs any of the compiler's passes on textual IR.
#include "compiler/driver/pipeline/Pipeline.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  snncc::registerDialects(registry);
  snncc::registerPassesAndPipelines();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "snncc's passes\n", registry));
}
