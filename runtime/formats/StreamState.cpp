#include "runtime/formats/StreamState.h"

#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"

#include <array>
#include <cstring>
#include <ranges>

namespace snncc::formats {
namespace {

struct Footer {
  uint32_t crc;
  uint32_t length;
  std::array<char, 8> magic;
};

struct Section {
  std::string_view magic;
  std::string StreamState::*bytes;
};

/// They are stored in this order.
constexpr std::array<Section, 6> kSections{{{"SNNTAL01", &StreamState::tally},
                                            {"SNNAUD01", &StreamState::audio},
                                            {"SNNDEC01", &StreamState::decoder},
                                            {"SNNRAW01", &StreamState::unread},
                                            {"SNNCLK01", &StreamState::clock},
                                            {"SNNCSV01", &StreamState::csvHeader}}};

} // namespace

StreamState StreamState::parse(const std::string &path, const Bytes &contents) {
  StreamState state;
  std::string_view rest = contents.text();
  for (const Section &section : std::views::reverse(kSections)) {
    if (rest.size() < sizeof(Footer) || !rest.ends_with(section.magic))
      continue;
    Footer footer{};
    rest.remove_suffix(sizeof(footer));
    std::memcpy(&footer, rest.data() + rest.size(), sizeof(footer));
    const auto bytes = rest.substr(rest.size() - std::min<size_t>(footer.length, rest.size()));
    if (bytes.size() != footer.length || crcOf(bytesOf(bytes)) != footer.crc)
      throw Error(path, "the saved state is damaged", kSaveAgain);
    state.*section.bytes = bytes;
    rest.remove_suffix(bytes.size());
  }
  state.session.assign(rest.begin(), rest.end());
  return state;
}

void StreamState::writeTo(OutputFile &file) const {
  file.write(session);
  for (const Section &section : kSections) {
    const std::string &bytes = this->*section.bytes;
    if (bytes.empty())
      continue;
    Footer footer{crcOf(bytesOf(bytes)), static_cast<uint32_t>(bytes.size()), {}};
    section.magic.copy(footer.magic.data(), footer.magic.size());
    file.write(bytes);
    file.write({reinterpret_cast<const char *>(&footer), sizeof(footer)});
  }
}

} // namespace snncc::formats
