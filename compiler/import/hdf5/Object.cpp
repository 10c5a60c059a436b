// What groups and datasets have in common, and the checks of how any dataset is stored.
#include "compiler/import/Limits.h"
#include "compiler/import/hdf5/Guard.h"
#include "compiler/import/hdf5/Hdf5.h"
#include "runtime/support/Text.h"

#include <hdf5.h>

#include <array>

namespace snncc::hdf5 {

Handle::~Handle() {
  if (id >= 0)
    H5Idec_ref(id);
}

Error Object::error(std::string_view cause, std::string_view note) const {
  return {file->path(), fmt::format("{}: {}", location.empty() ? "/" : location, cause), note};
}

int64_t Object::check(int64_t result) const {
  Guard::expectCall();
  if (result < 0)
    throw error("the file is damaged here", kSaveAgain);
  return result;
}

std::optional<std::string> Object::textAttribute(const char *name) const {
  if (check(H5Aexists(*handle, name)) == 0)
    return std::nullopt;
  const Handle attribute(check(H5Aopen(*handle, name, H5P_DEFAULT)));
  const Handle type(check(H5Aget_type(*attribute)));
  if (H5Tget_class(*type) != H5T_STRING || H5Tget_size(*type) > kLongestName ||
      check(H5Sget_simple_extent_npoints(*Handle(check(H5Aget_space(*attribute))))) != 1)
    throw error(fmt::format("expected a short text in the attribute {}", quote(name)));
  if (check(H5Tis_variable_str(*type)) == 0) {
    std::array<char, kLongestName + 1> text{};
    check(H5Aread(*attribute, *type, text.data()));
    return text.data();
  }
  char *text = nullptr;
  check(H5Aread(*attribute, *type, static_cast<void *>(&text)));
  const std::unique_ptr<char, herr_t (*)(void *)> owner(text, H5free_memory);
  return text ? text : "";
}

void Object::checkSelfContained() const {
  const Handle creation(check(H5Dget_create_plist(*handle)));
  if (check(H5Pget_layout(*creation)) == H5D_VIRTUAL)
    throw error("this is a virtual dataset, which may lead to another file", kSelfContained);
  if (check(H5Pget_external_count(*creation)) > 0)
    throw error("this dataset has external storage in another file", kSelfContained);
}

std::vector<Object::Filter> Object::filters() const {
  const Handle creation(check(H5Dget_create_plist(*handle)));
  std::vector<Filter> all;
  for (int64_t index = 0, count = check(H5Pget_nfilters(*creation)); index < count; ++index) {
    std::array<char, 64> name{};
    const int64_t number = check(H5Pget_filter2(*creation, index, nullptr, nullptr, nullptr,
                                                name.size() - 1, name.data(), nullptr));
    all.push_back({number, name.data()});
  }
  return all;
}

void Object::checkIsAvailable(const Filter &filter, std::string_view advice) const {
  if (H5Zfilter_avail(filter.number) <= 0)
    throw error(fmt::format("this dataset needs the filter {} (number {}), which snncc lacks",
                            quote(filter.name), filter.number),
                advice);
}

} // namespace snncc::hdf5
