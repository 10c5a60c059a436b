// The product of two frames.
#include "compiler/reference/Indexing.h"
#include "compiler/reference/Node.h"

namespace snncc::reference {
namespace {

/// Returns for each matrix of the result the index of the operand's matrix that goes into it.
Sources matricesOf(snn::FrameType operand, snn::FrameType result) {
  return broadcastSources(operand.getShape().drop_back(2), result.getShape().drop_back(2));
}

/// `Total` is int64_t if both frames hold spikes or counts, and otherwise `Real`.
template <typename Real, typename Total> class Matmul final : public Node<Real> {
public:
  explicit Matmul(snn::MatmulOp op)
      : lhsMatrices(matricesOf(op.getLhs().getType(), op.getType())),
        rhsMatrices(matricesOf(op.getRhs().getType(), op.getType())),
        rows(op.getType().getShape().drop_back().back()),
        depth(op.getLhs().getType().getShape().back()), columns(op.getType().getShape().back()) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    Real *next = output.begin();
    for (const auto [lhsMatrix, rhsMatrix] : llvm::zip_equal(lhsMatrices, rhsMatrices)) {
      const llvm::ArrayRef<Real> lhs = inputs[0].drop_front(lhsMatrix * rows * depth);
      const llvm::ArrayRef<Real> rhs = inputs[1].drop_front(rhsMatrix * depth * columns);
      for (int64_t row = 0; row < rows; ++row)
        for (int64_t column = 0; column < columns; ++column) {
          Total total = 0; // No zero is skipped, since zero times infinity is a NaN.
          for (int64_t k = 0; k < depth; ++k)
            total += static_cast<Total>(lhs[row * depth + k]) *
                     static_cast<Total>(rhs[k * columns + column]);
          *next++ = static_cast<Real>(total);
        }
    }
  }

private:
  Sources lhsMatrices;
  Sources rhsMatrices;
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

} // namespace

template <typename Real> NodePtr<Real> makeMatmul(snn::MatmulOp op) {
  if (op.getLhs().getType().isReal() || op.getRhs().getType().isReal())
    return std::make_unique<Matmul<Real, Real>>(op);
  return std::make_unique<Matmul<Real, int64_t>>(op);
}

template NodePtr<float> makeMatmul(snn::MatmulOp);
template NodePtr<double> makeMatmul(snn::MatmulOp);

} // namespace snncc::reference
