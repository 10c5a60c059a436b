#include "runtime/formats/input/Recordings.h"

#include "runtime/formats/audio/Audio.h"
#include "runtime/support/Text.h"
#include "runtime/support/memory/Mappings.h"

namespace snncc::formats {

Recordings::Recordings(const std::string &path, const Bytes &contents, const Port &port,
                       const InputFormat &format)
    : framesPerStep(elementCount(port.shape)), openSample(0), openFile(contents) {
  checkTakesAudio(path, port);
  remarks = add(path, contents, port, format);
  chooseLength(path, format);
}

Recordings::Recordings(const Folder &folder, const Port &port, const InputFormat &format)
    : framesPerStep(elementCount(port.shape)) {
  constexpr size_t kMostRemarks = 10;
  checkTakesAudio(folder.path, port);
  if (folder.passedOver)
    remarks.push_back(
        fmt::format("ignored {}, and any other file that is no .wav", quote(*folder.passedOver)));
  for (const std::string &file : folder.files)
    for (const std::string &note :
         add(folder.pathOf(file), mapFile(folder.pathOf(file)), port, format))
      if (remarks.size() < kMostRemarks)
        remarks.push_back(fmt::format("{}: {}", quote(file), note));
  chooseLength(folder.path, format);
}

std::vector<std::string> Recordings::add(const std::string &path, const Bytes &contents,
                                         const Port &port, const InputFormat &format) {
  ByteSource source(contents);
  const WavHeader header(path, source);
  checkRate(path, header.rate, port, format.binning);
  const uint64_t found =
      std::min(contents.span.size() - source.offset(), header.dataBytes.value_or(UINT64_MAX));
  recordings.push_back({path, header.coding, source.offset(),
                        static_cast<int64_t>(found / header.coding.frameBytes())});
  std::vector<std::string> notes = describeEarlyEnd(header.coding, header.dataBytes, found);
  ByteSource rest(Bytes{contents.span.subspan(source.offset() + found), contents.owner});
  if (const AfterSamples after = skipTrailer(rest, found); after != AfterSamples::Nothing)
    notes.emplace_back(after == AfterSamples::StrayBytes
                           ? kStrayBytesNote
                           : "only the first of several WAV files was read; stream joins them");
  return notes;
}

void Recordings::chooseLength(const std::string &path, const InputFormat &format) {
  format.checkUnpacked(path, "audio");
  if (format.repeat)
    throw Error(path, "audio has a time axis, so it cannot be repeated", "leave out --repeat");
  const auto stepsOf = [&](const Recording &recording) {
    return (recording.frames + framesPerStep - 1) / framesPerStep;
  };
  const int64_t longest = stepsOf(std::ranges::max(recordings, {}, &Recording::frames));
  length = format.binnedSteps() ? format.binnedSteps() : longest;
  if (length == 0)
    throw Error(path, "no sound was recorded: nothing follows the WAV header");

  const Range selected = format.selectSamples(path, samples());
  const auto isCut = [&](const Recording &recording) { return stepsOf(recording) > length; };
  if (const int64_t cut = std::ranges::count_if(
          std::span(recordings).subspan(selected.first, selected.count), isCut))
    remarks.push_back(fmt::format("cut off the end of {}, past the binning's {}; --binning "
                                  "steps={} takes all",
                                  counted(cut, "recording"), counted(length, "step"), longest));
}

InputChunk Recordings::read(Range sampleRange, Range stepRange) {
  const Range frameRange{stepRange.first * framesPerStep, stepRange.count * framesPerStep};
  int64_t total = 0;
  if (__builtin_mul_overflow(sampleRange.count, frameRange.count, &total))
    throw std::bad_alloc();
  chunk.assign(total, 0);
  for (int64_t sample = 0; sample < sampleRange.count; ++sample)
    decode(sampleRange.first + sample, frameRange, chunk.data() + sample * frameRange.count);
  return {reinterpret_cast<const uint8_t *>(chunk.data()),
          frameRange.count * int64_t{sizeof(float)}};
}

void Recordings::decode(int64_t sample, Range frameRange, float *out) {
  const auto &[path, coding, start, frames] = recordings[sample];
  if (frameRange.first >= frames)
    return;
  if (sample != openSample) {
    openFile = mapFile(path);
    openSample = sample;
  }
  if (openFile.span.size() < start + frames * coding.frameBytes())
    throw Error(path, "the file became shorter while it was read");
  const size_t count = std::min(frameRange.count, frames - frameRange.first);
  const size_t offset = start + frameRange.first * coding.frameBytes();
  coding.decode(&openFile.span[offset], {out, count});
  releaseMappedBehind(openFile.span, offset, offset + count * coding.frameBytes());
}

} // namespace snncc::formats
