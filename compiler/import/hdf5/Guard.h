// The HDF5 library trusts what it reads, so a damaged file can crash it or keep it in a loop.
#pragma once

#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

namespace snncc::hdf5 {

/// While a Guard lives, a crash or a hang ends the process with an error about the file. Only one
/// may live at a time.
class Guard {
public:
  explicit Guard(std::string path);
  Guard(const Guard &) = delete;
  ~Guard();

  const std::string &path() const { return file; }

  /// Gives the next call a few seconds of processor time, and more if it reads many values.
  static void expectCall(int64_t values = 0);

private:
  std::string file;
  /// Endless recursion leaves a handler no room on the usual stack.
  std::vector<char> handlerStack;
  stack_t formerStack{};
  std::vector<struct sigaction> formerActions;
};

} // namespace snncc::hdf5
