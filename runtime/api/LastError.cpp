#include "runtime/api/LastError.h"

#include <array>
#include <cstdio>

namespace {

struct LastError {
  std::array<char, 8192> text;
  std::array<char, 4096> subject;
  std::array<char, 4096> cause;
  std::array<char, 1024> note;
  snncc_diagnostic fields;
};
thread_local LastError last;

} // namespace

const char *snncc_last_error() { return last.text.data(); }

const snncc_diagnostic *snncc_last_diagnostic() {
  last.fields = {sizeof(last.fields), last.subject.data(), last.cause.data(), last.note.data()};
  return &last.fields;
}

void snncc_set_last_diagnostic(const snncc_diagnostic *diagnostic) {
  if (diagnostic && diagnostic != &last.fields)
    snncc::runtime::fail(SNNCC_OK, diagnostic->subject, diagnostic->cause, diagnostic->note);
}

snncc_status snncc::runtime::fail(snncc_status status, const char *subject, const char *cause,
                                  const char *note) {
  std::snprintf(last.subject.data(), last.subject.size(), "%s", subject);
  std::snprintf(last.cause.data(), last.cause.size(), "%s", cause);
  std::snprintf(last.note.data(), last.note.size(), "%s", note);
  std::snprintf(last.text.data(), last.text.size(), "%s: error: %s%s%s", subject, cause,
                *note ? "\n  note: " : "", note);
  return status;
}
