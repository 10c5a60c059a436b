#include "compiler/emit/weights/Deployed.h"

#include "compiler/emit/weights/Signature.h"
#include "compiler/emit/weights/WeightFile.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/io/Binning.h"
#include "runtime/io/Error.h"
#include "runtime/io/MappedFile.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace snncc {
namespace {

constexpr const char *kRecompile = "compile the program again, and deploy it with its weights";

const abi::WeightFile &parse(const std::string &path, std::span<const uint8_t> bytes) {
  if (bytes.size() < FLATBUFFERS_MIN_BUFFER_SIZE || bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      !abi::WeightFileBufferHasIdentifier(bytes.data()))
    throw io::Error(path, "this is not a weight file",
                    "give --like the .snnw file of the deployed program");
  const auto damaged = [&] {
    return io::Error(path, "the weight file is damaged", "copy it again");
  };
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!abi::VerifyWeightFileBuffer(verifier))
    throw damaged();
  const abi::WeightFile &file = *abi::GetWeightFile(bytes.data());
  if (file.format_version() > abi::kWeightFormatVersion)
    throw io::Error(path, "the weight file is damaged, or is of a newer format than this snncc's",
                    "use the snncc that wrote it");
  const size_t checksumOffset = reinterpret_cast<const uint8_t *>(file.checksum()) - bytes.data();
  if (abi::weightFileChecksum(bytes, checksumOffset) != file.checksum()->crc32())
    throw damaged();
  return file;
}

std::optional<Precision> precisionOf(const abi::WeightFile &file) {
  for (const Precision precision : {Precision::Exact, Precision::Int8, Precision::F16})
    if (flatbuffers::GetStringView(file.precision()) == nameOf(precision))
      return precision;
  return std::nullopt;
}

/// By its own name, or that of the cell around it.
std::string describe(Operation *op) {
  for (Operation *named = op; named; named = named->getParentOp())
    if (const auto name = named->getAttrOfType<StringAttr>("name"))
      return ("'" + name.getValue() + "'").str();
  return op->getName().getStringRef().str();
}

/// Printable, and from a little before `position`.
std::string excerpt(StringRef line, size_t position) {
  constexpr size_t kReach = 100;
  const size_t start = position - std::min(position, kReach);
  std::string text = line.slice(start, position + kReach).str();
  std::ranges::replace_if(text, std::not_fn(llvm::isPrint), '?');
  return (start > 0 ? "..." : "") + text + (position + kReach < line.size() ? "..." : "");
}

} // namespace

Deployed Deployed::read(const std::string &path) {
  const io::Bytes bytes = io::mapFile(path);
  const abi::WeightFile &file = parse(path, bytes.span);
  const std::optional<Precision> precision = precisionOf(file);
  if (!precision || !file.limbs() || !file.structure())
    throw io::Error(path, "the weight file does not state its program's number formats",
                    "leave out --like, and give the --precision that the program's `info` shows");
  Deployed deployed{path, *precision, file.signature(),
                    {},   {},         flatbuffers::GetString(file.binning())};
  for (const flatbuffers::String *line : *file.structure())
    deployed.structure.push_back(line->str());
  for (const uint8_t count : *file.limbs())
    deployed.limbs.push_back(count);
  return deployed;
}

LogicalResult Deployed::verifyStructure(snn::ModelOp source) const {
  const std::vector<std::string> ours = structureOf(source);
  const auto [now, before] = std::ranges::mismatch(ours, structure);
  if (now == ours.end() || before == structure.end())
    return success(); // Both end with the model's return, so neither is a part of the other.

  SmallVector<Operation *> ops;
  source.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  Operation *op = ops[now - ours.begin()];
  const size_t position = std::ranges::mismatch(*now, *before).in1 - now->begin();
  InFlightDiagnostic error = emitError(op->getLoc());
  error << "the model's structure differs from that of " << path << ", first at " << describe(op);
  error.attachNote() << "the program has: " << excerpt(*before, position);
  error.attachNote() << "this model has:  " << excerpt(*now, position);
  error.attachNote() << kRecompile;
  return error;
}

void Deployed::checkBinning(snn::ModelOp source) const {
  const snn::BinningAttr stated = source.getBinningAttr();
  if (!stated || binning.empty())
    return;
  const io::Binning theirs = io::Binning::parse(binning, path);
  const io::Binning ours = io::Binning::parse(stated.getText());
  if (ours.withClockOf(theirs) != theirs)
    throw io::Error(path, "its program has the binning " + theirs.text() + ", not " + ours.text(),
                    "give the one that the new weights are for with --binning");
}

LogicalResult Deployed::verifyFormats(const CompiledModel &compiled) const {
  if (compiled.signature == signature)
    return success();
  bool isExplained = false;
  for (auto [product, kept] : llvm::zip(integerProductsOf(compiled.model()), limbs)) {
    if (product.getLimbsAttr().getInt() <= kept)
      continue;
    InFlightDiagnostic error = emitError(product.getLoc());
    error << "layer '" << cast<snn::ProductOp>(product).getReadableName() << "' now needs "
          << 8 * product.getLimbs() << "-bit weights, but " << path << " has " << 8 * kept
          << "-bit ones";
    error.attachNote() << "a neuron's largest weight is more than 256 times its median one; "
                       << kRecompile;
    isExplained = true;
  }
  if (!isExplained)
    (emitError(compiled.model().getLoc()) << "the model's arrays differ from those of " << path)
            .attachNote()
        << "another release of snncc may have written it; " << kRecompile;
  return failure();
}

} // namespace snncc
