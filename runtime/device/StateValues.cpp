// Moves a sample's state between the form in which some kernels keep it and the one that is the
// same for all: a float for each value, in the order that the descriptor's state parts give.
#include "runtime/device/Device.h"

#include "runtime/device/FloatMode.h"

#include <cstring>

namespace snncc::runtime {
namespace {

template <typename T> T load(const uint8_t *array, size_t index) {
  T value;
  std::memcpy(&value, array + index * sizeof(T), sizeof(T));
  return value;
}

template <typename T> void store(uint8_t *array, size_t index, T value) {
  std::memcpy(array + index * sizeof(T), &value, sizeof(T));
}

/// One part of the state, where some kernels keep it.
struct PlacedPart {
  /// Calls `visit(index among the values, index in the place)`.
  void forEachValue(const uint8_t *state, const auto &visit) const {
    for (size_t age = 0; age < part.rows(); ++age) {
      const size_t row = rowOf(state, age);
      for (size_t i = 0; i < part.elements(); ++i)
        visit(part.first() + age * part.elements() + i, row * part.elements() + positionOf(i));
    }
  }

  /// Returns where the kernels keep the value that has this index in row-major order.
  size_t positionOf(size_t index) const {
    if (!part.axes())
      return index;
    size_t position = 0;
    for (size_t axis = part.axes()->size(); axis-- > 0;) {
      const abi::StateAxis &along = *part.axes()->Get(axis);
      position += index % along.extent() * along.stride();
      index /= along.extent();
    }
    return position;
  }

  size_t rowOf(const uint8_t *state, size_t age) const {
    if (place.ring() == abi::Ring::None)
      return age;
    const size_t cursor = load<uint32_t>(state + place.cursor_offset(), 0);
    return place.ring() == abi::Ring::Backward
               ? (cursor / part.elements() + age) % (part.rows() + 1)
               : (cursor + part.rows() - 1 - age) % part.rows();
  }

  float read(const uint8_t *state, size_t index) const {
    if (part.largest() == 0)
      return withCanonicalNan(load<float>(state + place.offset(), index));
    return static_cast<float>(readCount(state, index));
  }

  uint32_t readCount(const uint8_t *state, size_t index) const {
    const uint8_t *array = state + place.offset();
    switch (place.bits()) {
    case 1:
      return array[index / 8] >> index % 8 & 1;
    case 8:
      return array[index] | (place.high_offset() ? state[place.high_offset() + index] << 8 : 0);
    case 16:
      return load<uint16_t>(array, index);
    default:
      return load<uint32_t>(array, index);
    }
  }

  void write(uint8_t *state, size_t index, float value) const {
    uint8_t *array = state + place.offset();
    if (part.largest() == 0)
      return store(array, index, value);
    const auto count = static_cast<uint32_t>(value);
    switch (place.bits()) {
    case 1:
      return store<uint8_t>(array, index / 8, array[index / 8] | count << index % 8);
    case 8:
      if (place.high_offset())
        store<uint8_t>(state + place.high_offset(), index, count >> 8);
      return store<uint8_t>(array, index, count);
    case 16:
      return store<uint16_t>(array, index, count);
    default:
      return store(array, index, count);
    }
  }

  const abi::StatePart &part;
  const abi::StatePlace &place;
};

} // namespace

void gatherState(const abi::Descriptor &descriptor, const StatePlaces &places, const uint8_t *state,
                 std::span<float> values) {
  for (size_t index = 0; index < places.size(); ++index) {
    const PlacedPart placed{*descriptor.state_parts()->Get(index), *places.Get(index)};
    placed.forEachValue(state,
                        [&](size_t value, size_t at) { values[value] = placed.read(state, at); });
  }
}

void scatterState(const abi::Descriptor &descriptor, const StatePlaces &places,
                  std::span<const float> values, uint8_t *state) {
  for (size_t index = 0; index < places.size(); ++index) {
    const PlacedPart placed{*descriptor.state_parts()->Get(index), *places.Get(index)};
    placed.forEachValue(state,
                        [&](size_t value, size_t at) { placed.write(state, at, values[value]); });
  }
}

} // namespace snncc::runtime
