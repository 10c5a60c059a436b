#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace snncc {

/// snncc's first argument is a command or a model. Throws an `io::Error` if it is neither, but
/// looks like a command.
void refuseUnknownCommand(llvm::StringRef word, llvm::ArrayRef<std::string> commands);

} // namespace snncc
