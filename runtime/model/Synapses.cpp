#include "runtime/model/Synapses.h"

#include <numeric>

namespace snncc::runtime {
namespace {

/// Counts the weights that are not zero, as [tap][input channel]. A tap is a kernel position.
std::vector<uint32_t> countByTap(const abi::Connection &connection, abi::ElementType type,
                                 const Weights &weights) {
  const uint64_t taps = connection.rows()->kernel() * connection.columns()->kernel();
  const uint64_t channels = connection.input_channels();
  const uint64_t inputs = connection.weights() / taps / connection.output_channels();
  const uint64_t outputs = connection.output_channels() / connection.groups();
  const uint32_t significant = type == abi::ElementType::Float32 ? INT32_MAX : UINT32_MAX;
  std::vector<uint32_t> counts(taps * channels);
  const std::vector<uint32_t> delays = connection.delays() < 0
                                           ? std::vector<uint32_t>()
                                           : weights.arrays[connection.delays()].writtenOut();
  weights.arrays[connection.array()].forEachNonzero([&](uint64_t index, uint32_t word) {
    uint64_t channel = index / outputs;
    if (connection.is_convolution())
      channel = index / taps / inputs / outputs * inputs + index / taps % inputs;
    if (!delays.empty())
      channel += inputs * delays[index];
    if (channel < channels && word & significant)
      ++counts[index % taps * channels + channel];
  });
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

/// Counts the nonzero weights that each input meets, in row-major order.
std::vector<uint32_t> countByInput(const abi::Connection &connection,
                                   std::span<const uint32_t> byTap) {
  const abi::Axis &rows = *connection.rows(), &columns = *connection.columns();
  const int64_t channels = connection.input_channels(), pixels = rows.input() * columns.input();
  std::vector<uint32_t> counts(channels * pixels);
  forEachTap(rows, [&](int64_t y, int64_t tapRow) {
    forEachTap(columns, [&](int64_t x, int64_t tapColumn) {
      const int64_t pixel = y * columns.input() + x, tap = tapRow * columns.kernel() + tapColumn;
      for (int64_t channel = 0; channel < channels; ++channel)
        counts[connection.is_convolution() ? channel * pixels + pixel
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
      countByTap(connection, descriptor.arrays()->Get(connection.array())->type(), weights);
  nonzero_weights = std::accumulate(byTap.begin(), byTap.end(), uint64_t{0});

  reached = countByInput(connection, byTap);
  fan_out = reached.data();
}

} // namespace snncc::runtime
