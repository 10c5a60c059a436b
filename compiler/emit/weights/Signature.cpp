#include "compiler/emit/weights/Signature.h"

#include "dialect/Probes.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace snncc {
namespace {

bool isStructural(Operation *op, NamedAttribute attribute) {
  if (isa<snn::ParamOp>(op))
    return false;
  return !llvm::is_contained<StringRef>(
      {"name", "sym_name", "weights", "binning", snn::kLabelName, snn::kAliasesName},
      attribute.getName());
}

void describeFormats(snn::ModelOp model, llvm::raw_ostream &text) {
  for (snn::ParamOp param : model.getOps<snn::ParamOp>())
    text << param.getType() << '\n';
  model.walk([&](snn::IntProductOp product) {
    text << product.getLimbs() << (product.getHalf() ? " f16\n" : "\n");
  });
}

} // namespace

std::vector<std::string> structureOf(snn::ModelOp source) {
  std::vector<std::string> lines;
  DenseMap<Value, size_t> numbers;
  source.walk<WalkOrder::PreOrder>([&](Operation *op) {
    llvm::raw_string_ostream text(lines.emplace_back());
    const auto define = [&](ValueRange values) {
      for (const Value value : values) {
        numbers.try_emplace(value, numbers.size());
        text << ' ' << value.getType();
      }
    };
    text << op->getName();
    for (const Value operand : op->getOperands())
      text << " %" << numbers.lookup(operand);
    for (const NamedAttribute attribute : op->getAttrDictionary())
      if (isStructural(op, attribute))
        text << ' ' << attribute.getName() << '=' << attribute.getValue();
    define(op->getResults());
    for (Region &region : op->getRegions())
      define(region.getArguments());
  });
  return lines;
}

uint64_t signatureOf(ArrayRef<std::string> structure, snn::ModelOp prepared) {
  std::string description;
  llvm::raw_string_ostream text(description);
  for (const std::string &line : structure)
    text << line << '\n';
  describeFormats(prepared, text);
  return llvm::xxh3_64bits(description);
}

} // namespace snncc
