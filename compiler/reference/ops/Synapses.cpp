// Dense layers and the addition of frames.
#include "compiler/reference/ops/Matrix.h"
#include "compiler/reference/ops/RowByRow.h"

#include <functional>

namespace snncc::reference {
namespace {

template <typename Real> class Add final : public Node<Real> {
public:
  void step(Node<Real>::Inputs terms, Node<Real>::Output sum) override {
    llvm::copy(terms.front(), sum.begin());
    for (const llvm::ArrayRef<Real> term : terms.drop_front())
      for (size_t n = 0; n < sum.size(); ++n)
        sum[n] += term[n];
  }
};

template <typename Real> class Linear final : public RowByRow<Real> {
public:
  Linear(snn::LinearOp op, const Context<Real> &context)
      : RowByRow<Real>(op), matrix(op, op.getType().getShape().back(), context, std::identity()) {}

private:
  void stepRow(llvm::ArrayRef<Real> input, Node<Real>::Output output) override {
    matrix.multiply(input, output);
  }

  Matrix<Real> matrix;
};

} // namespace

template <typename Real> NodePtr<Real> makeAdd() { return std::make_unique<Add<Real>>(); }

template <typename Real> NodePtr<Real> makeLinear(snn::LinearOp op, const Context<Real> &context) {
  return std::make_unique<Linear<Real>>(op, context);
}

template NodePtr<float> makeAdd();
template NodePtr<double> makeAdd();
template NodePtr<float> makeLinear(snn::LinearOp, const Context<float> &);
template NodePtr<double> makeLinear(snn::LinearOp, const Context<double> &);

} // namespace snncc::reference
