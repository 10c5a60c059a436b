#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/CopyToShow.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_EXPOSESTATE
#include "compiler/transforms/Passes.h.inc"

namespace {

struct ExposeState : impl::ExposeStateBase<ExposeState> {
  void runOnOperation() override {
    SmallVector<snn::StateOp> reads;
    getOperation().walk([&](snn::StateOp read) { reads.push_back(read); });
    for (auto [index, read] : llvm::enumerate(reads)) {
      auto cell = read.getLayer().getDefiningOp<snn::CellOp>();
      if (!cell) {
        read.emitOpError("must read a cell here; run snn-expand-neurons first");
        return signalPassFailure();
      }
      const StringRef variable = read.getVariable();
      read.replaceAllUsesWith(
          copyToShow(cell, variable, cell.getName() + "." + variable + " (" + Twine(index) + ")")
              .getResult());
      read.erase();
      if (cell->use_empty())
        cell.erase();
    }
  }
};

} // namespace
} // namespace snncc
