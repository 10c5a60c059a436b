#include "tests/gpusim/ptx/Lexer.h"

#include <algorithm>
#include <bit>

namespace gpusim {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool continuesWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' ||
         c == '.';
}

/// Returns the letter after a leading zero, in lower case, or 0.
char radixLetter(std::string_view number) {
  char letter = number.size() > 2 && number[0] == '0' ? char(number[1] | 0x20) : '\0';
  return std::string_view("xbfd").find(letter) == std::string_view::npos ? '\0' : letter;
}

std::optional<Operand> parseLiteral(std::string_view text) {
  auto make = [](Operand::Form form, std::optional<uint64_t> value) -> std::optional<Operand> {
    return value ? std::optional(Operand{.form = form, .value = *value}) : std::nullopt;
  };
  char radix = radixLetter(text);
  if (radix == 'f' && text.size() == 10)
    return make(Operand::Single, parseUnsigned(text.substr(2), 16));
  if (radix == 'd' && text.size() == 18)
    return make(Operand::Double, parseUnsigned(text.substr(2), 16));
  if (!radix && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end())
      return std::nullopt;
    return make(Operand::Double, std::bit_cast<uint64_t>(value));
  }
  if (text.ends_with('U'))
    text.remove_suffix(1);
  if (radix == 'x' || radix == 'b')
    return make(Operand::Integer, parseUnsigned(text.substr(2), radix == 'x' ? 16 : 2));
  return make(Operand::Integer, parseUnsigned(text, text.starts_with('0') ? 8 : 10));
}

} // namespace

std::optional<uint64_t> parseUnsigned(std::string_view digits, int base) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

bool Lexer::atWord() const {
  return !token.empty() && !isDigit(token[0]) && (continuesWord(token[0]) || token[0] == '%');
}

std::string_view Lexer::take() {
  std::string_view taken = token;
  takenLine = tokenLine;
  if (taken.empty())
    invalidPtx("the text ends too early");
  advance();
  return taken;
}

bool Lexer::accept(std::string_view expected) {
  if (token != expected)
    return false;
  take();
  return true;
}

void Lexer::expect(std::string_view expected) {
  if (!accept(expected))
    unexpected(concat("'", expected, "'"));
}

std::string_view Lexer::word() {
  if (!atWord())
    unexpected("a name");
  return take();
}

Operand Lexer::literal() {
  bool negative = accept("-");
  std::optional<Operand> number = parseLiteral(token);
  if (!number)
    unexpected("a number");
  take();
  if (negative && number->form == Operand::Integer)
    number->value = -number->value;
  else if (negative)
    number->value ^= uint64_t{1} << (number->form == Operand::Single ? 31 : 63);
  return *number;
}

uint64_t Lexer::integer() {
  Operand number = literal();
  if (number.form != Operand::Integer)
    invalidPtx("expected an integer, found a floating-point number");
  return number.value;
}

void Lexer::skipLine() {
  while (!token.empty() && tokenLine == takenLine)
    advance();
}

void Lexer::advance() {
  skipBlanks();
  token = rest.substr(0, tokenLength());
  rest.remove_prefix(token.size());
}

void Lexer::skipBlanks() {
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//"))
      length = rest.find('\n');
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    else if (rest[0] != ' ' && rest[0] != '\t' && rest[0] != '\r' && rest[0] != '\n')
      return;
    std::string_view blank = rest.substr(0, length);
    tokenLine += int(std::ranges::count(blank, '\n'));
    rest.remove_prefix(blank.size());
  }
}

size_t Lexer::tokenLength() const {
  if (rest.starts_with('"'))
    return std::min(rest.find('"', 1), rest.size()) + 1;
  if (rest.empty() || (!continuesWord(rest[0]) && rest[0] != '%'))
    return 1;
  bool isDecimal = isDigit(rest[0]) && !radixLetter(rest);
  size_t length = 1;
  while (length < rest.size()) {
    char c = rest[length];
    bool isExponentSign = isDecimal && (c == '+' || c == '-') && (rest[length - 1] | 0x20) == 'e';
    if (continuesWord(c) || isExponentSign)
      ++length;
    else if (rest.substr(length).starts_with("::"))
      length += 2;
    else
      break;
  }
  return length;
}

void Lexer::unexpected(std::string_view wanted) {
  std::string_view found = take();
  invalidPtx("expected ", wanted, ", found '", found, "'");
}

} // namespace gpusim
