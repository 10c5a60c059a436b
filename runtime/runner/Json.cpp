#include "runtime/runner/Json.h"

#define JSON_NO_IO
#include <nlohmann/json.hpp>

namespace snncc::runner {

Json::Json(double value) : encoded(nlohmann::json(value).dump()) {}

Json::Json(const char *value)
    : encoded(
          nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json Json::object(const std::vector<Member> &members) {
  Json object;
  object.encoded = "{";
  for (const auto &[key, value] : members)
    object.encoded.append(object.encoded.size() > 1 ? ", " : "")
        .append(Json(key).encoded)
        .append(": ")
        .append(value.encoded);
  object.encoded += '}';
  return object;
}

} // namespace snncc::runner
