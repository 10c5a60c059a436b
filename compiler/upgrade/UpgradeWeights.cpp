#include "compiler/emit/weights/Structure.h"
#include "compiler/upgrade/OldSignature.h"
#include "compiler/upgrade/Upgrade.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/support/Error.h"

using namespace mlir;

namespace snncc::upgrade {
namespace {

Error misfit(const Deployed &old) {
  return {old.path, "the weight file has this model's structure, but not its arrays",
          "no release of snncc wrote it; compile the model again for new weights"};
}

SmallVector<int64_t> limbsOf(const Deployed &old, const Layout &layout) {
  if (!old.file().limbs() || old.file().limbs()->size() != layout.products.size())
    throw misfit(old);
  SmallVector<int64_t> limbs(old.file().limbs()->begin(), old.file().limbs()->end());
  const Precision precision = old.formats.precision;
  for (const int64_t count : limbs)
    if (count != NumberFormats::usualLimbs(precision) &&
        (count != NumberFormats::kWideLimbs || precision != Precision::Exact))
      throw misfit(old);
  return limbs;
}

Words wordsOf(const Deployed &old, const abi::Array &array, RankedTensorType expected) {
  if (array.type() != elementTypeOf(expected) ||
      !std::equal(array.shape()->begin(), array.shape()->end(), expected.getShape().begin(),
                  expected.getShape().end(), [](auto a, auto b) { return std::cmp_equal(a, b); }) ||
      array.data()->size() != expected.getNumElements() * abi::kElementBytes)
    throw misfit(old);
  Words words(expected.getNumElements());
  std::memcpy(words.data(), array.data()->data(), array.data()->size());
  return words;
}

DenseElementsAttr extract(const Piece &piece, const Words &old) {
  Words words(piece.type.getNumElements());
  for (const auto [index, word] : llvm::enumerate(words))
    word = piece.elementAt(old, static_cast<int64_t>(index));
  return DenseElementsAttr::getFromRawBuffer(
      piece.type,
      {reinterpret_cast<const char *>(words.data()), words.size() * abi::kElementBytes});
}

} // namespace

FailureOr<WeightFileContents> upgradeWeights(const Deployed &old, snn::ModelOp source) {
  SmallVector<Operation *> ops;
  source.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  if (failed(
          compareStructures(ops, oldStructureOf(source), old.structure, old.path, kNameItsModel)))
    return failure();

  const Layout layout = Layout::of(source);
  const SmallVector<int64_t> limbs = limbsOf(old, layout);
  WeightFileContents contents{.modelName = old.file().model_name()->str(),
                              .structure = structureOf(source),
                              .formats = {.precision = old.formats.precision},
                              .binning = old.binning};
  for (const auto [product, count] : llvm::zip_equal(layout.products, limbs))
    contents.formats.limbs[product.key] = count;

  auto next = old.file().arrays()->begin();
  for (const Array &array : layout.arrays) {
    // Version 1 left out a headroom that no input could use up.
    Words words = {INT32_MAX};
    std::string name = "headroom";
    if (layout.isStored(array, limbs)) {
      if (next == old.file().arrays()->end())
        throw misfit(old);
      const abi::Array &stored = **next++;
      words = wordsOf(old, stored, array.type);
      name = stored.name()->str();
    }
    for (const Piece &piece : array.pieces)
      contents.arrays[piece.key] = {name, extract(piece, words)};
  }
  if (next != old.file().arrays()->end())
    throw misfit(old);
  return contents;
}

} // namespace snncc::upgrade
