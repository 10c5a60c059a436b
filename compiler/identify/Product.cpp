#include "compiler/identify/Product.h"

#include "compiler/reference/Rounding.h"
#include "compiler/reference/Taps.h"

namespace snncc::identify {
namespace {

using reference::Values;

/// `Sum` is float for real inputs. Rounded weights are summed in doubles, which is exact.
template <typename Sum> struct Synapses {
  struct Target {
    int64_t tap;
    int64_t pixel;
  };

  snn::Window window;
  Values<Sum> weights; // [taps][in][out]
  Values<float> scales;
  Values<float> bias;
  std::vector<std::vector<Target>> targets; // Of each input pixel.
};

template <typename Sum> class Product final : public reference::Node<float> {
public:
  explicit Product(std::shared_ptr<const Synapses<Sum>> shared)
      : synapses(std::move(shared)), window(synapses->window), events(window.inputsPerGroup()),
        sums(window.outputPixels() * window.outputChannels) {}

  /// Pixel by pixel and then channel by channel, which gives each real sum its terms in order.
  void step(Inputs inputs, Output output) override {
    const int64_t pixels = window.inputPixels();
    const int64_t channels = window.inputsPerGroup();
    llvm::fill(sums, 0);
    for (int64_t group = 0; group < window.groups; ++group)
      for (int64_t pixel = 0; pixel < pixels; ++pixel) {
        const float *values = inputs.front().data() + group * channels * pixels + pixel;
        size_t count = 0;
        for (int64_t channel = 0; channel < channels; ++channel) {
          events[count] = {channel, values[channel * pixels]};
          count += values[channel * pixels] != 0;
        }
        if (count > 0)
          scatter(llvm::ArrayRef(events).take_front(count), group, pixel);
      }
    finish(output.data());
  }

private:
  struct Event {
    int64_t channel;
    float value;
  };

  void scatter(llvm::ArrayRef<Event> active, int64_t group, int64_t source) {
    constexpr int64_t kTile = 8;
    const int64_t stride = window.outputChannels;
    const int64_t width = window.outputsPerGroup();
    const int64_t tapSize = window.inputsPerGroup() * stride;
    for (const auto [tap, pixel] : synapses->targets[source]) {
      const Sum *weights = &synapses->weights[tap * tapSize + group * width];
      Sum *targets = &sums[pixel * stride + group * width];
      int64_t n = 0;
      for (; n + kTile <= width; n += kTile)
        accumulate<kTile>(active, weights + n, targets + n);
      for (; n < width; ++n)
        accumulate<1>(active, weights + n, targets + n);
    }
  }

  /// A fixed number of sums stays in registers.
  template <size_t Width>
  void accumulate(llvm::ArrayRef<Event> active, const Sum *weights, Sum *targets) const {
    std::array<Sum, Width> tile;
    std::copy_n(targets, Width, tile.begin());
    for (const auto [channel, value] : active)
      for (size_t n = 0; n < Width; ++n)
        tile[n] += value * weights[channel * window.outputChannels + n];
    std::copy_n(tile.begin(), Width, targets);
  }

  void finish(float *output) const {
    const int64_t pixels = window.outputPixels();
    const int64_t channels = window.outputChannels;
    for (int64_t channel = 0; channel < channels; ++channel) {
      const float scale = synapses->scales[channel];
      const float bias = synapses->bias[channel];
      for (int64_t pixel = 0; pixel < pixels; ++pixel)
        *output++ = static_cast<float>(sums[pixel * channels + channel]) * scale + bias;
    }
  }

  std::shared_ptr<const Synapses<Sum>> synapses;
  snn::Window window;
  std::vector<Event> events; // Of one pixel.
  Values<Sum> sums;          // [pixels][out]
};

template <typename Sum> NodeMaker share(Synapses<Sum> synapses) {
  const snn::Window &window = synapses.window;
  synapses.scales.resize(window.outputChannels, 1);
  synapses.bias.resize(window.outputChannels, 0);
  synapses.targets.resize(window.inputPixels());
  for (int64_t pixel = 0; pixel < window.outputPixels(); ++pixel)
    reference::forEachTap(window, pixel, [&](int64_t tap, int64_t source) {
      synapses.targets[source].push_back({tap, pixel});
    });
  return [shared = std::make_shared<const Synapses<Sum>>(std::move(synapses))] {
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
                        .weights = Values<double>(integers.begin(), integers.end()),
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
