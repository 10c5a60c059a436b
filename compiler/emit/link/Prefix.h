// A library's prefix names its own header and functions: shd.h and shd_model_load for libshd.so.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace snncc {

/// Returns why a name cannot be a prefix, or an empty string if it can.
std::string faultOfPrefix(const std::string &name);

/// Returns "my-net" for "libmy-net.so.1" or "libmy-net.a".
llvm::StringRef stemOf(llvm::StringRef libraryName);

/// Derives a prefix from any file name, such as "my_net" from "libmy-net.so.1".
std::string prefixFor(llvm::StringRef libraryName);

std::string headerFor(const std::string &prefix);

/// Whether this is snncc.h or a library's own header, as some release of snncc wrote it.
bool isEmittedHeader(llvm::StringRef text);

} // namespace snncc
