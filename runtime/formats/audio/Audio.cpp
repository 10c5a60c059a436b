#include "runtime/formats/audio/Audio.h"

#include "runtime/support/Text.h"

#include <cmath>

namespace snncc::formats {

void checkTakesAudio(const std::string &name, const Port &port) {
  if (!port.parts.empty())
    throw Error(name, "audio is one input, but the model has several",
                "give an .npz file with an array for each");
  if (port.kind != ValueKind::Real)
    throw Error(name,
                fmt::format("audio needs a model with real inputs, but this one takes {}",
                            port.kind == ValueKind::Spikes ? "spikes" : "counts"),
                "make the spikes in the model, as models/digits.mlir does");
}

void checkRate(const std::string &name, int64_t rate, const Port &port,
               const std::optional<Binning> &binning) {
  const int64_t samples = elementCount(port.shape);
  if (rate == 0)
    throw Error(name, "the WAV header gives a rate of 0 Hz", kSaveAgain);
  const double seconds = static_cast<double>(samples) / static_cast<double>(rate);
  if (!binning || binning->stepNanoseconds == 0)
    throw Error(name, "the model does not say how long a step is, so its sampling rate is unknown",
                fmt::format("if it was trained at this file's {} Hz, give --binning step={:.9g}",
                            rate, seconds));

  const auto stepNanoseconds = static_cast<double>(binning->stepNanoseconds);
  const double wanted = std::round(static_cast<double>(samples) * 1e9 / stepNanoseconds);
  // A step is rounded to nanoseconds, which can move the rate of a short one by over 1 Hz.
  if (wanted != static_cast<double>(rate) && std::round(seconds * 1e9) != stepNanoseconds)
    throw Error(
        name,
        fmt::format("the audio has a rate of {} Hz, but the model takes {:.0f} Hz: {} in a "
                    "step of {} s",
                    rate, wanted, counted(samples, "sample"), binning->valueOf("step")),
        fmt::format("record at that rate, or resample, as with: sox IN -r {:.0f} OUT.wav", wanted));
}

AudioSteps::AudioSteps(const std::string &name, AudioPipe format, Lines::Supply supply,
                       const Port &port, const std::optional<Binning> &binning)
    : name(name), port(port), binning(binning), source(std::move(supply)) {
  checkTakesAudio(name, port);
  // arecord writes a header unless it is told not to. Read as samples, that would be a click.
  if (format == AudioPipe::Wav ? source.has(1) : startsAsWav(source))
    readHeader();
}

void AudioSteps::readHeader() {
  const WavHeader header(name, source);
  checkRate(name, header.rate, port, binning);
  hasHeader = true;
  coding = header.coding;
  dataBytes = header.dataBytes;
  bytesRead = 0;
}

bool AudioSteps::startNextFile() {
  const AfterSamples after = skipTrailer(source, *dataBytes);
  if (after == AfterSamples::StrayBytes)
    remarks.emplace_back(kStrayBytesNote);
  if (after == AfterSamples::AnotherFile)
    readHeader();
  return after == AfterSamples::AnotherFile;
}

bool AudioSteps::next(std::span<float> step) {
  if (hasEnded)
    return false;
  while (!hasEnded && samples.size() < step.size())
    hasEnded = !readSome(step.size() - samples.size());
  if (samples.empty())
    return false;
  std::fill(std::ranges::copy(samples, step.begin()).out, step.end(), 0.0F);
  if (!hasEnded)
    samples.clear();
  return true;
}

bool AudioSteps::readSome(size_t most) {
  const size_t frameBytes = coding.frameBytes();
  const uint64_t left = dataBytes.value_or(UINT64_MAX) - bytesRead;
  if (const size_t found = source.peek(std::min<uint64_t>(frameBytes, left)).size();
      found < frameBytes) {
    remarks = describeEarlyEnd(coding, dataBytes, bytesRead + found);
    source.skip(found);
    return found == left && startNextFile();
  }
  const size_t count =
      std::min(most, std::min<uint64_t>(source.available().size(), left) / frameBytes);
  samples.resize(samples.size() + count);
  coding.decode(source.available().data(), std::span(samples).last(count));
  source.skip(count * frameBytes);
  bytesRead += count * frameBytes;
  return true;
}

} // namespace snncc::formats
