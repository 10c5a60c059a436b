// Describes a library to CMake and to pkg-config. Each file finds the library and its headers
// beside itself, so the folder can be moved.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <filesystem>
#include <string>

namespace snncc {

/// Whether the tools can take this file name as plain text. No quoting gets a line break through
/// pkg-config, for instance, or a semicolon through CMake.
bool canBePackaged(llvm::StringRef libraryName);

class Package {
public:
  /// The library's file name must be one that `canBePackaged`.
  Package(const std::filesystem::path &library, const std::string &prefix, bool isStatic);

  std::string pathForCMake() const { return folder / (name + "Config.cmake"); }
  std::string textForCMake() const;
  std::string pathForPkgConfig() const { return folder / (name + ".pc"); }
  std::string textForPkgConfig() const;

private:
  std::filesystem::path folder;
  std::string libraryName;
  /// This is "my-net" for libmy-net.a. It is the prefix if the tools allow no such name.
  std::string name;
  bool isStatic;
};

/// Whether some release of snncc wrote this file for CMake or pkg-config.
bool isEmittedPackageFile(llvm::StringRef text);

} // namespace snncc
