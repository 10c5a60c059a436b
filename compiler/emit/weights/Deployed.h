// Reads a weight file back, to check a model against the program that the file was made for.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "runtime/abi/weights_generated.h"
#include "runtime/support/Bytes.h"

namespace snncc {

/// A weight file, and what it says of its program.
struct Deployed {
  /// Whether the bytes begin as a weight file does.
  static bool recognises(const Bytes &bytes);

  /// Throws an `Error` unless the bytes are a whole weight file, of any version up to ours.
  static Deployed parse(const std::string &path, const Bytes &bytes);

  /// Reads a file for --like or --formats-of, which take only the present version.
  static Deployed read(const std::string &path);

  const abi::WeightFile &file() const { return *abi::GetWeightFile(bytes.span.data()); }

  /// Reports the first op of `source` that differs from the program's.
  mlir::LogicalResult verifyStructure(snn::ModelOp source) const;

  /// Throws if the model's binning, which new weights would bring along, is not the program's. That
  /// happens when the program was compiled with a --binning that is now left out.
  void checkBinning(snn::ModelOp source) const;

  /// Reports each layer that needs more limbs than the program has.
  mlir::LogicalResult verifyFormats(const CompiledModel &compiled) const;

  std::string path;
  Bytes bytes;
  std::vector<std::string> structure;
  /// A file of version 1 has no keys, and so gives only the precision.
  NumberFormats formats;
  /// The binning in the syntax of --binning, or empty.
  std::string binning;
};

/// Throws if --precision differs from the precision of the file at `path`.
void checkPrecision(const std::string &path, Precision found, std::optional<Precision> asked);

} // namespace snncc
