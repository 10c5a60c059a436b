// A model's input or output, the values that it admits, and where steps of input come from.
#pragma once

#include "runtime/formats/array/Array.h"
#include "runtime/formats/array/Sequences.h"

#include <algorithm>
#include <cstring>

namespace snncc::formats {

/// Spikes are 0 or 1, counts are 0 to 255, and reals are any float.
enum class ValueKind { Spikes = SNNCC_KIND_SPIKES, Counts, Real };

bool admits(ValueKind kind, double value);

/// A step of input holds floats for reals, and otherwise bytes. It may have any alignment.
inline void storeValue(ValueKind kind, uint8_t *step, size_t channel, float value) {
  if (kind == ValueKind::Real)
    std::memcpy(step + channel * sizeof(value), &value, sizeof(value));
  else
    step[channel] = static_cast<uint8_t>(value);
}

/// These return the cause and the note of an error about a value that the input does not admit.
std::string describeBadValue(ValueKind kind, std::string_view position, double value);
std::string adviseOnBadValue(ValueKind kind, double value);

/// A port is what a model takes or gives at one step: a kind of value and a shape.
struct Port {
  Port(ValueKind kind, Shape shape, std::string name = {}, std::vector<Port> parts = {})
      : kind(kind), shape(std::move(shape)), name(std::move(name)), parts(std::move(parts)) {}

  ValueKind kind;
  Shape shape;
  /// Only a port that is a part of another has a name.
  std::string name;
  /// A port with parts is flat, and holds them one after another. Its files are .npz.
  std::vector<Port> parts;
  /// Only the last step of a reduced output counts, so its array has no time axis.
  bool isReduced = false;

  /// Returns the size of one step of input.
  int64_t stepBytes() const {
    return elementCount(shape) * (kind == ValueKind::Real ? int64_t{sizeof(float)} : 1);
  }

  /// Returns the ports that each have an array in a file: the parts, or else the whole port.
  std::span<const Port> arrays() const { return parts.empty() ? std::span(this, 1) : parts; }

  bool hasReduced() const { return std::ranges::any_of(arrays(), &Port::isReduced); }
};

/// Some steps of some samples. Each is [steps][channels], and sample 0 is the chunk's first.
struct InputChunk {
  const uint8_t *data = nullptr;
  /// The stride is in bytes.
  int64_t sampleStride = 0;

  /// Spikes and counts are stored as bytes.
  const uint8_t *bytes(int64_t sample) const { return data + sample * sampleStride; }
  const float *reals(int64_t sample) const {
    return reinterpret_cast<const float *>(bytes(sample));
  }
};

class StepSource {
public:
  virtual ~StepSource() = default;

  virtual int64_t samples() const = 0;
  virtual int64_t steps() const = 0;

  /// Points into the file if that holds the values as the model takes them, and otherwise into a
  /// buffer that the next call reuses. Throws if the port's kind excludes one of the values.
  virtual InputChunk read(Range sampleRange, Range stepRange) = 0;

  /// Returns remarks for the user about what has been read, a line each.
  virtual std::vector<std::string> notes() const { return {}; }
};

} // namespace snncc::formats
