#include "compiler/import/text/MlirScreen.h"

#include "compiler/import/Limits.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace mlir;

namespace snncc {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || StringRef("_$.").contains(c); }

size_t stringLength(StringRef text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// Returns the comment, string, word, number or other character with which `text` starts.
StringRef firstToken(StringRef text) {
  if (text.starts_with("//"))
    return text.take_front(text.find_first_of("\r\n"));
  if (text.starts_with("\""))
    return text.take_front(stringLength(text));
  if (text.starts_with("->"))
    return text.take_front(2);
  if (StringRef("%#!^").contains(text.front()))
    return text.take_front(
        text.find_if_not([](char c) { return isWordCharacter(c) || c == '-'; }, 1));
  StringRef word = text.take_while(isWordCharacter);
  const bool hasSignedExponent = llvm::isDigit(text.front()) && word.ends_with_insensitive("e") &&
                                 StringRef("+-").contains(text.substr(word.size(), 1));
  if (hasSignedExponent)
    word = text.take_front(text.find_if_not(llvm::isDigit, word.size() + 1));
  return word.empty() ? text.take_front() : word;
}

bool isTooLargeForF32(StringRef token) {
  double number = 0;
  return llvm::isDigit(token.front()) && token.contains('.') && llvm::to_float(token, number) &&
         std::isinf(static_cast<float>(number));
}

/// Follows how deeply the text nests. An alias counts as the text that it stands for.
class Nesting {
public:
  /// Returns the depth that `token` reaches. `rest` is the text after it.
  int64_t step(StringRef token, StringRef rest) {
    constexpr StringRef kOpeners = "([{<";
    constexpr StringRef kClosers = ")]}>";
    if (const size_t bracket = kOpeners.find(token.front()); bracket != StringRef::npos)
      closers.push_back(kClosers[bracket]);
    else if (!closers.empty() && token.front() == closers.back())
      closers.pop_back();

    const bool isAlias = token.starts_with("#") || token.starts_with("!");
    if (isAlias && closers.empty() && rest.ltrim().starts_with("="))
      latestAlias = token;
    // A definition has no end mark, so it counts as reaching to the next one.
    const int64_t depth = std::ssize(closers) + (isAlias ? aliasDepths.lookup(token) : 0);
    if (token != latestAlias)
      aliasDepths[latestAlias] = std::max(aliasDepths[latestAlias], depth);
    return depth;
  }

private:
  std::string closers;
  llvm::StringMap<int64_t> aliasDepths;
  StringRef latestAlias;
};

} // namespace

LogicalResult screenMlirText(StringRef text, StringRef path, MLIRContext &context) {
  Nesting nesting;
  for (StringRef rest = text.ltrim(); !rest.empty(); rest = rest.ltrim()) {
    const StringRef before = text.drop_back(rest.size());
    const StringRef token = firstToken(rest);
    rest = rest.drop_front(token.size());
    const auto error = [&] {
      const size_t lineStart = before.rfind('\n') + 1;
      return emitError(FileLineColLoc::get(&context, path, before.count('\n') + 1,
                                           before.size() - lineStart + 1));
    };
    if (nesting.step(token, rest) > kDeepestNesting)
      return error() << "brackets are nested more than " << kDeepestNesting << " deep";
    if (token == "affine_map" || token == "affine_set")
      return error() << "a model cannot hold an " << token;
    if (isTooLargeForF32(token))
      return error() << "this number is too large for an f32";
  }
  return success();
}

} // namespace snncc
