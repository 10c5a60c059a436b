#include "runtime/core/Synapses.h"

#include <cstring>
#include <numeric>

namespace snncc::core {
namespace {

/// The weights that are not zero, as [tap][input channel].
std::vector<uint32_t> countByTap(const abi::Connection &connection, abi::ElementType type,
                                 const void *array) {
  const int64_t taps = connection.rows()->kernel() * connection.columns()->kernel();
  const int64_t inputs = connection.input_channels() / connection.groups();
  const int64_t outputs = connection.output_channels() / connection.groups();
  const uint32_t significant = type == abi::ElementType::Float32 ? INT32_MAX : UINT32_MAX;
  const auto *next = static_cast<const uint8_t *>(array);
  std::vector<uint32_t> counts(taps * connection.input_channels());
  for (int64_t tap = 0; tap < taps; ++tap)
    for (int64_t input = 0; input < inputs; ++input)
      for (int64_t group = 0; group < connection.groups(); ++group)
        for (int64_t output = 0; output < outputs; ++output, next += sizeof(uint32_t)) {
          uint32_t bits = 0;
          std::memcpy(&bits, next, sizeof(bits));
          counts[tap * connection.input_channels() + group * inputs + input] +=
              (bits & significant) != 0;
        }
  return counts;
}

/// Calls `visit(input, tap)` for each tap of each output that does not lie in the padding.
void forEachTap(const abi::Axis &axis, const auto &visit) {
  for (int64_t output = 0; output < axis.output(); ++output)
    for (int64_t tap = 0; tap < axis.kernel(); ++tap)
      if (const int64_t input = output * axis.stride() + tap * axis.dilation() - axis.padding();
          input >= 0 && input < axis.input())
        visit(input, tap);
}

/// For each input, in the order in which it is stored.
std::vector<uint32_t> countByInput(const abi::Connection &connection,
                                   std::span<const uint32_t> byTap) {
  const abi::Axis &rows = *connection.rows(), &columns = *connection.columns();
  const int64_t channels = connection.input_channels(), pixels = rows.input() * columns.input();
  std::vector<uint32_t> counts(channels * pixels);
  forEachTap(rows, [&](int64_t y, int64_t tapRow) {
    forEachTap(columns, [&](int64_t x, int64_t tapColumn) {
      const int64_t pixel = y * columns.input() + x, tap = tapRow * columns.kernel() + tapColumn;
      for (int64_t channel = 0; channel < channels; ++channel)
        counts[connection.channels_first() ? channel * pixels + pixel
                                           : pixel * channels + channel] +=
            byTap[tap * channels + channel];
    });
  });
  return counts;
}

} // namespace

Synapses::Synapses(const Program &program, size_t index, const Weights &weights)
    : snncc_synapses{.size = sizeof(snncc_synapses)} {
  const abi::Descriptor &descriptor = program.descriptor();
  const abi::Connection &connection = *descriptor.connections()->Get(index);
  const std::vector<uint32_t> byTap =
      countByTap(connection, descriptor.arrays()->Get(connection.array())->type(),
                 weights.arrays[connection.array()]);
  nonzero_weights = std::accumulate(byTap.begin(), byTap.end(), uint64_t{0});

  reached = countByInput(connection, byTap);
  if (connection.input_probe() >= 0)
    if (const auto *positions = descriptor.probes()->Get(connection.input_probe())->positions()) {
      const std::vector<uint32_t> stored = reached;
      for (size_t input = 0; input < reached.size(); ++input)
        reached[input] = stored[positions->Get(input)];
    }
  fan_out = reached.data();
}

} // namespace snncc::core
