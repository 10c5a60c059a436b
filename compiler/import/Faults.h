// Gathers what is wrong with the parts of a file, so that one run names them all.
#pragma once

#include "runtime/support/Error.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>
#include <vector>

namespace snncc {

/// Several errors at once. A handler of Error sees the first.
class ErrorList : public Error {
public:
  explicit ErrorList(std::vector<Error> errors)
      : Error(errors.front()), errors(std::make_shared<std::vector<Error>>(std::move(errors))) {}

  const std::vector<Error> &all() const { return *errors; }

private:
  std::shared_ptr<std::vector<Error>> errors; // Sharing keeps a copy from throwing.
};

class Faults {
public:
  /// `culprit` is the name of what the error is about.
  void add(const std::string &culprit, const Error &error);

  /// Adds an error that sums up many others, so it comes first and is always shown in full.
  void addFirst(const Error &error) { explained.insert(explained.begin(), error); }

  /// Runs `step`, and adds the Error that it throws, if any. Returns whether there was none.
  bool attempt(const std::string &culprit, llvm::function_ref<void()> step);

  /// Throws an ErrorList if any error has been added.
  void raise() const;

private:
  std::vector<Error> explained;
  std::vector<std::string> onlyNamed;
};

} // namespace snncc
