// Einsum, as matrix products between transposed operands.
#include "compiler/import/onnx/operators/Call.h"

#include "llvm/ADT/StringExtras.h"

namespace snncc::onnx {
namespace {

/// A character for each axis. Those that "..." stands for are numbered from the last, from 0 on.
using Labels = std::string;

constexpr size_t kMostUnnamedAxes = 10;

struct Labelled {
  Tensor tensor;
  Labels labels;

  int64_t extentOf(char label) const {
    const size_t axis = labels.find(label);
    return axis == Labels::npos ? 1 : tensor.shape[axis];
  }

  Shape extentsOf(const Labels &some) const {
    return Shape(llvm::map_range(some, [&](char label) { return extentOf(label); }));
  }
};

Labels labelsOf(llvm::StringRef subscripts, size_t unnamedAxes) {
  const auto [before, after] = subscripts.split("...");
  require(llvm::all_of(llvm::concat<const char>(before, after), llvm::isAlpha) &&
              unnamedAxes <= kMostUnnamedAxes,
          "its equation is malformed");
  Labels labels = before.str();
  for (size_t axis = subscripts.contains("...") ? unnamedAxes : 0; axis-- > 0;)
    labels += static_cast<char>('0' + axis);
  labels += after;
  require(llvm::all_of(labels, [&](char label) { return llvm::count(labels, label) == 1; }),
          "snncc does not take a diagonal");
  return labels;
}

Labels those(Labels labels, llvm::function_ref<bool(char)> isKept) {
  std::erase_if(labels, std::not_fn(isKept));
  return labels;
}

/// Puts the axes in this order. A label that the operand lacks gets an extent of 1.
Tensor arranged(Tensors &tensors, const Labelled &operand, const Labels &order) {
  Shape axes;
  for (const char label : order)
    if (const size_t axis = operand.labels.find(label); axis != Labels::npos)
      axes.push_back(static_cast<int64_t>(axis));
  return tensors.reshape(tensors.transpose(operand.tensor, axes), operand.extentsOf(order));
}

/// Multiplies two operands, and sums along each axis that is not `needed`.
Labelled contract(Tensors &tensors, Labelled lhs, Labelled rhs, llvm::StringRef needed) {
  if (lhs.tensor.isConstant()) // Weights on the right make a dense layer.
    std::swap(lhs, rhs);
  const auto isLeft = [&](char label) { return llvm::is_contained(lhs.labels, label); };
  const auto isRight = [&](char label) { return llvm::is_contained(rhs.labels, label); };
  const Labels all = lhs.labels + those(rhs.labels, std::not_fn(isLeft));
  const Labels terms = those(all, [&](char label) { return !needed.contains(label); });
  const Labels kept = those(all, [&](char label) { return needed.contains(label); });
  if (terms.empty())
    return {tensors.map({arranged(tensors, lhs, kept), arranged(tensors, rhs, kept)},
                        [&](ArrayRef<Frame> x) { return tensors.graph.map(Op::Mul, x); }),
            kept};

  const Labels stack = those(kept, [&](char label) { return isLeft(label) && isRight(label); });
  const Labels rows = those(kept, std::not_fn(isRight));
  const Labels columns = those(kept, std::not_fn(isLeft));
  const Shape termShape = broadcastOf(lhs.extentsOf(terms), rhs.extentsOf(terms));
  const auto matrices = [&](const Labelled &operand, const Labels &own) {
    Shape shape = operand.extentsOf(stack);
    shape.append({sizeOf(operand.extentsOf(own)), sizeOf(termShape)});
    return tensors.reshape(
        tensors.broadcast(arranged(tensors, operand, stack + own + terms), termShape), shape);
  };
  Shape swapped = snn::allAxes(std::ssize(stack) + 2);
  std::swap(swapped.end()[-2], swapped.back());
  const Tensor product =
      multiply(tensors, matrices(lhs, rows), tensors.transpose(matrices(rhs, columns), swapped));

  Shape shape(ArrayRef(product.shape).drop_back(2));
  shape.append(lhs.extentsOf(rows));
  shape.append(rhs.extentsOf(columns));
  return {tensors.reshape(product, shape), stack + rows + columns};
}

Results einsum(const Call &call) {
  std::string equation = call.text("equation", "");
  std::erase(equation, ' ');
  const auto [left, right] = llvm::StringRef(equation).split("->");
  const auto subscripts = llvm::to_vector(llvm::split(left, ','));
  require(subscripts.size() == call.inputs().size(), "its equation does not fit its inputs");

  SmallVector<Labelled> operands;
  Labels named;
  size_t unnamedAxes = 0;
  for (const auto [index, text] : llvm::enumerate(subscripts)) {
    const Tensor &tensor = call.input(index);
    const Labels letters = labelsOf(text, 0);
    const size_t unnamed = tensor.shape.size() - std::min(letters.size(), tensor.shape.size());
    operands.push_back({tensor, labelsOf(text, unnamed)});
    require(operands.back().labels.size() == tensor.shape.size(),
            "its equation does not fit its inputs");
    named += letters;
    unnamedAxes = std::max(unnamedAxes, unnamed);
  }

  llvm::sort(named);
  const Labels single = those(named, [&](char label) { return llvm::count(named, label) == 1; });
  const Labels result = labelsOf(
      llvm::StringRef(equation).contains("->") ? right.str() : "..." + single, unnamedAxes);

  if (operands.size() == 1)
    operands.push_back({Tensor::of(call.graph.scalar(1)), ""});
  Labelled product = operands.front();
  for (size_t next = 1; next < operands.size(); ++next) {
    Labels needed = result;
    for (const Labelled &later : llvm::drop_begin(operands, next + 1))
      needed += later.labels;
    product = contract(call.tensors, std::move(product), operands[next], needed);
  }
  require(product.labels.size() == result.size(), "its result names an axis that no input has");
  return arranged(call.tensors, product, result);
}

} // namespace

void addEinsumRule(Rules &rules) { rules["Einsum"] = einsum; }

} // namespace snncc::onnx
