// The weight file's arrays, and the forms in which generated code takes them.
#pragma once

#include "runtime/abi/Program.h"

#include <list>
#include <optional>
#include <span>
#include <vector>

namespace snncc::runtime {

/// An array as a weight file holds it; see weights.fbs. Every element has 32 bits.
struct StoredArray {
  size_t elements = 0;
  std::span<const uint32_t> words;
  size_t repeats = 1;
  std::optional<std::span<const uint32_t>> positions;

  /// Calls `visit(position, word)` in order, for each element that has a bit set.
  void forEachNonzero(const auto &visit) const {
    for (size_t index = 0; index < words.size(); ++index)
      for (size_t copy = 0; words[index] != 0 && copy < repeats; ++copy)
        visit(positions ? (*positions)[index] : index * repeats + copy, words[index]);
  }
  std::vector<uint32_t> writtenOut() const;
};

/// A device is made from each of the descriptor's arrays.
using WeightArrays = std::span<const StoredArray>;

/// The first argument of an `abi::Prepare`. It copies only the arrays that are stored in another
/// form than the code takes.
class PrepareArgument {
public:
  explicit PrepareArgument(WeightArrays arrays, std::span<const uint32_t> listed = {});
  PrepareArgument(const PrepareArgument &) = delete;

  const void *const *data() const { return pointers.data(); }

private:
  const void *elementsOf(const StoredArray &array);
  abi::Nonzeros nonzerosOf(const StoredArray &array);

  std::vector<const void *> pointers;
  std::list<abi::Nonzeros> lists;
  std::list<std::vector<uint32_t>> copies;
};

} // namespace snncc::runtime
