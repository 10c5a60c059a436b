// Code that runs a model's layers and loops over a block of steps.
#pragma once

#include "compiler/codegen/cpu/Cells.h"
#include "compiler/codegen/cpu/Convolutions.h"
#include "compiler/codegen/cpu/Gathers.h"

namespace snncc::cpu {

class LayerEmitter {
public:
  LayerEmitter(const Buffers &buffers, snn::ModelOp model, Expr steps);

  /// Loop order: tile, step, event. A tile of weights stays in the cache for all the steps. But a
  /// convolution or a gather works on a whole frame, and then the step comes first.
  void emit(snn::LayerOp layer);

  /// Loop order: step, layer, tile, event.
  void emit(snn::LoopOp loop);

  Expr fault() const { return cells.fault(); }

private:
  /// What a layer computes once a step, for all its tiles.
  struct WholeFrames {
    std::map<mlir::Operation *, Convolution> convolutions;
    std::optional<Gather> gather;
  };

  void stepLayer(snn::LayerOp layer, Expr step);
  void forEachTile(snn::LayerOp layer, llvm::function_ref<void(Tile)> body);
  void stepTile(snn::LayerOp layer, Tile tile, Expr step, const WholeFrames &whole);

  Code &code;
  const Buffers &buffers;
  Expr steps;
  Cells cells;
};

} // namespace snncc::cpu
