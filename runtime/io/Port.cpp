#include "runtime/io/Port.h"

#include "runtime/io/Npz.h"
#include "runtime/io/Text.h"

namespace snncc::io {

std::vector<Array> readArrays(const std::string &path, const Port &port, std::string_view role) {
  if (port.parts.empty())
    return {readArray(path)};

  std::string names;
  for (const Port &part : port.parts)
    appendItem(names, quote(part.name));
  const std::string advice = concat("use numpy.savez, with an array for each ", role, ": ", names);

  const Bytes contents = mapFile(path);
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
