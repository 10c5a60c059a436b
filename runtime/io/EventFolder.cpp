#include "runtime/io/EventFolder.h"

#include "runtime/io/Numbers.h"
#include "runtime/io/StoredInput.h"
#include "runtime/io/Text.h"

#include <dirent.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace snncc::io {
namespace {

bool isEventFile(std::string_view name) {
  return std::ranges::any_of(std::array{".npy", ".npz", ".csv", ".bin"},
                             [&](const char *extension) { return hasExtension(name, extension); });
}

/// Without hidden files.
std::vector<std::string> listFolder(const std::string &path) {
  const std::unique_ptr<DIR, int (*)(DIR *)> folder(::opendir(path.c_str()), ::closedir);
  std::vector<std::string> names;
  while (folder) {
    errno = 0;
    const dirent *entry = ::readdir(folder.get());
    if (!entry)
      break;
    if (entry->d_name[0] != '.')
      names.emplace_back(entry->d_name);
  }
  if (errno != 0)
    throw Error(path, concat("cannot read the folder: ", std::strerror(errno)));
  return names;
}

/// Each number comes after its count of digits, so that numbers sort by value.
std::string sortingKey(std::string_view name, bool keepsWords) {
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::ranges::find_if_not(name, isDigit) - name.begin();
    if (digits > 0) {
      const size_t zeros = std::min(name.find_first_not_of('0'), digits - 1);
      key += concat("0", std::string(1, static_cast<char>(digits - zeros)),
                    name.substr(zeros, digits - zeros));
    } else if (keepsWords) {
      key += name.front();
    }
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

/// By their numbers alone if those tell them all apart, and otherwise by their words too.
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
      throw Error(path,
                  concat("there are samples both in the folder, as ", quote(listed.files.front()),
                         ", and in subfolders for classes, as ", quote(listed.files.back())),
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
      throw Error(path,
                  concat("each file of a folder must be one sample of events, but this holds ",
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
    return {concat("only .npy, .npz, .csv and .bin files are samples, and not, for one, ",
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

} // namespace snncc::io
