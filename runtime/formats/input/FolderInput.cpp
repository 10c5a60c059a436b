// Reads a folder of event files, or of WAV files, as one data set.
#include "runtime/formats/cameras/Cameras.h"
#include "runtime/formats/input/InputFile.h"
#include "runtime/formats/input/Recordings.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::formats {
namespace {

bool isNamedAsEvents(std::string_view name) {
  return hasCameraExtension(name) ||
         std::ranges::any_of(std::array{".npy", ".npz", ".csv", ".bin"},
                             [&](const char *extension) { return hasExtension(name, extension); });
}

bool isNamedAsAudio(std::string_view name) { return hasExtension(name, ".wav"); }

/// Recordings often lie beside a table of their labels, whose name is like that of events.
bool holdsAudio(const Folder &folder, const Port &port, const InputFormat &format) {
  const auto opensAsEvents = [&](const std::string &file) {
    try {
      return isNamedAsEvents(file) && openInputFile(folder.pathOf(file), port, format).events;
    } catch (const Error &) {
      return false;
    }
  };
  return std::ranges::any_of(folder.files, isNamedAsAudio) &&
         std::ranges::none_of(folder.files, opensAsEvents);
}

class EventFolder : public EventFile {
public:
  EventFolder(Folder folder, Port port, InputFormat format)
      : folder(std::move(folder)), port(std::move(port)), format(std::move(format)) {}

  int64_t samples() const override { return std::ssize(folder.files); }

  std::unique_ptr<EventReader> read(int64_t sample) const override {
    const std::string path = folder.pathOf(folder.files[sample]);
    const StoredInput file = openInputFile(path, port, format);
    if (!file.events || file.events->samples() != 1)
      throw Error(
          path, fmt::format("each file of a folder must be one sample of events, but this holds {}",
                            file.events ? counted(file.events->samples(), "sample") : "steps"));
    return file.events->read(0);
  }

  std::vector<std::string> notes() const override {
    if (!folder.passedOver)
      return {};
    return {fmt::format(
        "ignored {}, and any other file that is no .npy, .npz, .csv or .bin, nor a camera's",
        quote(*folder.passedOver))};
  }

private:
  Folder folder;
  Port port;
  InputFormat format;
};

} // namespace

StoredInput openFolder(const std::string &path, const Port &port, const InputFormat &format) {
  Folder folder(path);
  const bool isAudio = holdsAudio(folder, port, format);
  folder.keepOnly(isAudio ? isNamedAsAudio : isNamedAsEvents, format.order);
  if (folder.files.empty())
    throw Error(path, "the folder has no .npy, .npz, .csv, .bin or .wav file, and none of a camera",
                "a subfolder is read only if its name is the number of a class: 0, 1 and so on");
  if (isAudio)
    return {.steps = std::make_unique<Recordings>(folder, port, format), .folder = folder};
  return {.events = std::make_unique<EventFolder>(folder, port, format), .folder = folder};
}

} // namespace snncc::formats
