#include "runtime/io/Port.h"

#include "runtime/io/Npz.h"
#include "runtime/io/Text.h"

#include <cmath>

namespace snncc::io {

bool admits(ValueKind kind, double value) {
  if (kind == ValueKind::Real)
    return std::isfinite(static_cast<float>(value)) == std::isfinite(value);
  return value >= 0 && value <= (kind == ValueKind::Spikes ? 1 : 255) && value == std::floor(value);
}

std::string describeBadValue(ValueKind kind, std::string_view position, double value) {
  return concat(position, " holds ", value, ", but the model takes ",
                kind == ValueKind::Real     ? "values that fit float32"
                : kind == ValueKind::Spikes ? "spikes (0 or 1)"
                                            : "counts (whole numbers from 0 to 255)");
}

std::string adviseOnBadValue(ValueKind kind, double value) {
  if (kind == ValueKind::Real)
    return {};
  return concat("recompile a NIR model with --input ",
                admits(ValueKind::Counts, value) ? "counts" : "real",
                ", or change the input type of a .mlir model");
}

std::vector<Array> readArrays(const std::string &path, const Port &port, std::string_view role) {
  if (port.parts.empty())
    return {readArray(path)};
  return parseArrays(path, mapFile(path), port, role);
}

std::vector<Array> parseArrays(const std::string &path, const Bytes &contents, const Port &port,
                               std::string_view role) {
  std::string names;
  for (const Port &part : port.parts)
    appendItem(names, quote(part.name));
  const std::string advice = concat("use numpy.savez, with an array for each ", role, ": ", names);

  if (!contents.text().starts_with(kZipMagic))
    throw Error(path, concat("the model has named ", role, "s, but this is not a .npz file"),
                advice);
  const Npz archive(path, contents);
  std::vector<Array> arrays;
  arrays.reserve(port.parts.size());
  for (const Port &part : port.parts)
    arrays.push_back(archive.get(part.name));
  for (const std::string &name : archive.names())
    if (std::ranges::count(port.parts, name, &Port::name) == 0)
      throw Error(path, concat("the model has no ", role, " named ", quote(name)), advice);
  return arrays;
}

} // namespace snncc::io
