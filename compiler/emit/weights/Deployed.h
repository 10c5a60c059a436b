// Reads a weight file back, to hold a model to the program that the file was made for.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "runtime/abi/weights_generated.h"
#include "runtime/io/Bytes.h"

namespace snncc {

/// A weight file, and what it says of its program.
struct Deployed {
  /// Whether the bytes begin as a weight file does.
  static bool recognises(const io::Bytes &bytes);

  /// Throws an `io::Error` unless the bytes are a whole weight file, of any version up to ours.
  static Deployed parse(const std::string &path, const io::Bytes &bytes);

  /// For --like and --formats-of, which take only the present version.
  static Deployed read(const std::string &path);

  const abi::WeightFile &file() const { return *abi::GetWeightFile(bytes.span.data()); }

  /// Reports the first op of `source` that differs from the program's.
  mlir::LogicalResult verifyStructure(snn::ModelOp source) const;

  /// New weights would bring the model's binning. Throws if that is not the program's, as when the
  /// program was compiled with a --binning that has been forgotten since.
  void checkBinning(snn::ModelOp source) const;

  /// Reports each layer that needs more limbs than the program has.
  mlir::LogicalResult verifyFormats(const CompiledModel &compiled) const;

  std::string path;
  io::Bytes bytes;
  std::vector<std::string> structure;
  /// Version 1 has no keys, and so gives only the precision.
  NumberFormats formats;
  /// As --binning takes it, or empty.
  std::string binning;
};

/// Throws if --precision asks for another one than the file at `path` has.
void checkPrecision(const std::string &path, Precision found, std::optional<Precision> asked);

} // namespace snncc
