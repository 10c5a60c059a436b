// The files around a command's input: those that go with its samples, and those that are written.
#pragma once

#include "runtime/runner/Model.h"

namespace snncc::runner {

/// Prints what reading the input has left to say.
void printNotes(const io::InputFile &input);

/// A file that goes with the input holds either all its samples, or just those of --samples. Gives
/// where these begin in one that has `samples`, or nothing if it is neither.
std::optional<int64_t> findSelection(const io::InputFile &input, int64_t samples);

/// The class of each selected sample, from --labels or else from the input. Empty without any.
std::vector<int64_t> readLabels(const io::InputFile &input, const Options &options);

/// Throws if a file that the command would write is one that it reads, or is named twice.
void checkWrittenPaths(const Options &options, const Model &model);

} // namespace snncc::runner
