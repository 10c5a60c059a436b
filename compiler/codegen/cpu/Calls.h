// Code that becomes a function of its own, for this thread or for a team of them.
#pragma once

#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// Does what `snncc::callOutlined` does, and passes the buffers on too.
void callOutlined(const Buffers &buffers, llvm::ArrayRef<Expr> arguments,
                  llvm::function_ref<void(const Buffers &, llvm::ArrayRef<Expr>)> body);

/// Emits a job for the team, in which `body` does some of the items for `steps`. There, `work` is
/// the band memory of its thread.
void shareOut(const Buffers &buffers, Expr items, Range steps,
              llvm::function_ref<void(const Buffers &, Range items, Range steps)> body);

/// Returns the buffers with the calling thread's band memory as `work`.
Buffers withBandMemory(const Buffers &buffers);

} // namespace snncc::cpu
