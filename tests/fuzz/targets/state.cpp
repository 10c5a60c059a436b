// The file of `stream --save-state`, and the C API's state within it.
#include "runtime/formats/StreamState.h"
#include "runtime/include/snncc.h"
#include "runtime/support/Text.h"
#include "tests/fuzz/Harness.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <sys/syscall.h>
#include <unistd.h>
#include <zlib.h>

#include <array>

namespace snncc::fuzz {
namespace {

constexpr size_t kSamples = 2;

snncc_session *createSession(size_t readout, const snncc_binning *binning) {
  const FileDescriptor file(static_cast<int>(::syscall(SYS_memfd_create, "toy.snnw", 0)));
  const std::string weights = test::ToyWeights().serialize();
  const std::string path = fmt::format("/proc/self/fd/{}", file.get());
  const snncc_model_options modelOptions{
      .size = sizeof(modelOptions), .weights_path = path.data(), .device = "cpu"};
  const snncc_session_options options{.size = sizeof(options),
                                      .max_samples = binning ? 1 : kSamples,
                                      .threads = 1,
                                      .readout = readout,
                                      .binning = binning};
  snncc_model *model = nullptr;
  snncc_session *session = nullptr;
  require(::write(file.get(), weights.data(), weights.size()) == std::ssize(weights) &&
              snncc_model_load(&modelOptions, &model) == SNNCC_OK &&
              snncc_session_create(model, &options, &session) == SNNCC_OK,
          "the toy loads");
  snncc_model_release(model);
  return session;
}

/// A footer of a CRC, a length and eight bytes of magic follows the header of CSV.
void repairFooter(std::span<uint8_t> file) {
  constexpr size_t kFooter = 16;
  if (file.size() < kFooter || !view(file).text().ends_with("SNNCSV01"))
    return;
  const size_t footer = file.size() - kFooter;
  const size_t length = std::min<size_t>(file[footer + sizeof(uint32_t)], footer);
  store<uint32_t>(file, footer, crc32_z(0, &file[footer - length], length));
}

void repairLengthAndChecksum(std::span<uint8_t> state) {
  constexpr size_t kLengthOffset = 8;
  if (state.size() < kLengthOffset + sizeof(uint64_t) + sizeof(uint32_t))
    return;
  store<uint64_t>(state, kLengthOffset, state.size());
  const size_t checked = state.size() - sizeof(uint32_t);
  store<uint32_t>(state, checked, crc32_z(0, state.data(), checked));
}

void resume(snncc_session *session, std::span<const uint8_t> state) {
  if (snncc_session_restore(session, state.data(), state.size()) != SNNCC_OK)
    return;
  std::vector<uint8_t> again(snncc_session_state_size(session));
  size_t size = 0;
  require(snncc_session_save(session, again.data(), again.size(), &size) == SNNCC_OK &&
              snncc_session_restore(session, again.data(), size) == SNNCC_OK,
          "a restored state can be saved and restored again");

  // These may be refused, as the state decides whether steps or events come next.
  const std::array<uint8_t, test::kToyInputs> spikes{1, 0, 0};
  const snncc_window window{.size = sizeof(window), .samples = 1, .steps = 1, .input = &spikes};
  snncc_session_advance(session, &window);
  const snncc_event event{.t = 5000, .x = 1};
  snncc_session_push_events(session, &event, 1, SNNCC_NO_STEP_LIMIT, &size);
  snncc_session_advance_to(session, snncc_session_steps(session, 0) + 2);
  std::array<float, test::kToyOutputs> readout{};
  snncc_session_read(session, 1, readout.data());
}

} // namespace

void parse(std::span<uint8_t> file) {
  static constexpr snncc_binning kBinning{.size = sizeof(kBinning), .step_nanoseconds = 1'000'000};
  static const std::array kSessions{createSession(SNNCC_READOUT_MEAN, &kBinning),
                                    createSession(SNNCC_READOUT_MAX, nullptr)};
  repairFooter(file);
  attempt([&] {
    formats::StreamState state = formats::StreamState::parse("x.state", view(file));
    repairLengthAndChecksum(state.session);
    for (snncc_session *session : kSessions)
      resume(session, state.session);
  });
}

} // namespace snncc::fuzz
