#include "runtime/formats/StreamState.h"

#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"

#include <array>
#include <cstring>

namespace snncc::formats {
namespace {

struct Footer {
  uint32_t crc;
  uint32_t length;
  std::array<char, 8> magic;
};

constexpr std::string_view kMagic = "SNNCSV01";

} // namespace

StreamState StreamState::parse(const std::string &path, const Bytes &contents) {
  std::string_view rest = contents.text();
  std::string_view header;
  if (rest.size() >= sizeof(Footer) && rest.ends_with(kMagic)) {
    Footer footer{};
    rest.remove_suffix(sizeof(footer));
    std::memcpy(&footer, rest.data() + rest.size(), sizeof(footer));
    header = rest.substr(rest.size() - std::min<size_t>(footer.length, rest.size()));
    if (header.size() != footer.length || crcOf(bytesOf(header)) != footer.crc)
      throw Error(path, "the saved state is damaged", kSaveAgain);
    rest.remove_suffix(header.size());
  }
  return {{rest.begin(), rest.end()}, std::string(header)};
}

void StreamState::writeTo(OutputFile &file) const {
  file.write(session);
  if (csvHeader.empty())
    return;
  Footer footer{crcOf(bytesOf(csvHeader)), static_cast<uint32_t>(csvHeader.size()), {}};
  kMagic.copy(footer.magic.data(), footer.magic.size());
  file.write(csvHeader);
  file.write({reinterpret_cast<const char *>(&footer), sizeof(footer)});
}

} // namespace snncc::formats
