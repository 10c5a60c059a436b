// Memory that a file holds or that is unpacked from it, with its mapping and its CRC.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace snncc {

/// Read-only memory, and a share in whatever keeps it alive. Copies are cheap.
struct Bytes {
  std::span<const uint8_t> span;
  /// The owner is null if the caller keeps the memory alive.
  std::shared_ptr<const void> owner;

  Bytes slice(size_t offset, size_t size) const { return {span.subspan(offset, size), owner}; }
  std::string_view text() const {
    return {reinterpret_cast<const char *>(span.data()), span.size()};
  }
};

inline std::span<const uint8_t> bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t *>(text.data()), text.size()};
}

/// The CRC-32 that zip archives and saved states hold.
uint32_t crcOf(std::span<const uint8_t> bytes);

/// Bytes that cost time or memory, and so are loaded when they are first needed. Copies share them,
/// and are for one thread at a time.
class LazyBytes {
public:
  explicit LazyBytes(Bytes loaded)
      : length(loaded.span.size()), state(std::make_shared<State>(State{std::move(loaded), {}})) {}
  LazyBytes(size_t size, std::function<Bytes()> load)
      : length(size), state(std::make_shared<State>(State{{}, std::move(load)})) {}

  size_t size() const { return length; }

  const uint8_t *data() const {
    if (state->load)
      *state = {state->load(), {}};
    return state->bytes.span.last(length).data();
  }

  LazyBytes withoutFirst(size_t count) const {
    LazyBytes rest = *this;
    rest.length -= count;
    return rest;
  }

private:
  struct State {
    Bytes bytes;
    /// This is cleared once it has succeeded.
    std::function<Bytes()> load;
  };

  size_t length;
  std::shared_ptr<State> state;
};

/// The most that a file may be unpacked to: 32 GiB, or the machine's memory if that is less.
uint64_t mostBytesInMemory();

/// Maps a file, or reads to the end of one that cannot be mapped, such as a pipe. The memory is
/// aligned for any number. Throws if the file is missing, a folder, unreadable or empty.
Bytes mapFile(const std::string &path);

/// Names the file that `mapFile` has mapped at an address. A handler of SIGBUS may call it.
std::string_view fileMappedAt(const void *address);

} // namespace snncc
