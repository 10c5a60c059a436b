#include "runtime/formats/input/Folder.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
namespace {

std::vector<std::string> listFolder(const std::string &path) {
  std::vector<std::string> names;
  std::error_code problem;
  for (const auto &entry : std::filesystem::directory_iterator(path, problem))
    if (std::string name = entry.path().filename(); !name.starts_with('.'))
      names.push_back(std::move(name));
  if (problem)
    throw Error(path, "cannot read the folder: " + problem.message());
  return names;
}

/// Each number comes after its count of digits, so that numbers sort by value.
std::string sortingKey(std::string_view name, bool keepsWords) {
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::ranges::find_if_not(name, isDigit) - name.begin();
    if (digits > 0) {
      const size_t zeros = std::min(name.find_first_not_of('0'), digits - 1);
      key += fmt::format("0{}{}", std::string(1, static_cast<char>(digits - zeros)),
                         name.substr(zeros, digits - zeros));
    } else if (keepsWords) {
      key += name.front();
    }
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

/// Sorts names by their numbers alone if those tell them all apart, or else by their words too.
std::vector<std::string> sortedByNumber(std::vector<std::string> names) {
  using Keyed = std::pair<std::string, std::string>;
  std::vector<Keyed> keyed;
  for (const bool keepsWords : {false, true}) {
    keyed.clear();
    for (const std::string &name : names)
      keyed.emplace_back(sortingKey(name, keepsWords), name);
    std::ranges::sort(keyed);
    if (std::ranges::adjacent_find(keyed, {}, &Keyed::first) == keyed.end())
      break;
  }
  std::ranges::transform(keyed, names.begin(), &Keyed::second);
  return names;
}

bool isInSubfolder(std::string_view file) { return file.find('/') != std::string_view::npos; }

} // namespace

Folder::Folder(std::string path) : path(std::move(path)) {
  for (const std::string &name : listFolder(pathOf(""))) {
    if (std::ranges::all_of(name, isDigit) && isFolder(pathOf(name)))
      for (const std::string &inner : listFolder(pathOf(name + "/")))
        files.push_back(fmt::format("{}/{}", name, inner));
    else
      files.push_back(name);
  }
  std::ranges::sort(files);
}

void Folder::keepOnly(bool (*isSample)(std::string_view name), std::optional<FileOrder> order) {
  if (const auto other = std::ranges::find_if_not(files, isSample); other != files.end())
    passedOver = *other;
  std::erase_if(files, std::not_fn(isSample));

  const auto loose = std::ranges::find_if_not(files, isInSubfolder);
  const auto classified = std::ranges::find_if(files, isInSubfolder);
  if (loose != files.end() && classified != files.end())
    throw Error(
        path,
        fmt::format(
            "there are samples both in the folder, as {}, and in subfolders for classes, as {}",
            quote(*loose), quote(*classified)),
        "move the one kind or the other out of it");

  std::vector<std::string> byNumber = sortedByNumber(files);
  const auto [named, numbered] = std::ranges::mismatch(files, byNumber);
  if (!order && named != files.end())
    inDoubt = {*named, *numbered};
  if (order == FileOrder::Number)
    files = std::move(byNumber);
}

std::string Folder::pathOf(std::string_view file) const {
  return fmt::format("{}{}{}", path, path.ends_with('/') ? "" : "/", file);
}

std::optional<Array> Folder::labels() const {
  if (std::ranges::none_of(files, isInSubfolder))
    return std::nullopt;
  const auto classes = std::make_shared<std::vector<int64_t>>();
  for (const std::string &file : files)
    classes->push_back(parseWhole(file.substr(0, file.find('/'))).value_or(-1));
  const std::span bytes(reinterpret_cast<const uint8_t *>(classes->data()),
                        classes->size() * sizeof(int64_t));
  return Array(pathOf(""), Bytes{bytes, classes}, DType::Int64, {std::ssize(files)});
}

} // namespace snncc::formats
