#include "compiler/identify/simulate/Product.h"

#include "compiler/reference/Rounding.h"
#include "compiler/reference/ops/Taps.h"

#include <cstring>

namespace snncc::identify {
namespace {

using reference::Values;

struct Synapses {
  struct Target {
    int64_t tap;
    int64_t pixel;
  };

  snn::Window window;
  // The layout is [taps][in][out]. Weights that are rounded to integers still fit a float.
  Values<float> weights;
  Values<float> scales;
  Values<float> bias;
  std::vector<std::vector<Target>> targets; // There is a list for each input pixel.
};

/// `Sum` is float for real inputs. Rounded weights are summed in doubles, which is exact.
template <typename Sum> class Product final : public reference::Node<float> {
public:
  explicit Product(std::shared_ptr<const Synapses> shared)
      : synapses(std::move(shared)), window(synapses->window), events(window.inputsPerGroup()),
        sums(window.outputPixels() * window.outputChannels) {}

  void step(Inputs inputs, Output output) override {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
      multiplyWithAvx2(inputs.front().data(), output.data());
      return;
    }
#endif
    multiply(inputs.front().data(), output.data());
  }

private:
  struct Event {
    int64_t channel;
    Sum value;
  };

#ifdef __x86_64__
  [[gnu::target("avx2")]] void multiplyWithAvx2(const float *input, float *output) {
    multiply(input, output);
  }
#endif

  /// This goes by pixel and then by channel, which gives each real sum its terms in order.
  [[gnu::always_inline]] void multiply(const float *input, float *output) {
    const int64_t pixels = window.inputPixels();
    const int64_t channels = window.inputsPerGroup();
    llvm::fill(sums, 0);
    for (int64_t group = 0; group < window.groups; ++group)
      for (int64_t pixel = 0; pixel < pixels; ++pixel) {
        const float *values = input + group * channels * pixels + pixel;
        size_t count = 0;
        for (int64_t channel = 0; channel < channels; ++channel) {
          events[count] = {channel, values[channel * pixels]};
          count += values[channel * pixels] != 0;
        }
        if (count > 0)
          scatter(llvm::ArrayRef(events).take_front(count), group, pixel);
      }
    finish(output);
  }

  [[gnu::always_inline]] void scatter(llvm::ArrayRef<Event> active, int64_t group, int64_t source) {
    const int64_t stride = window.outputChannels;
    const int64_t width = window.outputsPerGroup();
    const int64_t tapSize = window.inputsPerGroup() * stride;
    for (const auto [tap, pixel] : synapses->targets[source]) {
      const float *weights = &synapses->weights[tap * tapSize + group * width];
      Sum *targets = &sums[pixel * stride + group * width];
      int64_t done = accumulate<32>(active, weights, targets, 0, width);
      done = accumulate<8>(active, weights, targets, done, width);
      accumulate<1>(active, weights, targets, done, width);
    }
  }

  /// Accumulates as many whole tiles of sums as fit, each in registers. Returns where it stopped.
  template <int64_t Width>
  [[gnu::always_inline]] int64_t accumulate(llvm::ArrayRef<Event> active, const float *weights,
                                            Sum *targets, int64_t first, int64_t end) const {
    using Tile [[gnu::vector_size(Width * sizeof(Sum))]] = Sum;
    using Row [[gnu::vector_size(Width * sizeof(float))]] = float;
    for (; first + Width <= end; first += Width) {
      Tile tile;
      std::memcpy(&tile, targets + first, sizeof(tile));
      for (const auto [channel, value] : active) {
        Row row;
        std::memcpy(&row, weights + channel * window.outputChannels + first, sizeof(row));
        tile += value * __builtin_convertvector(row, Tile);
      }
      std::memcpy(targets + first, &tile, sizeof(tile));
    }
    return first;
  }

  [[gnu::always_inline]] void finish(float *output) const {
    const int64_t pixels = window.outputPixels();
    const int64_t channels = window.outputChannels;
    for (int64_t channel = 0; channel < channels; ++channel) {
      const float scale = synapses->scales[channel];
      const float bias = synapses->bias[channel];
      for (int64_t pixel = 0; pixel < pixels; ++pixel)
        *output++ = static_cast<float>(sums[pixel * channels + channel]) * scale + bias;
    }
  }

  std::shared_ptr<const Synapses> synapses;
  snn::Window window;
  std::vector<Event> events; // These belong to the current pixel.
  Values<Sum> sums;          // The layout is [pixels][out].
};

template <typename Sum> NodeMaker share(Synapses synapses) {
  const snn::Window &window = synapses.window;
  synapses.scales.resize(window.outputChannels, 1);
  synapses.bias.resize(window.outputChannels, 0);
  synapses.targets.resize(window.inputPixels());
  for (int64_t pixel = 0; pixel < window.outputPixels(); ++pixel)
    reference::forEachTap(window, pixel, [&](int64_t tap, int64_t source) {
      synapses.targets[source].push_back({tap, pixel});
    });
  return [shared = std::make_shared<const Synapses>(std::move(synapses))] {
    return std::make_unique<Product<Sum>>(shared);
  };
}

NodeMaker prepare(auto op, const snn::Window &window, const Values<float> &weights,
                  const reference::Parameters<float> &parameters) {
  const Values<float> bias = op.getBias() ? parameters[op.getBias()] : Values<float>();
  if (op.getInput().getType().isReal())
    return share<float>({.window = window, .weights = weights, .bias = bias});
  const auto [integers, scales] =
      reference::roundWeights(weights, window.outputChannels, Precision::Exact);
  return share<double>({.window = window,
                        .weights = Values<float>(integers.begin(), integers.end()),
                        .scales = scales,
                        .bias = bias});
}

} // namespace

NodeMaker prepareProduct(snn::LinearOp op, const reference::Parameters<float> &parameters) {
  const snn::Window onePixel{.inputChannels = op.getInput().getType().getSize(),
                             .outputChannels = op.getType().getSize()};
  return prepare(op, onePixel, parameters[op.getWeights()], parameters);
}

NodeMaker prepareProduct(snn::ConvOp op, const reference::Parameters<float> &parameters) {
  const snn::Window window = op.getWindow();
  return prepare(op, window, reference::tapsFirst(parameters[op.getWeights()], window), parameters);
}

} // namespace snncc::identify
