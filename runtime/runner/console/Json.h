// The JSON library. It is slow to compile, so headers take its declarations from Console.h.
#pragma once

#include "runtime/runner/console/Console.h"

#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include <optional>

/// An empty optional becomes null, as a NaN or an infinity does.
template <typename T> struct nlohmann::adl_serializer<std::optional<T>> {
  // NOLINTNEXTLINE(readability-identifier-naming): the library names it.
  static void to_json(ordered_json &json, const std::optional<T> &value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
};
