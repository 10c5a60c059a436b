// The conditions under which the CPU's shortcuts are correct. The schedule decides where they pay.
#pragma once

#include "dialect/core/Products.h"

namespace snncc::cpu {

/// Whether `op` can use lookup tables, which hold the summed weights for each pattern of a few
/// spikes.
bool canLookUp(mlir::Operation *op);

/// Whether 32 bits hold the total count in each window of a convolution.
bool canMeasureCoverage(mlir::Operation *product);

/// Returns the spiking cell of a layer that can skip pixels, or null for any other layer. Such a
/// layer's input is zero where no event arrives, and none of its tiles spans two pixels.
snn::MapOp cellOfSparseLayer(snn::LayerOp layer);

/// Whether every reader of `frame` uses only its events, so that its zeros need not be stored.
bool isOnlyReadAsEvents(mlir::Value frame);

/// Fails, with an error, unless each layer has a schedule that these rules allow.
mlir::LogicalResult verifySchedule(snn::ScanOp scan);

} // namespace snncc::cpu
