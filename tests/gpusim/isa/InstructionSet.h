// The instructions that the simulator knows, a family to a file.
#pragma once

#include "tests/gpusim/ptx/Decoder.h"

#include <span>

namespace gpusim {

struct Opcode {
  std::string_view mnemonic;
  void (*decode)(Decoder &);
};

std::span<const Opcode> integerOpcodes();
std::span<const Opcode> bitwiseOpcodes();
std::span<const Opcode> floatOpcodes();
std::span<const Opcode> compareOpcodes();
std::span<const Opcode> convertOpcodes();
std::span<const Opcode> moveOpcodes();
std::span<const Opcode> memoryOpcodes();
std::span<const Opcode> controlOpcodes();
std::span<const Opcode> collectiveOpcodes();
std::span<const Opcode> matrixOpcodes();

/// Gives the decoder's instruction its meaning, or throws.
void decodeInstruction(Decoder &decoder);

} // namespace gpusim
