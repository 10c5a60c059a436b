#include "runtime/io/InputFile.h"

#include "runtime/io/InputArray.h"
#include "runtime/io/Rasters.h"
#include "runtime/io/StoredInput.h"
#include "runtime/io/Text.h"

namespace snncc::io {

InputFile::InputFile(const std::string &path, const Port &port, const InputFormat &format)
    : InputFile(path, openInput(path, port, format), port, format) {}

InputFile::InputFile(const Array &array, const Port &port, const InputFormat &format)
    : InputFile(array.origin().file, {.steps = std::make_unique<InputArray>(array, port, format)},
                port, format) {}

InputFile::InputFile(const std::string &path, StoredInput stored, const Port &port,
                     const InputFormat &format)
    : path(path), width(elementCount(port.shape)),
      storedLabels(stored.events ? stored.events->labels() : std::nullopt),
      folder(stored.events ? stored.events->listing() : std::nullopt),
      source(stored.events ? std::make_unique<Rasters>(path, std::move(stored.events), port, format)
                           : std::move(stored.steps)),
      selected(format.selectSamples(path, source->samples())) {}

std::vector<std::string> InputFile::notes() const {
  std::vector<std::string> lines = source->notes();
  for (std::string &line : lines)
    line = concat(path, ": ", line);
  return lines;
}

} // namespace snncc::io
