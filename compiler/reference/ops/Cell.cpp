// Runs a cell's body op by op, for one neuron after another.
#include "compiler/reference/Functions.h"
#include "compiler/reference/Indexing.h"
#include "compiler/reference/Node.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <deque>
#include <functional>

using namespace mlir;

namespace snncc::reference {
namespace {

bool compare(arith::CmpFPredicate predicate, double a, double b) {
  using enum arith::CmpFPredicate;
  const auto isOneOf = [&](auto... accepted) { return ((predicate == accepted) || ...); };
  if (a < b)
    return isOneOf(OLT, OLE, ONE, ORD, ULT, ULE, UNE, AlwaysTrue);
  if (a > b)
    return isOneOf(OGT, OGE, ONE, ORD, UGT, UGE, UNE, AlwaysTrue);
  if (a == b)
    return isOneOf(OEQ, OLE, OGE, ORD, UEQ, ULE, UGE, AlwaysTrue);
  return isOneOf(UEQ, UGT, UGE, ULT, ULE, UNE, UNO, AlwaysTrue);
}

/// A value of the body. Its type says which member holds it; an i1 is 0 or 1.
template <typename Real> struct Scalar {
  Real real = 0;
  int32_t integer = 0;
};

/// Computes an op's result from what its operands hold at the time.
template <typename Real> using Formula = std::function<Scalar<Real>()>;

template <typename Real>
Formula<Real> formulaOf(Operation *op, ArrayRef<const Scalar<Real> *> operands) {
  using Result = Scalar<Real>;
  const auto operand = [&](size_t at) { return at < operands.size() ? operands[at] : nullptr; };
  const Scalar<Real> *a = operand(0);
  const Scalar<Real> *b = operand(1);
  const Scalar<Real> *c = operand(2);
  const auto real = [](auto compute) { return [=] { return Result{.real = compute()}; }; };
  const auto integer = [](auto compute) { return [=] { return Result{.integer = compute()}; }; };

  return llvm::TypeSwitch<Operation *, Formula<Real>>(op)
      .Case([&](arith::ConstantOp constant) {
        Result value;
        if (const auto number = dyn_cast<FloatAttr>(constant.getValue()))
          value.real = number.getValue().convertToFloat();
        else
          value.integer = cast<IntegerAttr>(constant.getValue()).getValue().getZExtValue();
        return [=] { return value; };
      })
      .Case([&](arith::AddFOp) { return real([=] { return a->real + b->real; }); })
      .Case([&](arith::SubFOp) { return real([=] { return a->real - b->real; }); })
      .Case([&](arith::MulFOp) { return real([=] { return a->real * b->real; }); })
      .Case([&](arith::DivFOp) { return real([=] { return a->real / b->real; }); })
      .Case([&](arith::MinimumFOp) { return real([=] { return minimum(a->real, b->real); }); })
      .Case([&](arith::MaximumFOp) { return real([=] { return maximum(a->real, b->real); }); })
      .Case([&](arith::NegFOp) { return real([=] { return -a->real; }); })
      .Case([&](math::AbsFOp) { return real([=] { return std::abs(a->real); }); })
      .Case([&](math::SqrtOp) { return real([=] { return std::sqrt(a->real); }); })
      .Case([&](math::FloorOp) { return real([=] { return std::floor(a->real); }); })
      .Case([&](math::CeilOp) { return real([=] { return std::ceil(a->real); }); })
      .Case([&](math::ExpOp) { return real([=] { return cellExp(a->real); }); })
      .Case([&](math::TanhOp) { return real([=] { return cellTanh(a->real); }); })
      .Case([&](math::ErfOp) { return real([=] { return cellErf(a->real); }); })
      .Case([&](math::LogOp) { return real([=] { return cellLog(a->real); }); })
      .Case([&](math::SinOp) { return real([=] { return cellSin(a->real); }); })
      .Case([&](math::CosOp) { return real([=] { return cellCos(a->real); }); })
      .Case([&](math::PowFOp) { return real([=] { return cellPow(a->real, b->real); }); })
      .Case([&](arith::CmpFOp comparison) {
        const arith::CmpFPredicate predicate = comparison.getPredicate();
        return integer([=] { return compare(predicate, a->real, b->real); });
      })
      .Case([&](arith::SelectOp) { return [=] { return a->integer ? *b : *c; }; })
      .Case([&](snn::DetachOp) { return [=] { return *a; }; })
      .Case([&](arith::AndIOp) { return integer([=] { return a->integer & b->integer; }); })
      .Case([&](arith::OrIOp) { return integer([=] { return a->integer | b->integer; }); })
      .Case([&](arith::XOrIOp) { return integer([=] { return a->integer ^ b->integer; }); })
      .Case([&](arith::FPToSIOp) { return integer([=] { return toInt32(a->real); }); })
      .Case([&](arith::UIToFPOp) {
        return real([=] { return static_cast<Real>(static_cast<uint32_t>(a->integer)); });
      })
      .Case([&](arith::SIToFPOp conversion) {
        const int32_t sign = conversion.getIn().getType().isInteger(1) ? -1 : 1; // True is -1.
        return real([=] { return static_cast<Real>(sign * a->integer); });
      });
}

template <typename Real> class Cell final : public Node<Real> {
public:
  Cell(snn::CellOp op, const Parameters<Real> &parameters) : givesReals(op.getType().isReal()) {
    DenseMap<Value, Scalar<Real> *> homes;
    const auto define = [&](Value value) { return homes[value] = &scalars.emplace_back(); };
    const auto homeOf = [&](Value value) -> const Scalar<Real> * { return homes.at(value); };

    const ArrayRef<int64_t> shape = op.getType().getShape();
    for (const auto [argument, frame] : llvm::zip_equal(op.getInputArguments(), op.getInputs()))
      inputs.push_back(
          {define(argument), broadcastSources(snn::frameTypeOf(frame).getShape(), shape)});
    for (const auto [argument, tensor] : llvm::zip_equal(op.getParamArguments(), op.getParams()))
      params.push_back({define(argument), parameters.perNeuron(tensor, op.getType())});
    for (const Value argument : op.getStateArguments())
      state.push_back({.argument = define(argument)});

    for (Operation &scalarOp : op.getBody()->without_terminator()) {
      const auto operands = llvm::map_to_vector(scalarOp.getOperands(), homeOf);
      body.push_back({define(scalarOp.getResult(0)), formulaOf<Real>(&scalarOp, operands)});
    }

    result = homeOf(op.getNext().getOutput());
    for (auto [variable, declared, next] :
         llvm::zip_equal(state, op.getStateVariables(), op.getNext().getState())) {
      variable.name = declared.name;
      variable.initial = parameters.perNeuron(declared.initial, op.getType());
      variable.next = homeOf(next);
    }
  }

  void reset() override {
    for (Variable &variable : state)
      variable.values = variable.computed = variable.initial;
  }

  void step(Node<Real>::Inputs frames, Node<Real>::Output output) override {
    for (size_t n = 0; n < output.size(); ++n) {
      for (const auto [input, frame] : llvm::zip_equal(inputs, frames))
        input.argument->real = frame[input.sources[n]];
      for (const Param &param : params)
        param.argument->real = param.values[n];
      for (const Variable &variable : state)
        variable.argument->real = variable.values[n];

      for (const Assignment &assignment : body)
        *assignment.target = assignment.formula();

      output[n] = givesReals ? result->real : static_cast<Real>(result->integer);
      for (Variable &variable : state) {
        variable.computed[n] = variable.next->real;
        variable.values[n] = flushed(variable.computed[n]);
      }
    }
  }

  void readState(StringRef variable, Node<Real>::Output output) const override {
    llvm::copy(std::ranges::find(state, variable, &Variable::name)->computed, output.begin());
  }

private:
  struct Input {
    Scalar<Real> *argument;
    Sources sources;
  };
  struct Param {
    Scalar<Real> *argument;
    Values<Real> values;
  };
  struct Variable {
    Scalar<Real> *argument;
    const Scalar<Real> *next;
    StringRef name;
    Values<Real> initial;
    Values<Real> computed; // The last step's results, before tiny values are flushed.
    Values<Real> values;
  };
  struct Assignment {
    Scalar<Real> *target;
    Formula<Real> formula;
  };

  // The members below point into this, and a deque never moves its elements.
  std::deque<Scalar<Real>> scalars;
  std::vector<Input> inputs;
  std::vector<Param> params;
  std::vector<Variable> state;
  std::vector<Assignment> body;
  const Scalar<Real> *result;
  bool givesReals;
};

} // namespace

template <typename Real>
NodePtr<Real> makeCell(snn::CellOp op, const Parameters<Real> &parameters) {
  return std::make_unique<Cell<Real>>(op, parameters);
}

template NodePtr<float> makeCell(snn::CellOp, const Parameters<float> &);
template NodePtr<double> makeCell(snn::CellOp, const Parameters<double> &);

} // namespace snncc::reference
