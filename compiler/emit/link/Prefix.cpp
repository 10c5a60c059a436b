#include "compiler/emit/link/Prefix.h"

#include "runtime/abi/Library.h"
#include "runtime/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace snncc {
namespace {

using llvm::StringRef;

// These first lines are how a later snncc knows that it may replace the file.
constexpr std::string_view kApiOpening = "/* The C API of a model that snncc has compiled.";
constexpr std::string_view kOwnOpening = "/* Written by snncc, which replaces this file.";

/// A library's header with one of these names would hide snncc.h or a common system header.
constexpr std::array kTakenNames{
    "snncc",   "assert",   "complex", "ctype",   "errno",   "error",   "fcntl",  "features",
    "float",   "inttypes", "limits",  "link",    "locale",  "math",    "memory", "poll",
    "pthread", "sched",    "search",  "signal",  "stdarg",  "stdbool", "stddef", "stdint",
    "stdio",   "stdlib",   "string",  "strings", "threads", "time",    "unistd"};

bool isOfIdentifier(char character) { return llvm::isAlnum(character) || character == '_'; }

} // namespace

std::string faultOfPrefix(const std::string &name) {
  if (name.empty() || llvm::isDigit(name.front()) || !llvm::all_of(name, isOfIdentifier))
    return fmt::format("expected a name in C, of letters, digits and _, found {}", quote(name));
  // Some file systems do not tell upper from lower case.
  if (const std::string lower = StringRef(name).lower(); llvm::is_contained(kTakenNames, lower))
    return fmt::format("the library's header would take the place of {}.h; choose another name",
                       lower);
  return "";
}

StringRef stemOf(StringRef libraryName) {
  StringRef stem = libraryName.take_front(libraryName.find(".so."));
  if (stem == libraryName)
    stem = llvm::sys::path::stem(libraryName);
  stem.consume_front("lib");
  return stem;
}

std::string prefixFor(StringRef libraryName) {
  std::string name = stemOf(libraryName).str();
  std::ranges::replace_if(name, std::not_fn(isOfIdentifier), '_');
  name = StringRef(name).trim('_').str();
  if (name.empty())
    return "model";
  return faultOfPrefix(name).empty() ? name : "model_" + name;
}

std::string headerFor(const std::string &prefix) {
  std::string declarations;
  for (const abi::PrefixedFunction &function : abi::kPrefixedFunctions)
    declarations += fmt::format("SNNCC_API snncc_status {}{}({});\n", prefix, function.suffix,
                                function.parameters);
  return fmt::format(R"({0}
 *
 * These functions are like their namesakes in snncc.h, but always mean this library's model. So a
 * program can be linked with several models. All other functions of snncc.h take their handles.
 */
#ifndef SNNCC_HEADER_OF_{1}
#define SNNCC_HEADER_OF_{1}

#include "snncc.h"

#ifdef __cplusplus
extern "C" {{
#endif

{2}
#ifdef __cplusplus
}}
#endif

#endif
)",
                     kOwnOpening, prefix, declarations);
}

bool isEmittedHeader(StringRef text) {
  return text.starts_with(kApiOpening) || text.starts_with(kOwnOpening);
}

} // namespace snncc
