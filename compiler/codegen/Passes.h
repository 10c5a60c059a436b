#pragma once

#include "dialect/Ops.h"

#include "mlir/Pass/Pass.h"

namespace snncc {

enum class GpuSchedule { Auto, General, Fused };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "compiler/codegen/Passes.h.inc"

} // namespace snncc
