#include "runtime/runner/report/Html.h"

namespace snncc::runner {

Html::Html(std::string_view text) {
  while (!text.empty()) {
    const size_t size = printableLength(text);
    const auto lead = static_cast<uint8_t>(text.front());
    if (size == 0)
      encoded += '?';
    else if (std::string_view("<>&\"'").find(text.front()) != std::string_view::npos)
      encoded += fmt::format("&#{};", int{lead});
    else
      encoded += text.substr(0, size);
    text.remove_prefix(size > 0 ? size : 1);
  }
}

Html Html::markup(std::string_view source) {
  Html html;
  html.encoded = source;
  return html;
}

Tag::Tag(const char *name, std::string_view classes) : name(name) {
  if (!classes.empty())
    *this = with("class", classes);
}

Tag Tag::with(const char *attribute, const Html &value) const {
  Tag tag = *this;
  tag.attributes += fmt::format(" {}=\"{}\"", attribute, value.source());
  return tag;
}

Html Tag::around(const Html &content) const {
  return Html::markup(fmt::format("<{}{}>{}</{}>", name, attributes, content.source(), name));
}

std::string shortened(std::string_view name) {
  constexpr size_t kLongest = 120;
  return fmt::format("{}{}", name.substr(0, kLongest), name.size() > kLongest ? "..." : "");
}

} // namespace snncc::runner
