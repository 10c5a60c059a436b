// Builds HTML in which all text is escaped, unless it is marked as markup.
#pragma once

#include "runtime/support/Text.h"

namespace snncc::runner {

class Html {
public:
  Html() = default;
  Html(std::string_view text);
  Html(const std::string &text) : Html(std::string_view(text)) {}
  Html(const char *text) : Html(std::string_view(text)) {}
  Html(std::integral auto number) : encoded(fmt::to_string(number)) {}

  /// Pass only literals, since the text is not escaped.
  static Html markup(std::string_view source);

  Html &operator+=(const Html &other) {
    encoded += other.encoded;
    return *this;
  }
  friend Html operator+(Html left, const Html &right) { return left += right; }

  const std::string &source() const { return encoded; }

private:
  std::string encoded;
};

/// An element that is yet to get its content, as in `Tag("p", "note").with("id", "a")("text")`.
class Tag {
public:
  explicit Tag(const char *name, std::string_view classes = {});

  Tag with(const char *attribute, const Html &value) const;

  Html operator()(const auto &...parts) const {
    Html content;
    ((content += parts), ...);
    return around(content);
  }

private:
  Html around(const Html &content) const;

  const char *name;
  std::string attributes;
};

/// A name from the model, cut to a length that keeps the page small.
std::string shortened(std::string_view name);

} // namespace snncc::runner
