#include "compiler/import/Faults.h"

#include "compiler/import/Messages.h"

namespace snncc {

void Faults::add(const std::string &culprit, const Error &error) {
  constexpr size_t kMostExplained = 10;
  if (explained.size() < kMostExplained)
    explained.push_back(error);
  else if (onlyNamed.empty() || onlyNamed.back() != culprit)
    onlyNamed.push_back(culprit);
}

bool Faults::attempt(const std::string &culprit, llvm::function_ref<void()> step) {
  try {
    step();
    return true;
  } catch (const Error &error) {
    add(culprit, error);
    return false;
  }
}

void Faults::raise() const {
  if (explained.empty())
    return;
  std::vector<Error> errors = explained;
  if (!onlyNamed.empty())
    errors.emplace_back(explained.front().subject(),
                        "there are further errors about " + listNames(onlyNamed));
  throw ErrorList(std::move(errors));
}

} // namespace snncc
