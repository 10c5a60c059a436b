#include "compiler/import/text/Json.h"

#include "compiler/import/Limits.h"
#include "runtime/io/Error.h"
#include "runtime/io/Text.h"

#include <set>

namespace snncc {

Json parseJsonObject(std::string_view text, const std::string &path, std::string_view role) {
  const auto error = [&](const auto &...parts) {
    return io::Error(path, io::concat(role, parts...));
  };
  if (std::ssize(text) > kLongestJson)
    throw error(" is longer than ", kLongestJson, " bytes");

  std::vector<std::set<std::string>> keysByDepth(kDeepestNesting + 2);
  const auto checkAndDiscard = [&](int depth, Json::parse_event_t event, const Json &parsed) {
    if (depth > kDeepestNesting)
      throw error(" is nested more than ", kDeepestNesting, " deep");
    if (event == Json::parse_event_t::object_start)
      keysByDepth[depth + 1].clear();
    if (event == Json::parse_event_t::key && !keysByDepth[depth].insert(parsed).second)
      throw error(" has the key ", io::quote(parsed.get<std::string>()), " twice");
    return false;
  };

  try {
    // Keeping values under a callback takes quadratic time, so checking is a pass of its own.
    std::ignore = Json::parse(text, checkAndDiscard);
    Json json = Json::parse(text);
    if (!json.is_object())
      throw error(" must be a JSON object, but is of type ", json.type_name());
    return json;
  } catch (const Json::exception &exception) {
    // Drops the library's identifier for the error, and its copy of the offending bytes.
    std::string_view cause = exception.what();
    cause.remove_prefix(cause.find(' ') + 1);
    throw error(" is not valid JSON: ", cause.substr(0, cause.find("; last read")).substr(0, 200));
  }
}

} // namespace snncc
