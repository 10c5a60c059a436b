#include "runtime/runner/Recording.h"

#include "runtime/io/ResultFile.h"
#include "runtime/io/Text.h"

namespace snncc::runner {
namespace {

std::vector<Layer> layersToRecord(const std::string &path) {
  std::vector<Layer> layers = probedLayers();
  if (layers.empty())
    throw io::Error(path, "there is nothing to record, as this program has no probes",
                    "compile it again with --probe all, or with --probe LAYER,LAYER.v,...");
  if (io::hasExtension(path, ".npy") || io::hasExtension(path, ".csv"))
    throw io::Error(path, "probes are recorded in .npz format",
                    "give --record a name ending in .npz");
  return layers;
}

} // namespace

Recording::Recording(const std::string &path, io::Shape leading)
    : layers(layersToRecord(path)), leading(std::move(leading)), file(path) {
  for (const Layer &layer : layers)
    file.add(layer.name(), io::shapeAfter(this->leading, layer.port));
}

void Recording::add(const Window &window) {
  for (size_t array = 0; array < layers.size(); ++array)
    window.forEachRun(leading, [&](int64_t first, io::Range frames) {
      const Layer &layer = layers[array];
      gathered.clear();
      for (int64_t index = frames.first; index < frames.end(); ++index) {
        const std::span<const float> frame = window.frame(layer, index);
        gathered.insert(gathered.end(), frame.begin(), frame.end());
      }
      file.writeAt(array, first * layer.channels, gathered);
    });
}

} // namespace snncc::runner
