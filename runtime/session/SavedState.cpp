#include "runtime/session/SavedState.h"

#include "runtime/abi/StateFormat.h"
#include "runtime/model/Weights.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace snncc::runtime {
namespace {

using abi::kStateFormatVersion;
using abi::kStateMagic;
using Checksum = abi::StateChecksum;
using Header = abi::StateHeader;

/// This is far beyond any run, and far enough from wrapping around.
constexpr uint64_t kMostSteps = uint64_t{1} << 62;

static_assert(sizeof(EventHistory) == 15 * sizeof(int64_t));

Checksum checksumOf(std::span<const uint8_t> bytes) {
  return crcOf(bytes.first(bytes.size() - sizeof(Checksum)));
}

struct Writer {
  template <typename T> void put(const T &value) { putAll(std::span(&value, 1)); }
  template <typename T> void putAll(std::span<const T> values) {
    next = std::copy_n(reinterpret_cast<const uint8_t *>(values.data()), values.size_bytes(), next);
  }

  uint8_t *next;
};

struct Reader {
  template <typename T> T get() { return getAll<T>(1).front(); }
  template <typename T> std::vector<T> getAll(size_t count) {
    std::vector<T> values(count);
    std::copy_n(next, count * sizeof(T), reinterpret_cast<uint8_t *>(values.data()));
    next += count * sizeof(T);
    return values;
  }

  const uint8_t *next;
};

Error refusal(const Program &program, std::string_view cause, std::string_view note) {
  return {SNNCC_ERROR_STATE, program.name(), cause, note};
}

Error damaged(const Program &program, std::string_view detail) {
  return refusal(program, fmt::format("the saved state is damaged: {}", detail),
                 "use another copy of it, or start afresh");
}

bool hasHistory(const Program &program, const Header &header) {
  return header.stepNanoseconds &&
         header.bytes > SavedState::encodedSize(program, header.samples, header.pendingEvents,
                                                /*hasHistory=*/false);
}

Header checkedHeader(const Program &program, std::span<const uint8_t> bytes) {
  if (!std::ranges::equal(bytes.first(std::min(bytes.size(), kStateMagic.size())),
                          std::span(kStateMagic).first(std::min(bytes.size(), kStateMagic.size()))))
    throw refusal(program, "this is not a saved state",
                  "give what --save-state or snncc_session_save wrote");
  if (bytes.size() < sizeof(Header) + sizeof(Checksum))
    throw damaged(program, "it is cut short");
  const auto header = Reader{bytes.data()}.get<Header>();
  const bool isIntact =
      checksumOf(bytes) == Reader{bytes.last(sizeof(Checksum)).data()}.get<Checksum>();
  // The version comes first, because a newer format may have another checksum.
  if (header.version > kStateFormatVersion)
    throw refusal(
        program,
        fmt::format(
            "the saved state {}has format version {}, which is newer than this program's {}",
            isIntact ? "" : "is damaged, or ", header.version, kStateFormatVersion),
        "compile the program again with the snncc of the one that saved it");
  if (header.bytes != bytes.size())
    throw damaged(program, fmt::format("it has {} bytes, not {}", bytes.size(), header.bytes));
  if (!isIntact)
    throw damaged(program, "its checksum does not match");
  if (header.version == 1)
    throw refusal(
        program,
        fmt::format("the saved state has format version 1, but this program reads version {}",
                    kStateFormatVersion),
        upgradeAdvice(program.descriptor(), "OLD.state", "NEW.state"));
  if (header.signature != program.descriptor().state_signature())
    throw refusal(program,
                  "the saved state belongs to another model, with a different structure or number "
                  "formats",
                  "resume with the program that saved it, or start afresh");
  if (header.version == 0 || header.reduction > static_cast<uint64_t>(abi::Reduction::Last) ||
      header.stepNanoseconds < 0 || (header.pendingEvents && !header.stepNanoseconds) ||
      header.samples > bytes.size() ||
      SavedState::encodedSize(program, header.samples, header.pendingEvents,
                              hasHistory(program, header)) != bytes.size())
    throw damaged(program, "its header contradicts itself");
  return header;
}

void checkCounts(const Program &program, std::span<const float> values, float least, float largest,
                 std::string_view what) {
  for (const float value : values)
    if (value < least || value > largest || value != std::floor(value))
      throw damaged(program, fmt::format("{} holds {}, not a whole number from {} to {}", what,
                                         describeNumber(value), describeNumber(least),
                                         describeNumber(largest)));
}

SavedSample readSample(const Program &program, Reader &reader) {
  SavedSample sample{reader.get<uint64_t>(), reader.get<uint64_t>(),
                     reader.getAll<double>(program.outputElements()),
                     reader.getAll<float>(program.description().state_count)};
  if (sample.steps == 0 || sample.steps > kMostSteps || sample.readoutSteps > sample.steps)
    throw damaged(program, "its counts of steps are impossible");
  for (const abi::StatePart *part : *program.descriptor().state_parts())
    if (part->largest())
      checkCounts(program,
                  std::span(sample.values).subspan(part->first(), part->rows() * part->elements()),
                  0, static_cast<float>(part->largest()), part->description()->string_view());
  return sample;
}

EventHistory readHistory(const Program &program, Reader &reader) {
  const auto history = reader.get<EventHistory>();
  const auto isCount = [](int64_t count) { return static_cast<uint64_t>(count) <= kMostSteps; };
  if (history.events == 0 || history.clock.wraps < 0 || history.clock.wraps > INT32_MAX / 2 ||
      history.clock.lastLeap < -1 || history.clock.lastLeap > 1 ||
      !std::ranges::all_of(std::array{history.events, history.lastStep, history.stepBeforeLast,
                                      history.lateInARow, history.samplesEntered},
                           isCount))
    throw damaged(program, "its clock is impossible");
  return history;
}

} // namespace

SavedState SavedState::decode(const Program &program, std::span<const uint8_t> bytes) {
  const Header header = checkedHeader(program, bytes);
  SavedState state{.reduction = static_cast<abi::Reduction>(header.reduction),
                   .events = {.stepNanoseconds = header.stepNanoseconds,
                              .late = header.lateEvents,
                              .pending = header.pendingEvents}};
  Reader reader{bytes.data() + sizeof(Header)};
  while (state.samples.size() < header.samples)
    state.samples.push_back(readSample(program, reader));
  if (header.pendingEvents) {
    const snncc_port &input = *program.description().input;
    state.events.input = reader.getAll<float>(input.elements);
    const float largest = input.kind == SNNCC_KIND_SPIKES   ? 1
                          : input.kind == SNNCC_KIND_COUNTS ? UINT8_MAX
                                                            : 0x1p24F;
    checkCounts(program, state.events.input, input.kind == SNNCC_KIND_REAL ? -largest : 0, largest,
                "the step in progress");
  }
  if (hasHistory(program, header))
    state.events.history = readHistory(program, reader);
  return state;
}

size_t SavedState::encodedSize(const Program &program, size_t samples, bool hasPendingEvents,
                               bool hasHistory) {
  const snncc_description &description = program.description();
  const size_t sampleBytes = 2 * sizeof(uint64_t) + description.output->elements * sizeof(double) +
                             description.state_count * sizeof(float);
  return sizeof(Header) + samples * sampleBytes +
         (hasPendingEvents ? description.input->elements * sizeof(float) : 0) +
         (hasHistory ? sizeof(EventHistory) : 0) + sizeof(Checksum);
}

void SavedState::encode(const Program &program, std::span<uint8_t> bytes) const {
  Writer writer{bytes.data()};
  writer.put(Header{.magic = kStateMagic,
                    .version = kStateFormatVersion,
                    .bytes = bytes.size(),
                    .signature = program.descriptor().state_signature(),
                    .samples = samples.size(),
                    .reduction = static_cast<uint64_t>(reduction),
                    .stepNanoseconds = events.stepNanoseconds,
                    .lateEvents = events.late,
                    .pendingEvents = events.pending});
  for (const SavedSample &sample : samples) {
    writer.put(sample.steps);
    writer.put(sample.readoutSteps);
    writer.putAll<double>(sample.summary);
    writer.putAll<float>(sample.values);
  }
  writer.putAll<float>(events.input);
  if (events.history)
    writer.put(*events.history);
  writer.put(checksumOf(bytes));
}

} // namespace snncc::runtime
