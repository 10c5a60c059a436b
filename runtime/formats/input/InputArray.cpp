#include "runtime/formats/input/InputArray.h"

#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
namespace {

std::string describeShape(const Port &port, std::string_view leadingAxes) {
  return fmt::format("[{}, {}]", leadingAxes, fmt::join(port.shape, ", "));
}

std::string_view adviseOnShape(const Shape &shape, const Port &port) {
  if (shape == port.shape)
    return "this looks like a single step; give it a time axis, or --repeat it";
  const auto found = std::ranges::search(shape, port.shape);
  if (!found.empty() && found.end() != shape.end())
    return "the channels must be the last axes; move them there with numpy.moveaxis";
  return "the batch axis may be left out for one sample";
}

/// After batch and time, an axis of one value is harmless: [1, 28, 28] is also [28, 28].
int64_t stepAxisOf(const Shape &shape, const Port &port) {
  return std::min<int64_t>(std::ssize(shape) - std::ssize(port.shape), 2);
}

void checkInputShape(const ArrayLocation &location, const Shape &shape, const Port &port,
                     Layout layout) {
  const int64_t leadingAxes = std::ssize(shape) - std::ssize(port.shape);
  if (leadingAxes < 1 ||
      std::any_of(
          shape.begin() + stepAxisOf(shape, port), shape.begin() + leadingAxes,
          [](int64_t extent) { return extent != 1; }) ||
      !std::ranges::equal(std::span(shape).subspan(leadingAxes), port.shape))
    throw location.error(
        fmt::format(
            "the input has shape {}, but the model takes {}", shape,
            describeShape(port, layout == Layout::BatchFirst ? "batch, time" : "time, batch")),
        adviseOnShape(shape, port));
}

Sequences fitStillsToPort(Array array, const Port &port, const InputFormat &format) {
  format.checkUnpacked(array.location().file, "to be repeated");
  const Shape &shape = array.shape();
  const int64_t leadingAxes = array.rank() - std::ssize(port.shape);
  const int64_t batchAxes = std::min<int64_t>(leadingAxes, 1);
  if (leadingAxes < 0 || !std::ranges::equal(std::span(shape).subspan(leadingAxes), port.shape) ||
      elementCount(std::span(shape).subspan(batchAxes)) != elementCount(port.shape))
    throw array.location().error(
        fmt::format("the input has shape {}, but with --repeat the model takes {}", shape,
                    describeShape(port, "batch")),
        "if it has a time axis, leave out --repeat");
  if (array.size() == 0)
    throw array.location().error(fmt::format("the input has no samples: its shape is {}", shape));
  const int64_t stepRank = array.rank() - batchAxes;
  return Sequences::ofSingleSteps(std::move(array), stepRank);
}

bool areAllBits(std::span<const uint8_t> values) {
  uint8_t seen = 0;
  for (const uint8_t value : values)
    seen |= value;
  return seen <= 1;
}

int64_t bytesForPacked(int64_t steps) { return (steps + 7) / 8; }

/// Throws where the shape fits the model, but was more likely meant in another way.
void checkAxesAreLikely(const Sequences &stored, bool hasBatchAxis, const InputFormat &format) {
  constexpr int64_t kMostSingleSteps = 8;
  constexpr std::string_view kGiveLayout =
      "give --layout tbf if time comes first, as in snnTorch and Norse, or else --layout btf";
  const Array &array = stored.array();
  const int64_t steps = format.binnedSteps();
  const int64_t timeAxis = format.packedTime ? bytesForPacked(steps) : steps;
  if (stored.steps() == timeAxis)
    return;
  const auto refusal = [&](std::string_view doubt, std::string_view note) {
    return array.location().error(
        fmt::format("the shape {} is read as {} of {}, but {}", array.shape(),
                    counted(stored.samples(), "sample"),
                    counted(stored.steps() * (format.packedTime ? 8 : 1), "step"), doubt),
        note);
  };
  if (hasBatchAxis && stored.samples() == timeAxis)
    throw refusal(fmt::format("the binning has {} steps", steps), kGiveLayout);
  if (format.packedTime)
    return;
  const bool mayBeBatchFirst = stored.steps() == bytesForPacked(steps);
  const bool mayBeTimeFirst = stored.samples() > 1 && stored.samples() == bytesForPacked(steps);
  if (array.dtype() == DType::UInt8 && (mayBeBatchFirst || mayBeTimeFirst) &&
      !areAllBits(std::span(array.data(), array.size())))
    throw refusal(
        fmt::format("its bytes may hold the binning's {} steps as bits", steps),
        fmt::format(
            "for the result of numpy.packbits, give --packed time{}; for counts, give --layout btf",
            mayBeBatchFirst ? "" : " --layout tbf"));
  if (stored.samples() > kMostSingleSteps && stored.steps() == 1)
    throw refusal("may be one sample", kGiveLayout);
}

Sequences fitToPort(Array array, const Port &port, const InputFormat &format) {
  if (format.repeat)
    return fitStillsToPort(std::move(array), port, format);
  checkInputShape(array.location(), array.shape(), port, format.layout);
  if (format.packedTime && array.dtype() != DType::UInt8)
    throw array.location().error(
        fmt::format("packed input must be uint8, but this is {}", nameOf(array.dtype())),
        "make it with numpy.packbits along the time axis, or leave out --packed");

  const int64_t stepRank = array.rank() - stepAxisOf(array.shape(), port);
  Sequences sequences(std::move(array), stepRank, format.layout);
  if (sequences.samples() == 0 || sequences.steps() == 0)
    throw sequences.array().location().error(
        fmt::format("the input has no {}: its shape is {}",
                    sequences.samples() == 0 ? "samples" : "steps", sequences.array().shape()));
  if (!format.isLayoutGiven)
    checkAxesAreLikely(sequences, sequences.array().rank() == stepRank + 2, format);
  return sequences;
}

/// numpy.packbits pads the last byte, and only the binning tells by how much.
int64_t unpackedLength(int64_t bytes, int64_t binnedSteps) {
  return bytes == bytesForPacked(binnedSteps) ? binnedSteps : 8 * bytes;
}

Error badValue(const Array &array, ValueKind kind, std::string_view position, double value) {
  const bool mayBePacked = array.dtype() == DType::UInt8;
  return array.location().error(
      describeBadValue(kind, position, value),
      fmt::format("{}{}", adviseOnBadValue(kind, value),
                  mayBePacked ? "; for the result of numpy.packbits, pass --packed time" : ""));
}

} // namespace

InputArray::InputArray(Array array, const Port &port, const InputFormat &format)
    : stored(fitToPort(std::move(array), port, format)), kind(port.kind),
      packedTime(format.packedTime),
      length(packedTime ? unpackedLength(stored.steps(), format.binnedSteps()) : stored.steps()) {}

InputChunk InputArray::read(Range sampleRange, Range stepRange) {
  const auto holdsBits = [&](const InputChunk &chunk) {
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      if (!areAllBits(std::span(chunk.bytes(sample), stepRange.count * channels())))
        return false;
    return true;
  };

  if (isUsableInPlace()) {
    const InputChunk chunk{stored.address(sampleRange.first, stepRange.first),
                           stored.sampleStride()};
    // Any byte but zero is a true bool, and copying turns those into ones.
    const bool needsBits = kind == ValueKind::Spikes || stored.array().dtype() == DType::Bool;
    if (!needsBits || holdsBits(chunk))
      return chunk;
  }
  if (kind == ValueKind::Real)
    return copy(sampleRange, stepRange, realBuffer);
  const InputChunk chunk = copy(sampleRange, stepRange, byteBuffer);
  if (kind == ValueKind::Spikes && !packedTime && !holdsBits(chunk))
    refuseFirstBadValue(sampleRange.first);
  return chunk;
}

bool InputArray::isUsableInPlace() const {
  const Array &array = stored.array();
  if (packedTime || !stored.isPlain())
    return false;
  if (kind != ValueKind::Real)
    return array.dtype() == DType::UInt8 || array.dtype() == DType::Bool;
  // A .npz file stores its arrays at any offset.
  return array.dtype() == DType::Float32 &&
         reinterpret_cast<uintptr_t>(array.data()) % alignof(float) == 0;
}

template <typename T>
InputChunk InputArray::copy(Range sampleRange, Range stepRange, std::vector<T> &out) {
  const int64_t sampleSize = stepRange.count * channels();
  out.resize(std::max<size_t>(out.size(), sampleRange.count * sampleSize));
  if (packedTime)
    unpack(sampleRange, stepRange, out.data());
  else if (!stored.read(sampleRange, stepRange, out.data()))
    refuseFirstBadValue(sampleRange.first);
  return {reinterpret_cast<const uint8_t *>(out.data()), sampleSize * int64_t{sizeof(T)}};
}

template <typename T> void InputArray::unpack(Range sampleRange, Range stepRange, T *out) {
  const int64_t width = channels();
  const Range rows{stepRange.first / 8, (stepRange.end() + 7) / 8 - stepRange.first / 8};
  packedBuffer.resize(sampleRange.count * rows.count * width);
  stored.read(sampleRange, rows, packedBuffer.data());
  for (int64_t sample = 0; sample < sampleRange.count; ++sample)
    for (int64_t step = stepRange.first; step < stepRange.end(); ++step, out += width) {
      const uint8_t *row = &packedBuffer[(sample * rows.count + step / 8 - rows.first) * width];
      const uint8_t bit = 0x80 >> step % 8;
      for (int64_t channel = 0; channel < width; ++channel)
        out[channel] = (row[channel] & bit) != 0;
    }
}

/// Searches whole samples, so that the size of the chunks does not change which value is named.
void InputArray::refuseFirstBadValue(int64_t firstSample) {
  std::vector<double> values(channels());
  for (int64_t sample = firstSample; sample < samples(); ++sample)
    for (int64_t step = 0; step < steps(); ++step) {
      stored.read({sample, 1}, {step, 1}, values.data());
      for (int64_t channel = 0; channel < channels(); ++channel)
        if (!admits(kind, values[channel]))
          throw badValue(stored.array(), kind,
                         fmt::format("sample {}, step {}, channel {}", sample, step, channel),
                         values[channel]);
    }
  throw stored.array().location().error("the file changed while it was being read");
}

} // namespace snncc::formats
