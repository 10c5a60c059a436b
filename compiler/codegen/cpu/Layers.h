// Code that runs a model's layers and loops over a block of steps.
#pragma once

#include "compiler/codegen/cpu/kernels/Cells.h"
#include "compiler/codegen/cpu/kernels/Convolutions.h"
#include "compiler/codegen/cpu/kernels/Histories.h"

namespace snncc::cpu {

class LayerEmitter {
public:
  LayerEmitter(const Buffers &buffers, snn::ModelOp model, Expr steps);

  /// Runs a layer, or the layers of a loop.
  void emit(mlir::Operation *stage);

  Expr fault() const { return cells.fault(); }

private:
  /// What a layer computes once a step, for all its tiles.
  struct WholeFrames {
    std::map<mlir::Operation *, Convolution> convolutions;
    std::optional<History> history;
  };

  void run(snn::LayerOp layer);
  void stepLayer(snn::LayerOp layer, Expr step);
  void forEachTile(snn::LayerOp layer, llvm::function_ref<void(Tile)> body);
  void stepTile(snn::LayerOp layer, Tile tile, Expr step, const WholeFrames &whole);

  Code &code;
  const Buffers &buffers;
  Expr steps;
  Cells cells;
};

} // namespace snncc::cpu
