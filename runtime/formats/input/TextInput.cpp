// Makes a whole file of rows the input of a model: one sample, of events or of steps.
#include "runtime/formats/input/InputFile.h"

#include "runtime/formats/csv/CsvReader.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

/// Opens a reader at the top of the text, anew on each call.
using OpenRows = std::function<CsvReader()>;

class RowEventReader : public EventReader {
public:
  RowEventReader(CsvReader rows, TimeUnit unit)
      : EventReader(rows.text.path(), *rows.head.fields), rows(std::move(rows)), unit(unit) {}

  std::span<const Event> next() override {
    event = rows.nextEvent(unit);
    return event ? std::span(&*event, 1) : std::span<Event>();
  }

  std::string positionOf(size_t /*index*/) const override {
    return fmt::format("line {}", rows.text.number());
  }

private:
  CsvReader rows;
  TimeUnit unit;
  std::optional<Event> event;
};

class RowSteps : public StepSource {
public:
  RowSteps(OpenRows open, int64_t stepBytes)
      : open(std::move(open)), rows(this->open()), stepBytes(stepBytes) {
    while (rows.nextStep(nullptr))
      nextStep = ++rowCount;
    remarks = rows.notes;
    if (rowCount == 0)
      throw Error(rows.text.path(), "the input has no steps: no row holds numbers", kGiveRows);
  }

  int64_t samples() const override { return 1; }
  int64_t steps() const override { return rowCount; }
  std::vector<std::string> notes() const override { return remarks; }

  InputChunk read(Range /*sampleRange*/, Range stepRange) override {
    if (stepRange.first < nextStep) {
      rows = open();
      nextStep = 0;
    }
    chunk.resize(stepRange.count * stepBytes);
    for (; nextStep < stepRange.first; ++nextStep)
      rows.nextStep(nullptr);
    for (; nextStep < stepRange.end(); ++nextStep)
      rows.nextStep(&chunk[(nextStep - stepRange.first) * stepBytes]);
    return {chunk.data(), std::ssize(chunk)};
  }

private:
  OpenRows open;
  CsvReader rows;
  int64_t stepBytes;
  std::vector<std::string> remarks;
  int64_t rowCount = 0;
  int64_t nextStep = 0;
  std::vector<uint8_t> chunk;
};

} // namespace

StoredInput parseCsv(const std::string &path, const Bytes &contents, const Port &port,
                     const InputFormat &format, const std::string &earlierHeader) {
  const OpenRows open = [=] {
    return CsvReader(Lines(path, contents, format.encoding), port, earlierHeader);
  };
  if (!open().head.fields)
    return {.steps = std::make_unique<RowSteps>(open, port.stepBytes())};
  return {.events = std::make_unique<SingleSample>([open, unit = format.timeUnit()] {
            return std::make_unique<RowEventReader>(open(), unit);
          })};
}

} // namespace snncc::formats
