// Matrix products.
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {

Tensor multiply(Tensors &tensors, Tensor lhs, Tensor rhs) {
  require(lhs.rank() > 0 && rhs.rank() > 0, "it cannot multiply a single number");
  const bool hasRows = lhs.rank() > 1;
  const bool hasColumns = rhs.rank() > 1;
  if (!hasColumns)
    rhs = tensors.unsqueeze(std::move(rhs), 1);
  if (lhs.shape.back() != rhs.shape.end()[-2])
    refuse(fmt::format("it cannot multiply {} by {}", lhs.shape, rhs.shape));

  // As [..., rows, terms, 1] and [..., 1, terms, columns], the two align like any operands.
  const int64_t rank = std::max(lhs.rank(), rhs.rank());
  const int64_t terms = rank - 1;
  std::array both{tensors.unsqueeze(tensors.withRank(std::move(lhs), rank), rank),
                  tensors.unsqueeze(tensors.withRank(std::move(rhs), rank), rank - 2)};
  Shape shape = broadcastOf(both[0].shape, both[1].shape);
  for (Tensor &operand : both)
    operand = tensors.withWholeAxis(std::move(operand), terms);
  tensors.align(both);
  const auto without = [](Frame frame, int64_t axis) {
    frame.shape.erase(frame.shape.begin() + axis);
    return frame;
  };
  Tensor product = tensors.eachFrame(both, [&](ArrayRef<Frame> x) {
    Frame frame = tensors.graph.matMul(without(x[0], rank), without(x[1], rank - 2));
    frame.shape.insert(frame.shape.begin() + terms, 1);
    return frame;
  });

  shape.erase(shape.begin() + terms - (hasRows ? 0 : 1), shape.begin() + terms + 1);
  if (!hasColumns)
    shape.pop_back();
  return tensors.reshape(std::move(product), shape);
}

namespace {

Results gemm(const Call &call) {
  Tensors &tensors = call.tensors;
  const auto matrix = [&](size_t index, std::string_view flag) {
    require(call.input(index).rank() == 2, "it takes matrices");
    return call.integer(flag, 0) ? tensors.transpose(call.input(index), {1, 0}) : call.input(index);
  };
  const auto scaled = [&](const Frame &frame, std::string_view name) {
    const double factor = call.real(name, 1);
    return factor == 1 ? frame : call.graph.map(Op::Mul, {frame, call.graph.scalar(factor)});
  };
  SmallVector<Tensor> terms{multiply(tensors, matrix(0, "transA"), matrix(1, "transB"))};
  if (call.has(2))
    terms.push_back(call.input(2));
  return tensors.map(terms, [&](ArrayRef<Frame> x) {
    const Frame product = scaled(x[0], "alpha");
    return x.size() == 1 ? product : call.graph.map(Op::Add, {product, scaled(x[1], "beta")});
  });
}

} // namespace

void addProductRules(Rules &rules) {
  rules["Gemm"] = gemm;
  rules["MatMul"] = [](const Call &call) {
    return multiply(call.tensors, call.input(0), call.input(1));
  };
}

} // namespace snncc::onnx
