#include "compiler/import/parameters/Safetensors.h"

#include "compiler/import/text/Json.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace snncc {
namespace {

constexpr size_t kLengthBytes = 8;

constexpr std::pair<std::string_view, formats::DType> kDTypes[] = {
    {"F64", formats::DType::Float64}, {"F32", formats::DType::Float32},
    {"F16", formats::DType::Float16}, {"BF16", formats::DType::BFloat16},
    {"I64", formats::DType::Int64},   {"I32", formats::DType::Int32},
    {"I16", formats::DType::Int16},   {"I8", formats::DType::Int8},
    {"U64", formats::DType::UInt64},  {"U32", formats::DType::UInt32},
    {"U16", formats::DType::UInt16},  {"U8", formats::DType::UInt8},
    {"BOOL", formats::DType::Bool}};

Shape readSizes(const formats::ArrayLocation &location, const Json &entry, const char *key) {
  const auto isSize = [](const Json &size) {
    return size.is_number_unsigned() && size.get<uint64_t>() <= INT64_MAX;
  };
  const auto sizes = entry.find(key);
  if (sizes == entry.end() || !sizes->is_array() || !std::ranges::all_of(*sizes, isSize))
    throw location.error(fmt::format("'{}' must be a list of whole numbers from 0", key));
  return sizes->get<Shape>();
}

Safetensors::Entry readEntry(const formats::ArrayLocation &location, const Json &entry) {
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string())
    throw location.error("the header gives no 'dtype'");
  const Shape offsets = readSizes(location, entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    throw location.error(fmt::format("'data_offsets' must be [begin, end], not {}", offsets));
  return {dtype->get<std::string>(), readSizes(location, entry, "shape"), offsets[0], offsets[1]};
}

} // namespace

Safetensors::Safetensors(std::string path, const Bytes &file) : path(std::move(path)) {
  if (file.span.size() <= kLengthBytes || file.text()[kLengthBytes] != '{')
    throw Error(this->path, "this is not a .safetensors file",
                "write it with the safetensors package");
  uint64_t headerBytes = 0;
  std::memcpy(&headerBytes, file.span.data(), kLengthBytes);
  const uint64_t bytesLeft = file.span.size() - kLengthBytes;
  if (headerBytes > bytesLeft)
    throw Error(this->path,
                fmt::format("the file is cut short: its header takes {} bytes, but there are {}",
                            headerBytes, bytesLeft),
                kSaveAgain);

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
      throw formats::ArrayLocation{path, name}.error(
          begin < covered ? "its data overlaps another array's" : "there is a gap before its data");
    covered = end;
  }
  const int64_t found = std::ssize(data.span);
  if (covered != found)
    throw Error(path,
                fmt::format("the file is {}: its arrays take {} bytes, but there are {}",
                            found < covered ? "cut short" : "too long", covered, found),
                kSaveAgain);
}

std::vector<std::string> Safetensors::names() const {
  const auto keys = std::views::keys(entries);
  return {keys.begin(), keys.end()};
}

bool Safetensors::holdsReals(const std::string &name) const {
  const std::string &dtype = entries.at(name).dtype;
  return dtype.starts_with("F") || dtype.starts_with("BF");
}

formats::Array Safetensors::get(const std::string &name) const {
  const formats::ArrayLocation location{path, name};
  const Entry &entry = entries.at(name);
  for (const auto &[dtypeName, dtype] : kDTypes)
    if (dtypeName == entry.dtype)
      return {location, data.slice(entry.begin, entry.end - entry.begin), dtype, entry.shape};
  throw location.error(fmt::format("the type {} cannot be read", quote(entry.dtype)),
                       "save it as F64, F32, F16, BF16 or integers");
}

} // namespace snncc
