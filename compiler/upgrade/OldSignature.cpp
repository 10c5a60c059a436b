// A signature of version 1 is the hash of these lines: the structure, the type of each array, and
// each product's limbs. The last came in the order of a schedule, which is not kept, so every order
// is tried.
#include "compiler/upgrade/OldSignature.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace snncc::upgrade {
namespace {

/// Ends the search after a second or so, as there are 2^N ways to give N products their limbs.
constexpr int64_t kMostBytesHashed = int64_t{1} << 31;

bool isStructural(Operation *op, NamedAttribute attribute) {
  return !isa<snn::ParamOp>(op) &&
         !llvm::is_contained<StringRef>(
             {"name", "sym_name", "weights", "binning", "snn.label", "snn.aliases"},
             attribute.getName());
}

class Search {
public:
  Search(uint64_t signature, snn::ModelOp source, const Layout &layout)
      : signature(signature), layout(layout) {
    for (const std::string &line : oldStructureOf(source))
      structure += line + '\n';
    for (const Array &array : layout.arrays)
      llvm::raw_string_ostream(types.emplace_back()) << array.type << '\n';
  }

  bool isExhausted() const { return bytesHashed > kMostBytesHashed; }

  /// `limbs` has an entry for each of the layout's products.
  bool fits(ArrayRef<int64_t> limbs, Precision precision) {
    std::string text = structure;
    for (const auto [array, type] : llvm::zip_equal(layout.arrays, types))
      if (layout.isStored(array, limbs))
        text += type;
    const size_t fixed = text.size();

    // Most schedules keep the model's order, so that comes first.
    std::map<size_t, char> byPlace;
    for (const auto [product, count] : llvm::zip_equal(layout.products, limbs))
      byPlace[product.place] = static_cast<char>('0' + count);
    const SmallVector<char> first(llvm::make_second_range(byPlace));
    SmallVector<char> digits = first;
    do {
      text.resize(fixed);
      for (const char digit : digits)
        text.append(1, digit).append(precision == Precision::F16 ? " f16\n" : "\n");
      if (llvm::xxh3_64bits(text) == signature)
        return true;
      bytesHashed += std::ssize(text);
      std::ranges::next_permutation(digits);
    } while (digits != first && !isExhausted());
    return false;
  }

private:
  uint64_t signature;
  const Layout &layout;
  std::string structure;
  std::vector<std::string> types; // There is a line for each of the layout's arrays.
  int64_t bytesHashed = 0;
};

} // namespace

std::vector<std::string> oldStructureOf(snn::ModelOp source) {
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

std::optional<Precision> findPrecision(uint64_t signature, snn::ModelOp source,
                                       const Layout &layout, ArrayRef<std::string> likelyWide) {
  Search search(signature, source, layout);
  const auto usual = [&](Precision precision) {
    return SmallVector<int64_t>(layout.products.size(), NumberFormats::usualLimbs(precision));
  };
  for (const Precision precision : {Precision::Exact, Precision::Int8, Precision::F16})
    if (search.fits(usual(precision), precision))
      return precision;

  SmallVector<int64_t> limbs = usual(Precision::Exact);
  for (const auto [index, product] : llvm::enumerate(layout.products))
    if (llvm::is_contained(likelyWide, product.key))
      limbs[index] = NumberFormats::kWideLimbs;
  if (search.fits(limbs, Precision::Exact))
    return Precision::Exact;

  // A fourth limb is rare, so the fewest come first.
  for (size_t wide = 1; wide <= limbs.size() && !search.isExhausted(); ++wide) {
    limbs = usual(Precision::Exact);
    std::fill_n(limbs.rbegin(), wide, NumberFormats::kWideLimbs);
    do {
      if (search.fits(limbs, Precision::Exact))
        return Precision::Exact;
    } while (std::ranges::next_permutation(limbs).found && !search.isExhausted());
  }
  return std::nullopt;
}

} // namespace snncc::upgrade
