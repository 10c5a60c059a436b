// Functions whose library versions differ between processors, from operations that do not.
// docs/arithmetic.md states them, since they are part of what a model computes.
#pragma once

#include "compiler/code/Code.h"

namespace snncc {

Expr polynomialExp(Expr x);
Expr polynomialTanh(Expr x);

} // namespace snncc
