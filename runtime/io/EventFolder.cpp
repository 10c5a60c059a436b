#include "runtime/io/EventFolder.h"

#include "runtime/io/StoredInput.h"
#include "runtime/io/Text.h"

#include <dirent.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <functional>

namespace snncc::io {
namespace {

bool isEventFile(std::string_view name) {
  return std::ranges::any_of(std::array{".npy", ".npz", ".csv", ".bin"},
                             [&](const char *extension) { return hasExtension(name, extension); });
}

/// Sorted, and without hidden files.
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
  std::ranges::sort(names);
  return names;
}

class EventFolder : public EventFile {
public:
  EventFolder(const std::string &path, Port port, const InputFormat &format)
      : prefix(path.ends_with('/') ? path : path + "/"), port(std::move(port)), format(format),
        names(listFolder(path)) {
    if (const auto other = std::ranges::find_if_not(names, isEventFile); other != names.end())
      passedOver = *other;
    std::erase_if(names, std::not_fn(isEventFile));
    if (names.empty())
      throw Error(path, "the folder has no .npy, .npz, .csv or .bin file",
                  "give the folder that holds the files itself: those within it are not searched");
  }

  int64_t samples() const override { return std::ssize(names); }

  std::unique_ptr<EventReader> read(int64_t sample) const override {
    const std::string path = prefix + names[sample];
    const StoredInput file = openInputFile(path, port, format);
    if (!file.events || file.events->samples() != 1)
      throw Error(path,
                  concat("each file of a folder must be one sample of events, but this holds ",
                         file.events ? counted(file.events->samples(), "sample") : "steps"));
    return file.events->read(0);
  }

  std::vector<std::string> notes() const override {
    if (passedOver.empty())
      return {};
    return {concat("only .npy, .npz, .csv and .bin files are samples, and not, for one, ",
                   quote(passedOver))};
  }

private:
  std::string prefix;
  Port port;
  InputFormat format;
  std::vector<std::string> names;
  std::string passedOver;
};

} // namespace

std::unique_ptr<EventFile> openEventFolder(const std::string &path, const Port &port,
                                           const InputFormat &format) {
  return std::make_unique<EventFolder>(path, port, format);
}

} // namespace snncc::io
