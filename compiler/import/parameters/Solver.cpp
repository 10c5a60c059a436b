#include "compiler/import/parameters/Solver.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace snncc {
namespace {

// The C library's functions differ between machines, so these approximate e^x by (1 + x / n)^n,
// where n is a large power of two.
constexpr int kSquarings = 30;
constexpr double kLargeN = 1 << kSquarings;

double roughExp(double x) {
  double power = 1 + std::max(x / kLargeN, -1.0);
  for (int done = 0; done < kSquarings; ++done)
    power *= power;
  return power;
}

double roughLog(double x) {
  for (int done = 0; done < kSquarings; ++done)
    x = std::sqrt(x);
  return (x - 1) * kLargeN;
}

double roughTanh(double x) { return 1 - 2 / (roughExp(2 * x) + 1); }

double roughAtanh(double y) {
  y = std::clamp(y, -0.999, 0.999);
  return roughLog((1 + y) / (1 - y)) / 2;
}

/// An elementwise op `y = f(a, b)`, forwards and backwards. A unary op ignores `b`.
struct Rule {
  using Function = std::function<double(double, double)>;
  static double unchanged(double y, double /*other*/) { return y; }

  Function apply;
  /// Each gives one operand from `y` and the other operand.
  Function solveA = unchanged;
  Function solveB = unchanged;
  /// Picks `b` from `y` where both are open, such that `x * x` and `x + x` come out right too.
  Function chooseB = unchanged;
};

Rule ruleOf(Operation *op) {
  const auto flipped = [](auto function) {
    return [=](double y, double a) { return function(a, y); };
  };
  const auto unary = [](auto function, auto inverse) {
    return Rule{[=](double a, double) { return function(a); },
                [=](double y, double) { return inverse(y); }};
  };
  const auto half = [](double y, double) { return y / 2; };
  const auto root = [](double y, double) { return std::sqrt(std::abs(y)); };
  const auto aboveOne = [](double y, double) { return 1 + std::abs(y); };
  const std::plus<double> add;
  const std::minus<double> subtract;
  const std::multiplies<double> multiply;
  const std::divides<double> divide;
  return llvm::TypeSwitch<Operation *, Rule>(op)
      .Case([&](arith::AddFOp) { return Rule{add, subtract, subtract, half}; })
      .Case([&](arith::SubFOp) { return Rule{subtract, add, flipped(subtract), half}; })
      .Case([&](arith::MulFOp) { return Rule{multiply, divide, divide, root}; })
      .Case([&](arith::DivFOp) { return Rule{divide, multiply, flipped(divide), aboveOne}; })
      .Case(
          [](arith::MinimumFOp) { return Rule{[](double a, double b) { return a < b ? a : b; }}; })
      .Case(
          [](arith::MaximumFOp) { return Rule{[](double a, double b) { return a > b ? a : b; }}; })
      .Case([&](arith::NegFOp) { return unary(std::negate(), std::negate()); })
      .Case([&](math::AbsFOp) {
        return unary([](double a) { return std::abs(a); }, std::identity());
      })
      .Case([&](math::SqrtOp) {
        return unary([](double a) { return std::sqrt(a); }, [](double y) { return y * y; });
      })
      .Case([&](math::ExpOp) {
        return unary(roughExp, [](double y) { return roughLog(std::abs(y)); });
      })
      .Case([&](math::LogOp) { return unary(roughLog, roughExp); })
      .Case([&](math::TanhOp) { return unary(roughTanh, roughAtanh); })
      .Case([&](snn::ClipOp clip) {
        const double low = clip.getLow().convertToFloat();
        const double high = clip.getHigh().convertToFloat();
        return unary([=](double a) { return std::clamp(a, low, high); }, std::identity());
      });
}

Elements combined(Elements first, const Elements &second, const Rule::Function &function) {
  std::ranges::transform(first, second, first.begin(), function);
  return first;
}

Elements transposed(const Elements &matrix, ShapedType type) {
  const int64_t rows = type.getDimSize(0);
  const int64_t columns = type.getDimSize(1);
  Elements result;
  result.reserve(matrix.size());
  for (int64_t column = 0; column < columns; ++column)
    for (int64_t row = 0; row < rows; ++row)
      result.push_back(matrix[row * columns + column]);
  return result;
}

} // namespace

Solver::Solver(snn::ModelOp model) {
  for (Operation &op : model.getOps()) {
    auto stated = op.getAttrOfType<DenseFPElementsAttr>("value");
    if (isa<snn::ParamOp>(op) ? stated != nullptr : matchPattern(&op, m_Constant(&stated)))
      learn(op.getResult(0), {stated.value_begin<float>(), stated.value_end<float>()});
  }
}

double Solver::typical(OpFoldResult source, double otherwise) const {
  if (const auto literal = dyn_cast_if_present<Attribute>(source)) {
    const double value = cast<FloatAttr>(literal).getValueAsDouble();
    return std::isfinite(value) ? value : otherwise;
  }
  if (!source || isOpen(cast<Value>(source)))
    return otherwise;
  double sum = 0;
  double count = 0;
  for (const float element : (*this)[cast<Value>(source)])
    if (std::isfinite(element)) {
      sum += element;
      ++count;
    }
  return count > 0 ? sum / count : otherwise;
}

void Solver::solve(Value tensor, Elements wanted) {
  // This is a stack rather than recursion, since a model may chain any number of ops.
  std::vector<std::pair<Value, Elements>> goals;
  goals.emplace_back(tensor, std::move(wanted));
  while (!goals.empty()) {
    auto [goal, y] = std::move(goals.back());
    goals.pop_back();
    if (!isOpen(goal))
      continue;
    Operation *op = goal.getDefiningOp();
    if (isa<snn::ParamOp>(op)) {
      // Any value will do where the inverse has none, as under the zeros of a mask.
      std::ranges::replace_if(y, [](float element) { return !std::isfinite(element); }, 1.0F);
      learn(goal, std::move(y));
      continue;
    }

    const Value a = op->getOperands().front();
    const Value b = op->getOperands().back();
    if (auto transpose = dyn_cast<snn::TransposeOp>(op)) {
      goals.emplace_back(a, transposed(y, transpose.getType()));
    } else if (op->getNumOperands() == 1) {
      goals.emplace_back(a, combined(y, y, ruleOf(op).solveA));
    } else if (!isOpen(b)) {
      goals.emplace_back(a, combined(y, (*this)[b], ruleOf(op).solveA));
    } else if (!isOpen(a)) {
      goals.emplace_back(b, combined(y, (*this)[a], ruleOf(op).solveB));
    } else {
      goals.emplace_back(goal, y);
      goals.emplace_back(b, combined(y, y, ruleOf(op).chooseB));
    }
  }
}

void Solver::rollBack(size_t checkpoint) {
  while (known.size() > checkpoint)
    known.pop_back();
}

void Solver::learn(Value tensor, Elements elements) {
  known[tensor] = std::move(elements);
  SmallVector<Operation *> users(tensor.getUsers());
  while (!users.empty()) {
    Operation *op = users.pop_back_val();
    if (!snn::isParameterArithmetic(op) || !isOpen(op->getResult(0)) ||
        llvm::any_of(op->getOperands(), [&](Value operand) { return isOpen(operand); }))
      continue;
    const Elements &a = (*this)[op->getOperands().front()];
    const Elements &b = (*this)[op->getOperands().back()];
    auto transpose = dyn_cast<snn::TransposeOp>(op);
    known.try_emplace(op->getResult(0), transpose ? transposed(a, transpose.getInput().getType())
                                                  : combined(a, b, ruleOf(op).apply));
    llvm::append_range(users, op->getUsers());
  }
}

} // namespace snncc
