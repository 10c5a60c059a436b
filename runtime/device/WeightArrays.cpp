#include "runtime/device/WeightArrays.h"

#include <algorithm>

namespace snncc::runtime {

std::vector<uint32_t> StoredArray::writtenOut() const {
  std::vector<uint32_t> all(elements);
  forEachNonzero([&](size_t position, uint32_t word) { all[position] = word; });
  return all;
}

PrepareArgument::PrepareArgument(WeightArrays arrays, std::span<const uint32_t> listed) {
  for (const StoredArray &array : arrays)
    pointers.push_back(std::ranges::count(listed, pointers.size()) != 0
                           ? &lists.emplace_back(nonzerosOf(array))
                           : elementsOf(array));
}

const void *PrepareArgument::elementsOf(const StoredArray &array) {
  return array.words.size() == array.elements ? array.words.data()
                                              : copies.emplace_back(array.writtenOut()).data();
}

abi::Nonzeros PrepareArgument::nonzerosOf(const StoredArray &array) {
  if (array.positions)
    return {array.words.size(), array.positions->data(), array.words.data()};
  std::vector<uint32_t> &positions = copies.emplace_back();
  std::vector<uint32_t> &values = copies.emplace_back();
  array.forEachNonzero([&](size_t position, uint32_t word) {
    positions.push_back(position);
    values.push_back(word);
  });
  return {values.size(), positions.data(), values.data()};
}

} // namespace snncc::runtime
