// An instruction as it is written. Names point into the module's text.
#pragma once

#include "tests/gpusim/Error.h"

#include <optional>
#include <vector>

namespace gpusim {

/// Refuses the module. The parser adds the kernel and the line.
template <class... Parts> [[noreturn]] void invalidPtx(const Parts &...parts) {
  throw Error(Result::InvalidPtx, parts...);
}

struct Operand {
  enum Form : uint8_t {
    Name,    ///< `name`, `!name` or `name+value`.
    Integer, ///< `value` is in two's complement.
    Single,  ///< `value` is the bits of a float.
    Double,  ///< `value` is the bits of a double.
    Address, ///< `[name+value]`, or `[value]`.
    Vector,  ///< `{elements}`.
  };

  Form form = Name;
  std::string_view name;
  uint64_t value = 0;
  bool negated = false;
  bool followsBar = false; ///< The second destination in `p|q`.
  std::vector<Operand> elements;
};

struct Statement {
  std::optional<Operand> guard;
  std::string_view opcode;
  std::vector<Operand> operands;
  int line;
};

} // namespace gpusim
