#include "runtime/runner/evaluate/Instruments.h"

#include "runtime/formats/npy/Writers.h"
#include "runtime/runner/console/Json.h"
#include "runtime/support/Text.h"

namespace snncc::runner {
namespace {

std::vector<Layer> layersToRecord(const std::string &path) {
  std::vector<Layer> layers = probedLayers();
  if (layers.empty())
    throw Error(path, "there is nothing to record, as this program has no probes",
                "compile it again with --probe all, or with --probe LAYER,LAYER.v,...");
  if (hasExtension(path, ".npy") || hasExtension(path, ".csv"))
    throw Error(path, "probes are recorded in .npz format", "give --record a name ending in .npz");
  return layers;
}

} // namespace

Recording::Recording(const std::string &path, Shape leading)
    : layers(layersToRecord(path)), leading(std::move(leading)), file(path) {
  for (const Layer &layer : layers)
    file.add(layer.name(), formats::shapeAfter(this->leading, layer.port));
}

void Recording::add(const Chunk &chunk) {
  for (size_t array = 0; array < layers.size(); ++array)
    chunk.forEachRun(leading, [&](int64_t first, Range frames) {
      const Layer &layer = layers[array];
      gathered.clear();
      for (int64_t index = frames.first; index < frames.end(); ++index) {
        const std::span<const float> frame = chunk.frame(layer, index);
        gathered.insert(gathered.end(), frame.begin(), frame.end());
      }
      file.writeAt(array, first * layer.channels, gathered);
    });
}

Instruments::Instruments(const LoadedModel &model, const InputFile &input,
                         const InstrumentOptions &options, bool needsActivity)
    : input(input), wantsStatistics(options.stats) {
  if (options.record)
    recording.emplace(*options.record, batchAndTime(input));
  if (options.stats || needsActivity)
    counts.emplace(model);
}

void Instruments::attachTo(Observer &observer) {
  if (recording)
    observer.onChunk.emplace_back(std::bind_front(&Recording::add, &*recording));
  if (counts)
    observer.onChunk.emplace_back(std::bind_front(&Activity::add, &*counts));
  observer.wantsProbes |= recording || counts;
}

void Instruments::addStatistics(Json &json) const {
  if (wantsStatistics)
    json["stats"] = Statistics(*counts, input).json();
}

std::string Instruments::statisticsText() const {
  return wantsStatistics ? Statistics(*counts, input).text() : "";
}

void Instruments::commitWith(OutputFile *own) {
  if (wantsStatistics && !Statistics(*counts, input).isComplete())
    printNote("compile with --probe all for every layer's firing rate and effective operations, "
              "and for the activation sparsity");
  std::vector<OutputFile *> files{recording ? &recording->finish() : nullptr, own};
  std::erase(files, nullptr);
  OutputFile::commitTogether(files);
}

} // namespace snncc::runner
