#include "compiler/emit/weights/Deployed.h"

#include "compiler/emit/weights/Structure.h"
#include "dialect/core/Products.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/formats/events/Binning.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"

using namespace mlir;

namespace snncc {
namespace {

constexpr const char *kRecompile = "compile the program again, and deploy it with its weights";

Error damaged(const std::string &path) {
  return {path, "the weight file is damaged", "copy it again"};
}

const abi::WeightFile &verified(const std::string &path, std::span<const uint8_t> bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!abi::VerifyWeightFileBuffer(verifier))
    throw damaged(path);
  const abi::WeightFile &file = *abi::GetWeightFile(bytes.data());
  if (file.format_version() > abi::kWeightFormatVersion)
    throw Error(path, "the weight file is damaged, or is of a newer format than this snncc's",
                "use the snncc that wrote it");
  const size_t checksumOffset = reinterpret_cast<const uint8_t *>(file.checksum()) - bytes.data();
  if (abi::weightFileChecksum(bytes, checksumOffset) != file.checksum()->crc32() ||
      file.format_version() == 0 || !file.structure())
    throw damaged(path);
  return file;
}

Precision precisionOf(const std::string &path, const abi::WeightFile &file) {
  for (const Precision precision : {Precision::Exact, Precision::Int8, Precision::F16})
    if (flatbuffers::GetStringView(file.precision()) == nameOf(precision))
      return precision;
  throw damaged(path);
}

} // namespace

bool Deployed::recognises(const Bytes &bytes) {
  return bytes.span.size() >= FLATBUFFERS_MIN_BUFFER_SIZE &&
         bytes.span.size() < FLATBUFFERS_MAX_BUFFER_SIZE &&
         abi::WeightFileBufferHasIdentifier(bytes.span.data());
}

Deployed Deployed::parse(const std::string &path, const Bytes &bytes) {
  if (!recognises(bytes))
    throw Error(path, "this is not a weight file", "name a .snnw file that snncc wrote");
  const abi::WeightFile &file = verified(path, bytes.span);
  Deployed deployed{.path = path,
                    .bytes = bytes,
                    .formats = {.precision = precisionOf(path, file)},
                    .binning = flatbuffers::GetString(file.binning())};
  for (const flatbuffers::String *line : *file.structure())
    deployed.structure.push_back(line->str());
  for (const abi::Array *array : *file.arrays())
    if (array->limbs() != 0)
      deployed.formats.limbs[flatbuffers::GetString(array->key())] = array->limbs();
  return deployed;
}

Deployed Deployed::read(const std::string &path) {
  Deployed deployed = parse(path, mapFile(path));
  if (deployed.file().format_version() == 1)
    throw Error(path,
                "the weight file has format version 1, so its program cannot read the weights "
                "that this snncc writes",
                std::string(kRecompile) + "; `snncc upgrade` converts the old ones for it");
  return deployed;
}

LogicalResult Deployed::verifyStructure(snn::ModelOp source) const {
  return compareStructures(structuralOpsOf(source), structureOf(source), structure, path,
                           kRecompile);
}

void Deployed::checkBinning(snn::ModelOp source) const {
  const snn::BinningAttr stated = source.getBinningAttr();
  if (!stated || binning.empty())
    return;
  const formats::Binning theirs = formats::Binning::parse(binning, path);
  const formats::Binning ours = formats::Binning::parse(stated.getText());
  if (ours.withClockOf(theirs) != theirs)
    throw Error(path, "its program has the binning " + theirs.text() + ", not " + ours.text(),
                "give the one that the new weights are for with --binning");
}

LogicalResult Deployed::verifyFormats(const CompiledModel &compiled) const {
  if (compiled.formats.limbs == formats.limbs)
    return success();
  bool isExplained = false;
  compiled.model().walk([&](snn::IntProductOp product) {
    const auto kept = formats.limbs.find(snn::keyOf(product.getWeights()).str());
    if (kept == formats.limbs.end() || product.getLimbs() <= kept->second)
      return;
    InFlightDiagnostic error = emitError(product.getLoc());
    error << "layer '" << product.getReadableName() << "' now needs " << 8 * product.getLimbs()
          << "-bit weights, but " << path << " has " << 8 * kept->second << "-bit ones";
    error.attachNote() << "a neuron's largest weight is more than 256 times its median one; "
                       << kRecompile;
    isExplained = true;
  });
  if (!isExplained)
    throw damaged(path);
  return failure();
}

void checkPrecision(const std::string &path, Precision found, std::optional<Precision> asked) {
  if (asked && asked != found)
    throw Error(path,
                std::string("its program has the precision ") + nameOf(found) + ", not " +
                    nameOf(*asked),
                "leave out --precision");
}

} // namespace snncc
