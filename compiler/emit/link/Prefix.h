// A library's prefix names its own header and functions: shd.h and shd_model_load for libshd.so.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace snncc {

/// Says why a name cannot be a prefix. Empty if it can.
std::string faultOfPrefix(const std::string &name);

/// Makes a prefix of any file name: "my_net" of "libmy-net.so.1".
std::string prefixFor(llvm::StringRef libraryName);

/// The text of PREFIX.h.
std::string headerFor(const std::string &prefix);

/// Whether this is snncc.h or a library's own header, as some release of snncc wrote it.
bool isEmittedHeader(llvm::StringRef text);

} // namespace snncc
