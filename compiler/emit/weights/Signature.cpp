#include "compiler/emit/weights/Signature.h"

#include "dialect/core/Products.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace snncc {

NumberFormats NumberFormats::of(snn::ModelOp prepared, Precision precision) {
  NumberFormats formats{.precision = precision};
  prepared.walk([&](snn::IntProductOp product) {
    formats.limbs[snn::keyOf(product.getWeights()).str()] = product.getLimbs();
  });
  return formats;
}

std::vector<std::string> NumberFormats::wide() const {
  std::vector<std::string> keys;
  for (const auto &[key, count] : limbs)
    if (count == kWideLimbs)
      keys.push_back(key);
  return keys;
}

uint64_t signatureOf(ArrayRef<std::string> structure, const NumberFormats &formats) {
  std::string description;
  llvm::raw_string_ostream text(description);
  for (const std::string &line : structure)
    text << line << '\n';
  for (const auto &[key, count] : formats.limbs)
    text << key << ' ' << count << (formats.precision == Precision::F16 ? " f16\n" : "\n");
  return llvm::xxh3_64bits(description);
}

uint64_t stateSignatureOf(ArrayRef<std::string> structure, NumberFormats formats) {
  for (int64_t &count : llvm::make_second_range(formats.limbs))
    count = NumberFormats::usualLimbs(formats.precision);
  return signatureOf(structure, formats);
}

} // namespace snncc
