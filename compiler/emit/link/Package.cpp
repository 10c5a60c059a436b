#include "compiler/emit/link/Package.h"

#include "compiler/emit/link/Prefix.h"
#include "runtime/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <fmt/ranges.h>

namespace snncc {
namespace {

using llvm::StringRef;

/// This first line is how a later snncc knows that it may replace the file.
constexpr std::string_view kOpening = "# Written by snncc, which replaces this file.";

/// Before its release 2.34, glibc came in these parts.
constexpr std::array kSystemLibraries{"pthread", "dl", "m"};

bool isOfPackageName(char character) {
  return llvm::isAlnum(character) || StringRef("_.+-").contains(character);
}

bool isPackageName(StringRef name) {
  return !name.empty() && llvm::isAlnum(name.front()) && llvm::all_of(name, isOfPackageName);
}

} // namespace

bool canBePackaged(StringRef libraryName) {
  return llvm::all_of(libraryName, [](char character) {
    return isOfPackageName(character) || character == ' ' || !llvm::isASCII(character);
  });
}

Package::Package(const std::filesystem::path &library, const std::string &prefix, bool isStatic)
    : folder(library.parent_path()), libraryName(library.filename()), name(stemOf(libraryName)),
      isStatic(isStatic) {
  if (!isPackageName(name))
    name = prefix;
}

std::string Package::textForCMake() const {
  const std::string linking =
      isStatic ? fmt::format(R"(INTERFACE_LINK_LIBRARIES "{}")", fmt::join(kSystemLibraries, ";"))
               : fmt::format(R"(IMPORTED_SONAME "{}")", libraryName);
  return fmt::format(R"({0}
#
#     find_package({1} REQUIRED)
#     target_link_libraries(my_program PRIVATE {1}::{1})

if(NOT TARGET {1}::{1})
  add_library({1}::{1} {2} IMPORTED)
  set_target_properties({1}::{1} PROPERTIES
    IMPORTED_LOCATION "${{CMAKE_CURRENT_LIST_DIR}}/{3}"
    INTERFACE_INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_LIST_DIR}}"
    {4})
endif()
)",
                     kOpening, name, isStatic ? "STATIC" : "SHARED", libraryName, linking);
}

std::string Package::textForPkgConfig() const {
  // Every tool understands -lNAME. But it finds only the usual names, and prefers a shared library.
  const bool isFoundByName =
      libraryName == fmt::format("lib{}{}", name, isStatic ? ".a" : ".so") &&
      !(isStatic && llvm::sys::fs::exists((folder / ("lib" + name + ".so")).string()));
  const std::string library =
      isFoundByName ? name : ":" + llvm::join(llvm::split(libraryName, ' '), "\\ ");
  const std::string linking =
      isStatic ? fmt::format("-l{}", fmt::join(kSystemLibraries, " -l")) : "-Wl,-rpath,${libdir}";
  // The folder may have spaces. With quotes anywhere else, pkg-config or pkgconf would garble it.
  return fmt::format(R"({0}
libdir="${{pcfiledir}}"
includedir="${{pcfiledir}}"

Name: {1}
Description: A spiking neural network that snncc has compiled
Version: {2}
Cflags: -I${{includedir}}
Libs: -L${{libdir}} -l{3} {4}
)",
                     kOpening, name, SNNCC_VERSION, library, linking);
}

bool isEmittedPackageFile(StringRef text) { return text.starts_with(kOpening); }

} // namespace snncc
