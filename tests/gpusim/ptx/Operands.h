// Parses the operands of an instruction.
#pragma once

#include "tests/gpusim/ptx/Lexer.h"

namespace gpusim {

/// Parses a literal, or a name with an optional `!` or offset.
Operand parseScalarOperand(Lexer &lexer);

/// Parses all operands, and the semicolon after them.
std::vector<Operand> parseOperands(Lexer &lexer);

} // namespace gpusim
