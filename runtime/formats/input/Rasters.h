// Bins a file of events into steps, a chunk at a time.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/events/SampleTimes.h"
#include "runtime/formats/events/UnlikelyEvents.h"
#include "runtime/formats/input/InputFormat.h"

#include <map>
#include <set>

namespace snncc::formats {

class Rasters : public StepSource {
public:
  Rasters(std::string path, std::unique_ptr<EventFile> events, const Port &port,
          const InputFormat &format);

  int64_t samples() const override { return file->samples(); }
  int64_t steps() const override { return length.steps; }
  InputChunk read(Range sampleRange, Range stepRange) override;
  std::vector<std::string> notes() const override;

private:
  /// These count a sample's events within the crop, and those of them that are past its end.
  struct Tally {
    int64_t events = 0;
    int64_t cutOff = 0;
  };

  /// How far a sample's events have been binned in the order of their times.
  struct Cursor {
    OrderedEvents events;
    int64_t nextStep = 0;
    Tally tally{};
  };

  Binner binnerOf(const EventReader &reader) const;
  template <typename T> InputChunk bin(Range sampleRange, Range stepRange, std::vector<T> &out);
  template <typename T> bool binAsStored(int64_t sample, T *raster);
  int64_t *findCells(const EventReader &reader, int64_t sample, const Binner &binner,
                     std::span<const Event> events, int64_t *room, Tally &tally) const;
  Cursor &cursorOf(int64_t sample);
  template <typename T> void binInOrder(int64_t sample, Range stepRange, T *raster);
  template <typename T>
  void addInOrder(std::span<const TimedEvent *const> events, const Binner &binner, Range stepRange,
                  T *raster, Tally &tally);
  void remark(std::string note);
  void noteFields(const EventReader &reader, const Binner &binner);
  void noteLosses(const EventReader &reader, std::span<const std::string> notes);
  void finishSample(int64_t sample, const Binner &binner, Tally tally);

  std::string path;
  std::unique_ptr<EventFile> file;
  Port port;
  std::optional<Binning> given;
  int64_t channels;
  SampleLength length;

  std::map<int64_t, Cursor> cursors;
  std::vector<uint8_t> byteBuffer;
  std::vector<float> realBuffer;

  SeenPolarities polarities;
  std::set<std::string> remarks;
  /// Samples before this one are in the counts, and do not count again when they are read again.
  int64_t firstUncounted = 0;
  int64_t eventsCutOff = 0;
  int64_t samplesCutShort = 0;
  bool wasClipped = false;
  /// The samples' binners differ only in their sensors and clocks, so any one will do for the rest.
  Binner firstBinner;
};

} // namespace snncc::formats
