#include "compiler/driver/commands/UnknownCommand.h"

#include "runtime/io/Error.h"
#include "runtime/io/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace snncc {
namespace {

constexpr unsigned kMostTypos = 2;

std::string adviceFor(llvm::StringRef word, llvm::ArrayRef<std::string> commands) {
  if (llvm::is_contained<llvm::StringRef>({"run", "compare", "bench", "stream", "info", "doctor"},
                                          word))
    return io::concat("it is a command of the compiled program: snncc MODEL -o NAME, then ./NAME ",
                      word.str());
  for (const std::string &command : commands)
    if (word.edit_distance_insensitive(command) <= kMostTypos ||
        llvm::StringRef(command).starts_with(word))
      return io::concat("did you mean '", command, "'?");
  return io::concat("the commands are ", llvm::join(commands, ", "),
                    "; compiling takes none: snncc MODEL -o NAME");
}

} // namespace

void refuseUnknownCommand(llvm::StringRef word, llvm::ArrayRef<std::string> commands) {
  if (word.empty() || !llvm::all_of(word, llvm::isAlpha) || llvm::is_contained(commands, word) ||
      llvm::sys::fs::is_regular_file(word))
    return;
  throw io::Error("snncc", io::quote(word) + " is neither a command nor a .mlir or .nir file",
                  adviceFor(word, commands));
}

} // namespace snncc
