// Reads a folder of event files as one data set.
#include "runtime/formats/input/InputFile.h"

#include "runtime/formats/input/InputFile.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::formats {
namespace {

bool isEventFile(std::string_view name) {
  return std::ranges::any_of(std::array{".npy", ".npz", ".csv", ".bin"},
                             [&](const char *extension) { return hasExtension(name, extension); });
}

std::vector<std::string> listFolder(const std::string &path) {
  std::vector<std::string> names;
  std::error_code problem;
  for (const auto &entry : std::filesystem::directory_iterator(path, problem))
    if (std::string name = entry.path().filename(); !name.starts_with('.'))
      names.push_back(std::move(name));
  if (problem)
    throw Error(path, "cannot read the folder: " + problem.message());
  return names;
}

/// Each number comes after its count of digits, so that numbers sort by value.
std::string sortingKey(std::string_view name, bool keepsWords) {
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::ranges::find_if_not(name, isDigit) - name.begin();
    if (digits > 0) {
      const size_t zeros = std::min(name.find_first_not_of('0'), digits - 1);
      key += fmt::format("0{}{}", std::string(1, static_cast<char>(digits - zeros)),
                         name.substr(zeros, digits - zeros));
    } else if (keepsWords) {
      key += name.front();
    }
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

/// Sorts names by their numbers alone if those tell them all apart, or else by their words too.
std::vector<std::string> sortedByNumber(std::vector<std::string> names) {
  using Keyed = std::pair<std::string, std::string>;
  std::vector<Keyed> keyed;
  for (const bool keepsWords : {false, true}) {
    keyed.clear();
    for (const std::string &name : names)
      keyed.emplace_back(sortingKey(name, keepsWords), name);
    std::ranges::sort(keyed);
    if (std::ranges::adjacent_find(keyed, {}, &Keyed::first) == keyed.end())
      break;
  }
  std::ranges::transform(keyed, names.begin(), &Keyed::second);
  return names;
}

class EventFolder : public EventFile {
public:
  EventFolder(const std::string &path, Port port, const InputFormat &format)
      : prefix(path.ends_with('/') ? path : path + "/"), port(std::move(port)), format(format) {
    const std::vector<std::string> classFolders = collect("");
    const size_t looseFiles = listed.files.size();
    for (const std::string &name : classFolders)
      collect(name + "/");
    hasClassFolders = listed.files.size() > looseFiles;
    if (hasClassFolders && looseFiles > 0)
      throw Error(
          path,
          fmt::format(
              "there are samples both in the folder, as {}, and in subfolders for classes, as {}",
              quote(listed.files.front()), quote(listed.files.back())),
          "move the one kind or the other out of it");
    if (listed.files.empty())
      throw Error(path, "the folder has no .npy, .npz, .csv or .bin file",
                  "give the folder that holds the files, or their subfolders 0, 1 and so on");
    putInOrder();
  }

  int64_t samples() const override { return std::ssize(listed.files); }

  std::unique_ptr<EventReader> read(int64_t sample) const override {
    const std::string path = prefix + listed.files[sample];
    const StoredInput file = openInputFile(path, port, format);
    if (!file.events || file.events->samples() != 1)
      throw Error(
          path, fmt::format("each file of a folder must be one sample of events, but this holds {}",
                            file.events ? counted(file.events->samples(), "sample") : "steps"));
    return file.events->read(0);
  }

  std::optional<Array> labels() const override {
    if (!hasClassFolders)
      return std::nullopt;
    const auto classes = std::make_shared<std::vector<int64_t>>();
    for (const std::string &file : listed.files)
      classes->push_back(parseWhole(file.substr(0, file.find('/'))).value_or(-1));
    const std::span bytes(reinterpret_cast<const uint8_t *>(classes->data()),
                          classes->size() * sizeof(int64_t));
    return Array(prefix, Bytes{bytes, classes}, DType::Int64, {samples()});
  }

  std::optional<FolderListing> listing() const override { return listed; }

  std::vector<std::string> notes() const override {
    if (passedOver.empty())
      return {};
    return {fmt::format("only .npy, .npz, .csv and .bin files are samples, and not, for one, {}",
                        quote(passedOver))};
  }

private:
  /// Gives the names of the subfolders that stand for classes.
  std::vector<std::string> collect(const std::string &within) {
    std::vector<std::string> classFolders;
    for (const std::string &name : listFolder(prefix + within)) {
      if (isEventFile(name))
        listed.files.push_back(within + name);
      else if (within.empty() && std::ranges::all_of(name, isDigit) && isFolder(prefix + name))
        classFolders.push_back(name);
      else if (passedOver.empty() || within + name < passedOver)
        passedOver = within + name;
    }
    return classFolders;
  }

  void putInOrder() {
    std::ranges::sort(listed.files);
    std::vector<std::string> byNumber = sortedByNumber(listed.files);
    const auto [named, numbered] = std::ranges::mismatch(listed.files, byNumber);
    if (!format.order && named != listed.files.end())
      listed.inDoubt = {*named, *numbered};
    if (format.order == FileOrder::Number)
      listed.files = std::move(byNumber);
  }

  std::string prefix;
  Port port;
  InputFormat format;
  FolderListing listed;
  bool hasClassFolders = false;
  std::string passedOver;
};

} // namespace

std::unique_ptr<EventFile> openEventFolder(const std::string &path, const Port &port,
                                           const InputFormat &format) {
  return std::make_unique<EventFolder>(path, port, format);
}

} // namespace snncc::formats
