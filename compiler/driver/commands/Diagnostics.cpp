#include "compiler/driver/commands/Diagnostics.h"

#include "runtime/io/Error.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;

namespace snncc {
namespace {

// In bytes. A model may hold all of a layer's weights in one line, and a message may quote them.
constexpr size_t kLongestExcerpt = 120;
constexpr size_t kLongestMessage = 2000;

/// Takes a character off the front of `text`. What a terminal should not be sent comes back empty.
StringRef takePrintable(StringRef &text) {
  const llvm::UTF8 *next = text.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::strictConversion) !=
      llvm::conversionOK) {
    text = text.drop_front();
    return {};
  }
  const StringRef character = text.take_front(next - text.bytes_begin());
  text = text.drop_front(character.size());
  return code == '\t' || code == '\n' || llvm::sys::unicode::isPrintable(code) ? character : "";
}

bool isText(StringRef bytes) {
  while (!bytes.empty())
    if (takePrintable(bytes).empty())
      return false;
  return true;
}

/// Shortened, and with anything unprintable masked.
std::string messageOf(const Diagnostic &diagnostic) {
  const std::string raw = diagnostic.str();
  StringRef rest = raw;
  std::string message;
  while (!rest.empty() && message.size() < kLongestMessage) {
    const StringRef character = takePrintable(rest);
    message += character.empty() ? "?" : character;
  }
  return rest.empty() ? message : message + "...";
}

StringRef nameOf(DiagnosticSeverity severity) {
  if (severity == DiagnosticSeverity::Error)
    return "error";
  return severity == DiagnosticSeverity::Warning ? "warning" : "note";
}

FileLineColLoc positionOf(const Diagnostic &diagnostic) {
  return diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
}

void printPosition(FileLineColLoc position) {
  llvm::errs() << position.getFilename().getValue();
  if (position.getLine() > 0)
    llvm::errs() << ':' << position.getLine() << ':' << position.getColumn();
}

/// Empty unless `position` lies in a .mlir file that can be read again, which a pipe cannot.
std::string sourceLineAt(FileLineColLoc position) {
  const StringRef path = position.getFilename();
  if (position.getLine() == 0 || !path.ends_with_insensitive(".mlir") ||
      !llvm::sys::fs::is_regular_file(path))
    return {};
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return {};
  StringRef rest = (*file)->getBuffer();
  for (unsigned line = 1; line < position.getLine() && !rest.empty(); ++line)
    rest = rest.split('\n').second;
  return rest.split('\n').first.rtrim().str();
}

void printExcerpt(FileLineColLoc position) {
  const std::string line = sourceLineAt(position);
  const size_t column = std::clamp<size_t>(position.getColumn(), 1, line.size() + 1) - 1;
  const size_t start = column < kLongestExcerpt ? 0 : column - kLongestExcerpt / 2;
  const StringRef excerpt = StringRef(line).substr(start, kLongestExcerpt);
  if (excerpt.empty() || !isText(excerpt))
    return;

  const StringRef opening = start > 0 ? "..." : "";
  llvm::errs() << opening << excerpt << (start + excerpt.size() < line.size() ? "...\n" : "\n");
  std::string margin(opening.size(), ' ');
  for (StringRef before = excerpt.take_front(column - start); !before.empty();)
    margin += takePrintable(before) == "\t" ? '\t' : ' ';
  llvm::errs() << margin << "^\n";
}

void print(const Diagnostic &diagnostic, StringRef modelPath) {
  const FileLineColLoc position = positionOf(diagnostic);
  if (position)
    printPosition(position);
  else
    llvm::errs() << modelPath;
  llvm::errs() << ": " << nameOf(diagnostic.getSeverity()) << ": " << messageOf(diagnostic) << '\n';
  if (position)
    printExcerpt(position);

  for (const Diagnostic &note : diagnostic.getNotes()) {
    llvm::errs() << "  note: ";
    const FileLineColLoc elsewhere = positionOf(note);
    if (elsewhere && elsewhere != position && elsewhere.getLine() > 0) {
      printPosition(elsewhere);
      llvm::errs() << ": ";
    }
    llvm::errs() << messageOf(note) << '\n';
  }
}

} // namespace

void printResult(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw io::Error("snncc",
                    std::string("cannot write to standard output: ") + std::strerror(errno));
}

void printNote(const Twine &text) { llvm::errs() << "snncc: note: " << text << '\n'; }

DiagnosticPrinter::DiagnosticPrinter(MLIRContext &context, std::string modelPath)
    : handler(&context, [modelPath = std::move(modelPath)](Diagnostic &diagnostic) {
        print(diagnostic, modelPath);
      }) {
  context.printOpOnDiagnostic(false);
}

} // namespace snncc
