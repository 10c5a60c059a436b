// Tells where a path that the user gave leads. As an output, "-" is standard output.
#pragma once

#include <filesystem>
#include <string>

namespace snncc {

/// Follows symbolic links, also to a file that does not exist yet.
std::filesystem::path followLinks(std::filesystem::path path);

bool isFolder(const std::string &path);
bool isRegularFile(const std::string &path);

/// Whether the path is "-", or leads to the file or pipe that standard output goes to.
bool isStandardOutput(const std::string &path);

/// Whether the path leads to /dev/null.
bool discardsOutput(const std::string &path);

/// Whether it leads to standard output, a pipe or a device.
bool isStream(const std::string &path);

/// Whether two outputs would end up in one place, which need not exist yet.
bool isSameDestination(const std::string &first, const std::string &second);

/// Whether both paths lead to one existing regular file.
bool isSameFile(const std::string &first, const std::string &second);

} // namespace snncc
