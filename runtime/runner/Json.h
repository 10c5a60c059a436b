// Builds JSON text. Only Json.cpp includes the JSON library, which is slow to compile.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace snncc::runner {

class Json {
public:
  using Member = std::pair<const char *, Json>;

  Json() : encoded("null") {}
  Json(bool value) : encoded(value ? "true" : "false") {}
  Json(std::integral auto value) : encoded(std::to_string(value)) {}
  /// JSON has no NaN or infinity, so they become null.
  Json(double value);
  /// Bytes that are not UTF-8 become U+FFFD.
  Json(const char *value);
  Json(const std::string &value) : Json(value.c_str()) {}

  template <typename T> Json(const std::optional<T> &value) : Json(value ? Json(*value) : Json()) {}

  template <typename T> Json(const std::vector<T> &values) : encoded("[") {
    for (const T &value : values)
      encoded.append(encoded.size() > 1 ? ", " : "").append(Json(value).encoded);
    encoded += ']';
  }

  static Json object(const std::vector<Member> &members);

  const std::string &text() const { return encoded; }

private:
  std::string encoded;
};

} // namespace snncc::runner
