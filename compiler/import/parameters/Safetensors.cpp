#include "compiler/import/parameters/Safetensors.h"

#include "compiler/import/text/Json.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace snncc {
namespace {

constexpr size_t kLengthBytes = 8;

constexpr std::pair<std::string_view, io::DType> kDTypes[] = {
    {"F64", io::DType::Float64},   {"F32", io::DType::Float32}, {"F16", io::DType::Float16},
    {"BF16", io::DType::BFloat16}, {"I64", io::DType::Int64},   {"I32", io::DType::Int32},
    {"I16", io::DType::Int16},     {"I8", io::DType::Int8},     {"U64", io::DType::UInt64},
    {"U32", io::DType::UInt32},    {"U16", io::DType::UInt16},  {"U8", io::DType::UInt8},
    {"BOOL", io::DType::Bool}};

io::Shape readSizes(const io::Origin &origin, const Json &entry, const char *key) {
  const auto isSize = [](const Json &size) {
    return size.is_number_unsigned() && size.get<uint64_t>() <= INT64_MAX;
  };
  const auto sizes = entry.find(key);
  if (sizes == entry.end() || !sizes->is_array() || !std::ranges::all_of(*sizes, isSize))
    throw origin.error(io::concat("'", key, "' must be a list of whole numbers from 0"));
  return sizes->get<io::Shape>();
}

Safetensors::Entry readEntry(const io::Origin &origin, const Json &entry) {
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string())
    throw origin.error("the header gives no 'dtype'");
  const io::Shape offsets = readSizes(origin, entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    throw origin.error(io::concat("'data_offsets' must be [begin, end], not ", offsets));
  return {dtype->get<std::string>(), readSizes(origin, entry, "shape"), offsets[0], offsets[1]};
}

} // namespace

Safetensors::Safetensors(std::string path, const io::Bytes &file) : path(std::move(path)) {
  if (file.span.size() <= kLengthBytes || file.text()[kLengthBytes] != '{')
    throw io::Error(this->path, "this is not a .safetensors file",
                    "write it with the safetensors package");
  uint64_t headerBytes = 0;
  std::memcpy(&headerBytes, file.span.data(), kLengthBytes);
  const uint64_t bytesLeft = file.span.size() - kLengthBytes;
  if (headerBytes > bytesLeft)
    throw io::Error(this->path,
                    io::concat("the file is cut short: its header takes ", headerBytes,
                               " bytes, but there are ", bytesLeft),
                    io::kSaveAgain);

  const Json header =
      parseJsonObject(file.text().substr(kLengthBytes, headerBytes), this->path, "the header");
  for (const auto &[name, entry] : header.items())
    if (name != "__metadata__")
      entries.emplace(name, readEntry({this->path, name}, entry));
  data = file.slice(kLengthBytes + headerBytes, bytesLeft - headerBytes);
  checkCoverage();
}

void Safetensors::checkCoverage() const {
  std::vector<std::tuple<int64_t, int64_t, std::string>> ranges;
  ranges.reserve(entries.size());
  for (const auto &[name, entry] : entries)
    ranges.emplace_back(entry.begin, entry.end, name);
  std::ranges::sort(ranges);

  int64_t covered = 0;
  for (const auto &[begin, end, name] : ranges) {
    if (begin != covered)
      throw io::Origin{path, name}.error(begin < covered ? "its data overlaps another array's"
                                                         : "there is a gap before its data");
    covered = end;
  }
  const int64_t found = std::ssize(data.span);
  if (covered != found)
    throw io::Error(path,
                    io::concat("the file is ", found < covered ? "cut short" : "too long",
                               ": its arrays take ", covered, " bytes, but there are ", found),
                    io::kSaveAgain);
}

std::vector<std::string> Safetensors::names() const {
  const auto keys = std::views::keys(entries);
  return {keys.begin(), keys.end()};
}

bool Safetensors::holdsReals(const std::string &name) const {
  const std::string &dtype = entries.at(name).dtype;
  return dtype.starts_with("F") || dtype.starts_with("BF");
}

io::Array Safetensors::get(const std::string &name) const {
  const io::Origin origin{path, name};
  const Entry &entry = entries.at(name);
  for (const auto &[dtypeName, dtype] : kDTypes)
    if (dtypeName == entry.dtype)
      return {origin, data.slice(entry.begin, entry.end - entry.begin), dtype, entry.shape};
  throw origin.error(io::concat("the type ", io::quote(entry.dtype), " cannot be read"),
                     "save it as F64, F32, F16, BF16 or integers");
}

} // namespace snncc
