// Tells the formats of input apart, and hands a file to the parser of its own.
#pragma once

#include "runtime/io/Events.h"
#include "runtime/io/InputFormat.h"
#include "runtime/io/StepSource.h"

namespace snncc::io {

/// What a file holds, ahead of any binning. One of the two is set.
struct StoredInput {
  std::unique_ptr<StepSource> steps;
  std::unique_ptr<EventFile> events;
};

/// The contents decide, since a pipe has no extension. Only N-MNIST's .bin goes by its name.
StoredInput parseInput(const std::string &path, const Bytes &contents, const Port &port,
                       const InputFormat &format);

StoredInput openInputFile(const std::string &path, const Port &port, const InputFormat &format);

bool isFolder(const std::string &path);

/// Takes a folder too.
StoredInput openInput(const std::string &path, const Port &port, const InputFormat &format);

/// Whether a file of that name, which starts with `head`, is to be read as CSV.
bool isCsv(std::string_view path, std::string_view head);

} // namespace snncc::io
