// Reads the labels that go with an input, and checks the paths that a command writes.
#pragma once

#include "runtime/runner/evaluate/LoadedModel.h"

namespace snncc::runner {

/// Prints the remarks that reading the input has produced.
void printNotes(const InputFile &input);

/// A file that goes with the input holds either all its samples, or just those of --samples. Gives
/// where these begin in one that has `samples`, or nothing if it is neither.
std::optional<int64_t> findSelection(const InputFile &input, int64_t samples);

/// Gives the class of each selected sample, from the file or else from the input, or none.
std::vector<int64_t> readLabels(const InputFile &input, const std::optional<std::string> &path,
                                int64_t classes = outputElements());

/// Takes the labels of the selected samples. Throws unless each is a class of the model.
std::vector<int64_t> selectLabels(const formats::Array &array, const InputFile &input,
                                  int64_t classes = outputElements());

/// Fills in the keys of the binning that the user has left out, from that of the weights in `path`.
InputFormat withBinningOfWeights(InputFormat format, const Binning &stated, std::string_view path);

/// A file that a command reads or, if it has a `flag`, writes.
struct NamedPath {
  std::optional<std::string> path;
  const char *role;
  const char *flag = nullptr;
};

/// Throws if a file that the command would write is one that it reads, or is named twice.
/// `printed` names what other programs read from standard output, or is null.
void checkWrittenPaths(std::vector<NamedPath> files, const char *printed);

/// The model's weight file is among those that the command reads.
void checkWrittenPaths(const LoadedModel &model, std::vector<NamedPath> files, const char *printed);

} // namespace snncc::runner
