#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/Parameters.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_KEYPARAMETERS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

void keyOperandsOf(Operation *op) {
  for (OpOperand &operand : op->getOpOperands())
    if (auto param = operand.get().getDefiningOp<ParamOp>())
      operand.set(createArray(op, Twine(operand.getOperandNumber()), param.getName(),
                              param.getType(), param.getValueAttr()));
}

struct KeyParameters : impl::KeyParametersBase<KeyParameters> {
  void runOnOperation() override {
    int64_t place = 0;
    for (ScanOp scan : getOperation().getOps<ScanOp>())
      for (Operation &op : scan.getBody()->without_terminator()) {
        op.setAttr(kPlaceName, Builder(&op).getI64IntegerAttr(place++));
        keyOperandsOf(&op);
      }
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
