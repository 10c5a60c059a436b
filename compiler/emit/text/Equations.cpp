#include "compiler/emit/text/Equations.h"

#include "dialect/Shapes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"

#include <cmath>

using namespace mlir;

namespace snncc {
namespace {

/// Beyond this many characters, a part of an equation gets a line of its own.
constexpr size_t kLongestTerm = 400;

/// Operator precedence, from the loosest to the tightest.
enum class Binding { Choice, Logic, Comparison, Sum, Product, Atom };

struct Term {
  std::string text;
  Binding binding = Binding::Atom;
  bool isCertain = false; // The term is a condition that always holds.

  std::string within(Binding outer) const { return binding < outer ? "(" + text + ")" : text; }
};

std::string number(double value) { return llvm::formatv("{0}", llvm::format("%.7g", value)); }

bool startsLikeNumber(StringRef name) {
  name = name.ltrim("+-.");
  return !name.empty() && llvm::isDigit(name.front());
}

DenseElementsAttr valuesOf(Value tensor) {
  return cast<DenseElementsAttr>(*tensor.getDefiningOp<snn::ParamOp>().getValue());
}

/// Whether `op` checks that a parameter is finite, and all of its present values are.
bool isIdleGuard(snn::CellOp cell, Operation *op) {
  auto compare = dyn_cast<arith::CmpFOp>(op);
  if (!compare || compare.getPredicate() != arith::CmpFPredicate::OLT ||
      !matchPattern(compare.getRhs(), m_PosInfFloat()))
    return false;
  auto magnitude = compare.getLhs().getDefiningOp<math::AbsFOp>();
  const Value guarded = magnitude ? magnitude.getOperand() : compare.getLhs();
  for (const auto [argument, param] : llvm::zip_equal(cell.getParamArguments(), cell.getParams()))
    if (argument == guarded)
      return llvm::all_of(valuesOf(param).getValues<float>(),
                          [](float value) { return std::isfinite(value); });
  return false;
}

std::optional<Term> infixOperator(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    const StringRef predicate = stringifyCmpFPredicate(compare.getPredicate());
    return Term{llvm::StringSwitch<std::string>(predicate)
                    .Case("ogt", ">")
                    .Case("oge", ">=")
                    .Case("olt", "<")
                    .Case("ole", "<=")
                    .Case("oeq", "==")
                    .Case("une", "!=")
                    .Default(predicate.str()),
                Binding::Comparison};
  }
  return llvm::StringSwitch<std::optional<Term>>(op->getName().stripDialect())
      .Case("addf", Term{"+", Binding::Sum})
      .Case("subf", Term{"-", Binding::Sum})
      .Case("mulf", Term{"*", Binding::Product})
      .Case("divf", Term{"/", Binding::Product})
      .Case("andi", Term{"and", Binding::Logic})
      .Case("ori", Term{"or", Binding::Logic})
      .Case("xori", Term{"xor", Binding::Logic})
      .Default(std::nullopt);
}

Term describeScalarOp(Operation *op, ArrayRef<Term> operands) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    if (auto real = dyn_cast<FloatAttr>(constant.getValue()))
      return {number(real.getValueAsDouble())};
    const APInt bits = cast<IntegerAttr>(constant.getValue()).getValue();
    return {llvm::toString(bits, 10, /*Signed=*/bits.getBitWidth() > 1)};
  }
  if (isa<arith::UIToFPOp, arith::SIToFPOp, snn::DetachOp>(op))
    return operands[0];
  if (isa<arith::AndIOp>(op) && operands[1].isCertain)
    return operands[0];
  if (isa<arith::SelectOp>(op) && operands[0].isCertain)
    return operands[1];
  if (isa<arith::SelectOp>(op))
    return {operands[0].within(Binding::Logic) + " ? " + operands[1].within(Binding::Logic) +
                " : " + operands[2].text,
            Binding::Choice};
  if (const std::optional<Term> infix = infixOperator(op)) {
    // Rounding makes the grouping matter, so a right operand of the same rank keeps its brackets.
    const auto tighter = static_cast<Binding>(static_cast<int>(infix->binding) + 1);
    return {operands[0].within(infix->binding) + " " + infix->text + " " +
                operands[1].within(tighter),
            infix->binding};
  }
  const StringRef name = op->getName().stripDialect();
  const StringRef function = llvm::StringSwitch<StringRef>(name)
                                 .Case("maximumf", "max")
                                 .Case("minimumf", "min")
                                 .Case("absf", "abs")
                                 .Case("powf", "pow")
                                 .Case("negf", "-")
                                 .Case("fptosi", "int")
                                 .Default(name);
  return {
      (function + "(" + llvm::join(llvm::map_range(operands, std::mem_fn(&Term::text)), ", ") + ")")
          .str()};
}

/// Returns text such as `[128 x 20]`.
std::string describeSizes(Value tensor) {
  return llvm::interleaved(cast<ShapedType>(tensor.getType()).getShape(), " x ", "[", "]").str();
}

std::string describeResult(Operation *op) {
  return ", giving " + snn::describeShape(snn::frameTypeOf(op->getResult(0)).getShape());
}

/// Returns text such as `conv(input, w), stride [2, 2], giving [16, 16, 16]`. `implied` holds the
/// settings that the op does not spell out.
std::string describeCall(Operation *op, StringRef arguments, StringRef implied = "") {
  std::string call;
  llvm::raw_string_ostream stream(call);
  stream << op->getName().stripDialect() << '(' << arguments << ')' << implied;
  for (const NamedAttribute attribute : op->getAttrDictionary()) {
    const StringRef name = attribute.getName();
    if (op->getDiscardableAttr(name)) // Notes from passes do not affect the result.
      continue;
    if (auto numbers = dyn_cast<DenseI64ArrayAttr>(attribute.getValue()))
      stream << ", " << name << ' ' << llvm::interleaved_array(numbers.asArrayRef());
    else if (auto whole = dyn_cast<IntegerAttr>(attribute.getValue()))
      stream << ", " << name << ' ' << whole.getInt();
    else if (auto real = dyn_cast<FloatAttr>(attribute.getValue()))
      stream << ", " << name << ' ' << number(real.getValueAsDouble());
  }
  return call + describeResult(op);
}

class Describer {
public:
  explicit Describer(snn::ModelOp model) : readable(model) {}

  std::vector<std::string> describe(snn::ScanOp scan) {
    for (auto [index, op] : llvm::enumerate(scan.getBody()->without_terminator()))
      terms[op.getResult(0)] = {nameOf(&op, index)};
    terms[scan.getInputFrames().front()] = {"input"};
    for (const Value carried : scan.getCarriedFrames())
      terms[carried] = {"carried"};
    for (const Value carried : scan.getCarriedFrames())
      terms[carried] = {"previous(" + text(scan.getCarrySource(carried)) + ")"};

    for (Operation &op : scan.getBody()->without_terminator()) {
      if (auto cell = dyn_cast<snn::CellOp>(op))
        describeCell(cell);
      else
        lines.push_back(text(op.getResult(0)) + " = " + describeConnection(&op));
    }
    lines.push_back("output = " + text(scan.getYield().getOutputs().front()));
    return lines;
  }

private:
  std::string nameOf(Operation *op, size_t index) const {
    if (auto name = op->getAttrOfType<StringAttr>("name"))
      return readable(name);
    if (auto state = dyn_cast<snn::StateOp>(op))
      return text(state.getLayer()) + "." + state.getVariable().str();
    return (op->getName().stripDialect() + Twine(index)).str();
  }

  std::string text(Value value) const { return terms.at(value).text; }

  /// Returns a parameter's value if all its values are equal, and otherwise its name.
  std::string describeParameter(Value tensor) const {
    const DenseElementsAttr values = valuesOf(tensor);
    return values.isSplat() ? number(values.getSplatValue<float>())
                            : readable(tensor.getDefiningOp<snn::ParamOp>().getName());
  }

  /// A parameter that several neurons share shows its shape, as in `decay[16 x 1 x 1]`.
  std::string describeParameterOf(snn::CellOp cell, Value tensor) const {
    const bool isShared = tensor.getType() != cell.getType().getParameterType();
    return describeParameter(tensor) +
           (isShared && !valuesOf(tensor).isSplat() ? describeSizes(tensor) : "");
  }

  SmallVector<std::string> describeOperands(Operation *op) const {
    return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return terms.contains(operand) ? text(operand) : describeParameter(operand);
    });
  }

  /// Returns text such as `x @ w[128 x 20] + b`.
  std::string describeLinear(snn::LinearOp op) const {
    std::string product = text(op.getInput()) + " @ " +
                          readable(op.getWeights().getDefiningOp<snn::ParamOp>().getName()) +
                          describeSizes(op.getWeights());
    if (op.getBias())
      product += " + " + describeParameter(op.getBias());
    return op.getType().getShape().size() > 1 ? product + describeResult(op) : product;
  }

  /// The parameters are named, since some may be left out.
  std::string describeNorm(Operation *op, ArrayRef<std::pair<StringRef, Value>> parameters,
                           StringRef implied) const {
    std::string arguments = text(op->getOperand(0));
    for (const auto &[role, tensor] : parameters)
      if (tensor)
        arguments += ", " + role.str() + " = " + describeParameter(tensor);
    return describeCall(op, arguments, implied);
  }

  std::string describeConnection(Operation *op) const {
    const auto joined = [&](StringRef between) {
      return llvm::join(describeOperands(op), between);
    };
    return llvm::TypeSwitch<Operation *, std::string>(op)
        .Case([&](snn::StateOp state) {
          return "next " + state.getVariable().str() + " of " + text(state.getLayer());
        })
        .Case([&](snn::AddOp) { return joined(" + "); })
        .Case([&](snn::LinearOp linear) { return describeLinear(linear); })
        .Case([&](snn::MatmulOp) { return joined(" @ ") + describeResult(op); })
        .Case([&](snn::BatchNormOp norm) {
          return describeNorm(op,
                              {{"mean", norm.getMean()},
                               {"variance", norm.getVariance()},
                               {"scale", norm.getScale()},
                               {"shift", norm.getShift()}},
                              norm.getAxis() ? "" : ", axis 0");
        })
        .Case([&](snn::LayerNormOp norm) {
          return describeNorm(op, {{"scale", norm.getScale()}, {"shift", norm.getShift()}},
                              ", axis -1");
        })
        .Case([&](snn::SoftmaxOp) { return describeCall(op, joined(", "), ", axis -1"); })
        .Default([&](Operation *) { return describeCall(op, joined(", ")); });
  }

  void describeCell(snn::CellOp cell) {
    for (const auto [argument, input] : llvm::zip_equal(cell.getInputArguments(), cell.getInputs()))
      terms[argument] = {text(input)};
    for (const auto [argument, param] : llvm::zip_equal(cell.getParamArguments(), cell.getParams()))
      terms[argument] = {describeParameterOf(cell, param)};
    std::string heading = llvm::formatv("{0}: {1} neurons", text(cell), cell.getType().getSize());
    const SmallVector<snn::StateVariable> variables = cell.getStateVariables();
    for (const auto [argument, variable] : llvm::zip_equal(cell.getStateArguments(), variables)) {
      terms[argument] = {variable.name.str()};
      const auto param = dyn_cast<Value>(variable.initial);
      heading +=
          ", " + variable.name.str() + " from " +
          (param ? describeParameterOf(cell, param)
                 : number(cast<FloatAttr>(cast<Attribute>(variable.initial)).getValueAsDouble()));
    }
    lines.push_back(heading);

    int temporaries = 0;
    for (Operation &op : cell.getBody()->without_terminator()) {
      Term term = describeScalarOp(
          &op, llvm::map_to_vector(op.getOperands(), [&](Value value) { return terms.at(value); }));
      term.isCertain = isIdleGuard(cell, &op);
      const bool isShared =
          !op.hasOneUse() && !isa<arith::ConstantOp, arith::UIToFPOp, arith::SIToFPOp>(op);
      if (isShared || term.text.size() > kLongestTerm) {
        const std::string name = "t" + std::to_string(++temporaries);
        lines.push_back("  " + name + " = " + term.text);
        term = {name};
      }
      terms[op.getResult(0)] = term;
    }
    lines.push_back("  " + text(cell) + " = " + text(cell.getNext().getOutput()));
    for (const auto [variable, next] : llvm::zip_equal(variables, cell.getNext().getState()))
      lines.push_back("  next " + variable.name.str() + " = " + text(next));
  }

  ReadableNames readable;
  DenseMap<Value, Term> terms;
  std::vector<std::string> lines;
};

} // namespace

ReadableNames::ReadableNames(snn::ModelOp model) {
  // The model may have a "layer3" of its own.
  const auto isTaken = [&](Operation *op) {
    const auto attribute = op->getAttrOfType<StringAttr>("name");
    StringRef name = attribute ? attribute.getValue() : "";
    return name.consume_front(prefix) && startsLikeNumber(name) ? WalkResult::interrupt()
                                                                : WalkResult::advance();
  };
  while (model.walk(isTaken).wasInterrupted())
    prefix += '_';
}

std::string ReadableNames::operator()(StringRef name) const {
  return (startsLikeNumber(name) ? prefix : "") + name.str();
}

std::vector<std::string> describeEquations(snn::ScanOp scan) {
  return Describer(scan->getParentOfType<snn::ModelOp>()).describe(scan);
}

} // namespace snncc
