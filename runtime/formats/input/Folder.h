// Lists a folder whose files are the samples of a data set.
#pragma once

#include "runtime/formats/input/InputFormat.h"

namespace snncc::formats {

/// The files lie in the folder itself, or in subfolders whose numbers are their labels.
struct Folder {
  /// Lists all that is not hidden, by name.
  explicit Folder(std::string path);

  /// Drops the other files, and puts the samples in order. Throws if only some have a label.
  void keepOnly(bool (*isSample)(std::string_view name), std::optional<FileOrder> order);

  std::string pathOf(std::string_view file) const;
  std::optional<Array> labels() const;

  std::string path;
  /// These paths are relative to the folder.
  std::vector<std::string> files;
  /// Two files whose order by name is not that by number, unless the user has chosen one.
  std::optional<std::pair<std::string, std::string>> inDoubt;
  /// The first file that is no sample.
  std::optional<std::string> passedOver;
};

} // namespace snncc::formats
