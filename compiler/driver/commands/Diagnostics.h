// How snncc reports errors: what it prints, and how it exits.
#pragma once

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

#include <string>

namespace snncc {

/// The exit code for bad usage, a bad model or input, or a file that cannot be read or written.
inline constexpr int kExitBadInput = 2;

/// Writes to standard output, and throws an `Error` if that fails.
void printResult(std::string_view text);

/// Writes "snncc: note: TEXT" to standard error.
void printNote(const llvm::Twine &text);

/// While it lives, a context's diagnostics go to standard error, and never with a dump of IR:
///
///     net.mlir:7:11: error: two layers are named "hidden"
///         %s2 = snn.lif "hidden" %i2 decay(0.9) threshold(1.0) reset(zero, immediate)
///               ^
///       note: net.mlir:5:11: this is the first
///
/// A location with line 0 stands for its whole file.
class DiagnosticPrinter {
public:
  /// A diagnostic whose location names no file is attributed to `modelPath`.
  DiagnosticPrinter(mlir::MLIRContext &context, std::string modelPath);

private:
  void print(const mlir::Diagnostic &diagnostic);

  std::string modelPath;
  llvm::SourceMgr sources;
  mlir::SourceMgrDiagnosticHandler handler;
  /// This handler runs first, since MLIR would put "FILE:0:0" before whole files and a file before
  /// notes.
  mlir::ScopedDiagnosticHandler interceptor;
};

} // namespace snncc
