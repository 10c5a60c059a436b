// Where the CPU's shortcuts give the right result. The schedule decides where they pay.
#pragma once

#include "dialect/Ops.h"

namespace snncc::cpu {

/// Whether the layer is a gather that takes each spike or count of one frame at most once.
bool canBeRouted(snn::LayerOp layer);

/// Whether some input of such a gather goes to no output.
bool dropsInputs(snn::GatherOp gather);

/// Whether `op` is a product that can look its sums up by the bits of a stored mask.
bool canLookUp(mlir::Operation *op);

/// Whether 32 bits hold the total count in each window of a convolution.
bool canMeasureCoverage(mlir::Operation *product);

/// The spiking cell of a layer that gets nothing but zeros where no event arrives, and whose tiles
/// lie in pixels. Null for any other layer.
snn::CellOp cellOfSparseLayer(snn::LayerOp layer);

/// Whether every reader of `frame` takes its events, and none its zeros.
bool isOnlyReadAsEvents(mlir::Value frame);

/// Fails, with an error, unless the layer has a schedule that these rules allow.
mlir::LogicalResult verifySchedule(snn::LayerOp layer);

} // namespace snncc::cpu
