// The one exception that the runtime throws.
#pragma once

#include "runtime/include/snncc.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace snncc {

/// The note for a file that is cut short or damaged.
inline constexpr std::string_view kSaveAgain = "copy or save the file again";

/// Code reads the fields. `what()` joins them for people, without a last newline:
///
///     SUBJECT: error: cause
///       note: what to do
class Error : public std::runtime_error {
public:
  /// The subject is the file, option or device that is at fault.
  Error(snncc_status status, std::string_view subject, std::string_view cause,
        std::string_view note = {})
      : Error(status, {std::string(subject), std::string(cause), std::string(note)}) {}
  Error(std::string_view subject, std::string_view cause, std::string_view note = {})
      : Error(SNNCC_ERROR_ARGUMENT, subject, cause, note) {}
  Error(snncc_status status, const snncc_diagnostic &diagnostic)
      : Error(status, diagnostic.subject, diagnostic.cause, diagnostic.note) {}

  const std::string &subject() const { return fields->subject; }
  const std::string &cause() const { return fields->cause; }
  const std::string &note() const { return fields->note; }

  /// The result is valid for as long as any copy of this error lives.
  const snncc_diagnostic &diagnostic() const { return fields->forApi; }

  bool blamesDevice() const {
    return status == SNNCC_ERROR_DEVICE || status == SNNCC_ERROR_DEVICE_MEMORY;
  }

  /// What the C API returns for this error.
  snncc_status status;

private:
  struct Fields {
    std::string subject;
    std::string cause;
    std::string note;
    snncc_diagnostic forApi{};
  };

  Error(snncc_status status, Fields given)
      : std::runtime_error(given.subject + ": error: " + given.cause +
                           (given.note.empty() ? "" : "\n  note: ") + given.note),
        status(status), fields(std::make_shared<Fields>(std::move(given))) {
    fields->forApi = {sizeof(snncc_diagnostic), subject().c_str(), cause().c_str(), note().c_str()};
  }

  /// They are shared, so that copying the exception cannot throw.
  std::shared_ptr<Fields> fields;
};

} // namespace snncc
