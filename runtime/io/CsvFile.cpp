#include "runtime/io/CsvFile.h"

#include "runtime/io/Csv.h"

namespace snncc::io {
namespace {

struct CsvText {
  std::string path;
  Bytes contents;
  Port port;
  TimeUnit unit;
  std::string earlierHeader;

  CsvReader read() const { return {Lines(path, contents), port, earlierHeader}; }
};

class RowEvents : public EventReader {
public:
  RowEvents(CsvReader rows, TimeUnit unit)
      : EventReader(rows.lines().path(), *rows.eventFields()), rows(std::move(rows)), unit(unit) {}

  std::span<const Event> next() override {
    event = rows.nextEvent(unit);
    return event ? std::span(&*event, 1) : std::span<Event>();
  }

  std::string positionOf(size_t /*index*/) const override { return rows.lines().position(); }

private:
  CsvReader rows;
  TimeUnit unit;
  std::optional<Event> event;
};

class CsvEvents : public EventFile {
public:
  explicit CsvEvents(CsvText text) : text(std::move(text)) {}

  std::unique_ptr<EventReader> read(int64_t /*sample*/) const override {
    return std::make_unique<RowEvents>(text.read(), text.unit);
  }

private:
  CsvText text;
};

class CsvSteps : public StepSource {
public:
  explicit CsvSteps(CsvText whole) : text(std::move(whole)), rows(text.read()) {
    while (rows.skipStep())
      ++rowCount;
    nextStep = rowCount;
    remarks = rows.notes();
    if (rowCount == 0)
      throw Error(text.path, "the input has no steps: no row holds numbers",
                  "give each step a row, or head events with t,x,y,p");
  }

  int64_t samples() const override { return 1; }
  int64_t steps() const override { return rowCount; }
  std::vector<std::string> notes() const override { return remarks; }

  InputWindow read(Range /*sampleRange*/, Range stepRange) override {
    if (stepRange.first < nextStep) {
      rows = text.read();
      nextStep = 0;
    }
    const int64_t stepBytes = text.port.stepBytes();
    window.resize(stepRange.count * stepBytes);
    for (; nextStep < stepRange.first; ++nextStep)
      rows.skipStep();
    for (; nextStep < stepRange.end(); ++nextStep)
      rows.nextStep(&window[(nextStep - stepRange.first) * stepBytes]);
    return {window.data(), std::ssize(window)};
  }

private:
  CsvText text;
  CsvReader rows;
  std::vector<std::string> remarks;
  int64_t rowCount = 0;
  int64_t nextStep = 0;
  std::vector<uint8_t> window;
};

} // namespace

StoredInput parseCsv(const std::string &path, const Bytes &contents, const Port &port,
                     TimeUnit unit, std::string earlierHeader) {
  CsvText text{path, contents, port, unit, std::move(earlierHeader)};
  if (text.read().eventFields())
    return {.events = std::make_unique<CsvEvents>(std::move(text))};
  return {.steps = std::make_unique<CsvSteps>(std::move(text))};
}

} // namespace snncc::io
