// Splits PTX into words, numbers, strings and punctuation.
#pragma once

#include "tests/gpusim/ptx/Syntax.h"

namespace gpusim {

/// A word includes its dots, so `ld.global.u32`, `.reg` and `%tid.x` are one token each.
class Lexer {
public:
  explicit Lexer(std::string_view text) : rest(text) { advance(); }

  /// Returns the next token, which is empty at the end of the text.
  std::string_view peek() const { return token; }
  bool atWord() const;
  /// Returns the line of the last token taken.
  int line() const { return takenLine; }

  std::string_view take();
  bool accept(std::string_view expected);
  void expect(std::string_view expected);
  std::string_view word();
  /// Takes an integer or floating-point literal, with an optional minus sign.
  Operand literal();
  uint64_t integer();
  /// Drops the rest of the line of the last token, for directives that no semicolon ends.
  void skipLine();

private:
  void advance();
  void skipBlanks();
  size_t tokenLength() const;
  [[noreturn]] void unexpected(std::string_view wanted);

  std::string_view rest, token;
  int tokenLine = 1, takenLine = 1;
};

/// Reads all of `digits` as a number.
std::optional<uint64_t> parseUnsigned(std::string_view digits, int base = 10);

} // namespace gpusim
