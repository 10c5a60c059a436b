#include "compiler/driver/commands/Diagnostics.h"

#include "runtime/support/Error.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;

namespace snncc {
namespace {

// These limits are in bytes. A model may hold all of a layer's weights in one line, and a message
// may quote them.
constexpr size_t kLongestExcerpt = 120;
constexpr size_t kLongestMessage = 2000;

bool isText(StringRef bytes) { return llvm::sys::unicode::columnWidthUTF8(bytes) >= 0; }

std::string abridged(StringRef text, size_t start, size_t length) {
  return ((start > 0 ? "..." : "") + text.substr(start, length) +
          (start + length < text.size() ? "..." : ""))
      .str();
}

std::string messageOf(const Diagnostic &diagnostic) {
  std::string message = abridged(diagnostic.str(), 0, kLongestMessage);
  if (!isText(message))
    std::ranges::replace_if(message, [](char c) { return !llvm::isPrint(c) && c != '\n'; }, '?');
  return message;
}

/// Prints as LLVM does, but only the part of the line around the caret, and only if that is text.
void printWithExcerpt(const llvm::SMDiagnostic &whole, void * /*context*/) {
  const size_t column = whole.getColumnNo();
  const size_t start = column < kLongestExcerpt ? 0 : column - kLongestExcerpt / 2;
  std::string excerpt = abridged(whole.getLineContents(), start, kLongestExcerpt);
  std::ranges::replace(excerpt, '\t', ' ');
  const size_t caret = start > 0 ? column - start + std::strlen("...") : column;
  const std::string position =
      llvm::formatv("{0}:{1}:{2}", whole.getFilename(), whole.getLineNo(), column + 1);
  llvm::SMDiagnostic(*whole.getSourceMgr(), whole.getLoc(), "", whole.getLineNo(),
                     isText(excerpt) ? static_cast<int>(caret) : -1, whole.getKind(),
                     whole.getMessage(), excerpt, {})
      .print(position.c_str(), llvm::errs(), /*ShowColors=*/false);
}

FileLineColLoc positionOf(const Diagnostic &diagnostic) {
  return diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
}

} // namespace

void printResult(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw Error("snncc", std::string("cannot write to standard output: ") + std::strerror(errno));
}

void printNote(const Twine &text) { llvm::errs() << "snncc: note: " << text << '\n'; }

DiagnosticPrinter::DiagnosticPrinter(MLIRContext &context, std::string modelPath)
    : modelPath(std::move(modelPath)), handler(sources, &context),
      interceptor(&context, [this](Diagnostic &diagnostic) { print(diagnostic); }) {
  context.printOpOnDiagnostic(false);
  sources.setDiagHandler(printWithExcerpt);
}

void DiagnosticPrinter::print(const Diagnostic &diagnostic) {
  const FileLineColLoc position = positionOf(diagnostic);
  const StringRef file = position ? position.getFilename().getValue() : modelPath;
  if (position && position.getLine() > 0) {
    // The handler reads the file again, which would wait for ever on a pipe.
    handler.emitDiagnostic(position, messageOf(diagnostic), diagnostic.getSeverity(),
                           file == modelPath && llvm::sys::fs::is_regular_file(file));
  } else {
    const bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    llvm::errs() << file << (isError ? ": error: " : ": warning: ") << messageOf(diagnostic)
                 << '\n';
  }

  for (const Diagnostic &note : diagnostic.getNotes()) {
    llvm::errs() << "  note: ";
    if (const FileLineColLoc other = positionOf(note); other && other != position)
      llvm::errs() << llvm::formatv("{0}:{1}:{2}: ", other.getFilename().getValue(),
                                    other.getLine(), other.getColumn());
    llvm::errs() << messageOf(note) << '\n';
  }
}

} // namespace snncc
