#include "compiler/driver/commands/ConvertCommand.h"

#include "compiler/driver/commands/ConvertRecording.h"
#include "compiler/driver/commands/Replacing.h"
#include "compiler/import/hdf5/Recording.h"
#include "runtime/formats/cameras/Cameras.h"
#include "runtime/formats/npy/Writers.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include "llvm/Support/raw_ostream.h"

#include <cmath>

namespace snncc {
namespace {

bool isIndex(double value) {
  return value >= 0 && value <= INT32_MAX && value == std::floor(value);
}

struct Sample {
  std::vector<int64_t> microseconds;
  std::vector<int32_t> units;
  int64_t dropped = 0;
};

/// The layout of the Heidelberg data sets: a list of times and one of units for each sample.
class SpikeLists {
public:
  explicit SpikeLists(const hdf5::Group &spikes)
      : times(spikes.dataset("times")), units(spikes.dataset("units")) {
    if (times.shape() != units.shape())
      throw units.error(fmt::format("the shape is {}, but that of the times is {}", units.shape(),
                                    times.shape()));
    if (size() == 0)
      throw times.error("there are no samples");
  }

  int64_t size() const { return times.size(); }

  Sample read(int64_t index) const {
    const std::vector<double> seconds = times.readList(index);
    const std::vector<double> channels = units.readList(index);
    if (seconds.size() != channels.size())
      throw units.error(fmt::format("sample {} has {}, but {}", index,
                                    counted(channels.size(), "unit"),
                                    counted(seconds.size(), "time")));
    Sample sample;
    for (size_t event = 0; event < seconds.size(); ++event) {
      if (!std::isfinite(seconds[event])) {
        ++sample.dropped;
        continue;
      }
      const double microseconds = seconds[event] * 1e6;
      if (std::abs(microseconds) >= 0x1p63)
        throw times.error(
            fmt::format("sample {}, event {}: {} seconds do not fit int64 as microseconds", index,
                        event, describeNumber(seconds[event])));
      if (!isIndex(channels[event]))
        throw units.error(fmt::format("sample {}, event {}: {} is not the number of a channel",
                                      index, event, describeNumber(channels[event])));
      sample.microseconds.push_back(static_cast<int64_t>(microseconds));
      sample.units.push_back(static_cast<int32_t>(channels[event]));
    }
    return sample;
  }

private:
  hdf5::Dataset times;
  hdf5::Dataset units;
};

std::vector<int64_t> readLabels(const hdf5::Dataset &stored, int64_t samples) {
  if (stored.size() != samples)
    throw stored.error(fmt::format("the shape is {}, but the spikes have {}", stored.shape(),
                                   counted(samples, "sample")));
  std::vector<int64_t> labels;
  for (const double label : stored.readNumbers()) {
    if (!isIndex(label))
      throw stored.error(
          fmt::format("the label of sample {} is {}, which is not the number of a class",
                      labels.size(), describeNumber(label)));
    labels.push_back(static_cast<int64_t>(label));
  }
  return labels;
}

void checkOutputPath(const ConvertOptions &options) {
  refuseToReplace(options.inputPath, options.outputPath);
  for (const char *extension : {".npy", ".csv", ".bin"})
    if (hasExtension(options.outputPath, extension))
      throw Error(options.outputPath, "the events are written in .npz format",
                  "give -o a name ending in .npz");
}

/// A few events without a time are noise, but the loss of many would change the samples.
void checkFewAreDropped(const ConvertOptions &options, int64_t dropped, int64_t kept) {
  constexpr int64_t kFew = 100;
  if (dropped > kFew && dropped > (dropped + kept) / kFew)
    throw Error(
        options.inputPath,
        fmt::format("{} of {} events have a time that is not finite", dropped, dropped + kept),
        "save the times in seconds, in a type that holds them, and without padding");
}

void printNote(const ConvertOptions &options, std::string_view note) {
  llvm::errs() << fmt::format("snncc: note: {}: {}\n", options.inputPath, note);
}

void convertSpikeLists(const ConvertOptions &options, const hdf5::Group &root) {
  const SpikeLists lists(root.group("spikes"));
  const std::vector<int64_t> labels = root.contains("labels")
                                          ? readLabels(root.dataset("labels"), lists.size())
                                          : std::vector<int64_t>();
  formats::NpzWriter writer(options.outputPath);

  // SSC has gigabytes of events, so one pass counts them and another writes them.
  std::vector<int64_t> offsets{0};
  int64_t dropped = 0;
  for (int64_t index = 0; index < lists.size(); ++index) {
    const Sample sample = lists.read(index);
    offsets.push_back(offsets.back() + std::ssize(sample.units));
    dropped += sample.dropped;
  }

  checkFewAreDropped(options, dropped, offsets.back());

  enum Member { Times, Units, Offsets, Labels };
  writer.add("t", {offsets.back()}, formats::DType::Int64);
  writer.add("x", {offsets.back()}, formats::DType::Int32);
  writer.add("offsets", {std::ssize(offsets)}, formats::DType::Int64);
  writer.writeAt(Offsets, 0, offsets);
  if (!labels.empty()) {
    writer.add("labels", {std::ssize(labels)}, formats::DType::Int64);
    writer.writeAt(Labels, 0, labels);
  }
  for (int64_t index = 0; index < lists.size(); ++index) {
    const Sample sample = lists.read(index);
    if (std::ssize(sample.units) != offsets[index + 1] - offsets[index])
      throw Error(options.inputPath, "the file changed while it was being read");
    writer.writeAt(Times, offsets[index], sample.microseconds);
    writer.writeAt(Units, offsets[index], sample.units);
  }
  writer.commit();

  if (dropped > 0)
    printNote(options,
              fmt::format("dropped {} whose time is not finite", counted(dropped, "event")));
}

void convertCameraFile(const ConvertOptions &options, const Bytes &contents) {
  const std::unique_ptr<formats::EventFile> file =
      formats::parseCameraFile(options.inputPath, contents);
  // The arrays lie one after another, so their length must be known before any is written.
  int64_t count = 0;
  std::unique_ptr<formats::EventReader> reader = file->read(0);
  while (const int64_t more = std::ssize(reader->next()))
    count += more;
  reader = file->read(0);
  convertRecording(*reader, count, options.outputPath);
  for (const std::string &note : reader->notes())
    printNote(options, note);
}

void convertHdf5(const ConvertOptions &options) {
  const hdf5::Group root =
      hdf5::Group::openRoot(options.inputPath, "a data set to convert",
                            "convert also takes a camera's .raw, .dat, .aedat, .aedat4 or .es; "
                            "unpack a .gz or .zip download first");
  if (root.contains("spikes"))
    return convertSpikeLists(options, root);
  if (!hdf5::Recording::isIn(root))
    throw root.error("'spikes' is missing, and so are 'events' and 'CD'",
                     "convert reads spikes/times, spikes/units and labels, as SHD and SSC have; "
                     "DSEC's events/t, x, y and p; and Prophesee's CD/events");
  hdf5::Recording recording(options.inputPath, root);
  convertRecording(recording, recording.size(), options.outputPath);
}

} // namespace

void runConvert(const ConvertOptions &options) {
  checkOutputPath(options);
  if (isStream(options.inputPath))
    throw Error(options.inputPath, "convert cannot read from a pipe or a device",
                "save it as a file first");
  if (const Bytes contents = mapFile(options.inputPath);
      formats::isCameraFile(options.inputPath, contents.text()))
    return convertCameraFile(options, contents);
  convertHdf5(options);
}

} // namespace snncc
