#include "tests/gpusim/ptx/Operands.h"

namespace gpusim {
namespace {

Operand parseOperand(Lexer &lexer) {
  if (lexer.accept("[")) {
    Operand address = parseScalarOperand(lexer);
    if (address.negated || (address.form != Operand::Name && address.form != Operand::Integer))
      invalidPtx("an address must be a name, an integer or their sum");
    address.form = Operand::Address;
    lexer.expect("]");
    return address;
  }
  if (lexer.accept("{")) {
    Operand vector = {.form = Operand::Vector};
    do
      vector.elements.push_back(parseScalarOperand(lexer));
    while (lexer.accept(","));
    lexer.expect("}");
    return vector;
  }
  return parseScalarOperand(lexer);
}

} // namespace

Operand parseScalarOperand(Lexer &lexer) {
  bool negated = lexer.accept("!");
  if (!negated && !lexer.atWord())
    return lexer.literal();
  Operand operand = {.name = lexer.word(), .negated = negated};
  if (lexer.accept("+"))
    operand.value = lexer.integer();
  return operand;
}

std::vector<Operand> parseOperands(Lexer &lexer) {
  std::vector<Operand> operands;
  if (lexer.accept(";"))
    return operands;
  bool followsBar = false;
  do {
    operands.push_back(parseOperand(lexer));
    operands.back().followsBar = followsBar;
    followsBar = lexer.accept("|");
  } while (followsBar || lexer.accept(","));
  lexer.expect(";");
  return operands;
}

} // namespace gpusim
