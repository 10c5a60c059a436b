// Code for products with a window.
#pragma once

#include "compiler/codegen/gpu/kernels/Products.h"

namespace snncc::gpu {

/// Returns how many of a lane's inputs lie side by side in the image, and so take one load.
int64_t adjacentInputsOf(const snn::Window &window);

/// An implicit GEMM for one tile of channels in one row of the frames. The GEMM's rows are the
/// output's pixels, and a row's inputs are read from under the window as they are needed.
GemmRows windowRows(const Workspace &space, snn::IntProductOp product, Expr frameRow, Expr tile);

/// Computes one value of a convolution of reals.
void computeRealConvolution(const Workspace &space, snn::RealProductOp product,
                            const Array &weights, Expr row, Expr neuron);

} // namespace snncc::gpu
