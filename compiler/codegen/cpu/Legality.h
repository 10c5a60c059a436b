// Where the CPU's shortcuts give the right result. The schedule decides where they pay.
#pragma once

#include "dialect/core/Products.h"

namespace snncc::cpu {

/// Whether `op` is a product that can look its sums up by the bits of a stored mask.
bool canLookUp(mlir::Operation *op);

/// Whether 32 bits hold the total count in each window of a convolution.
bool canMeasureCoverage(mlir::Operation *product);

/// The spiking cell of a layer that gets nothing but zeros where no event arrives, and whose tiles
/// lie in pixels. Null for any other layer.
snn::MapOp cellOfSparseLayer(snn::LayerOp layer);

/// Whether every reader of `frame` takes its events, and none its zeros.
bool isOnlyReadAsEvents(mlir::Value frame);

/// Fails, with an error, unless each layer has a schedule that these rules allow.
mlir::LogicalResult verifySchedule(snn::ScanOp scan);

} // namespace snncc::cpu
