// The syntax and the checks that all built-in neurons share.
#include "dialect/Ops.h"
#include "dialect/Syntax.h"

#include "llvm/ADT/StringSet.h"

#include <array>

using namespace mlir;

namespace snncc::snn {
namespace {

/// The coefficients are printed in this order, which is their order in the equations.
constexpr std::array kCoefficientsAsWritten = {
    Coefficient::CurrentDecay, Coefficient::CurrentGain, Coefficient::Decay,
    Coefficient::VLeak,        Coefficient::Gain,        Coefficient::Threshold,
    Coefficient::VReset,       Coefficient::VStart,      Coefficient::VMin,
    Coefficient::AdaptDecay,   Coefficient::AdaptGain,   Coefficient::AdaptCoupling};

/// The clauses between a neuron's input and its types, which may come in any order.
class ClauseParser {
public:
  ClauseParser(OpAsmParser &parser, NeuronForm form) : parser(parser) {
    for (const Coefficient coefficient : kCoefficientsAsWritten)
      if (form.takes(coefficient))
        options.push_back(stringifyCoefficient(coefficient));
    if (form.spiking)
      options.append({"fire", "reset", "output"});
  }

  ParseResult parseAll() {
    while (true) {
      const SMLoc location = parser.getCurrentLocation();
      StringRef option;
      if (failed(parser.parseOptionalKeyword(&option)))
        return success();
      if (!llvm::is_contained(options, option))
        return parser.emitError(location, "unknown option '")
               << option << "'; this neuron takes " << options;
      if (!seen.insert(option).second)
        return parser.emitError(location, "'") << option << "' is given twice";
      if (parser.parseLParen() || parseValueOf(option) || parser.parseRParen())
        return failure();
    }
  }

  ParseResult addTo(OperationState &state, FrameType neurons) {
    state.addAttribute("coefficients", literals.getDictionary(parser.getContext()));
    if (seen.contains("reset"))
      state.addAttribute("firing", FiringAttr::get(parser.getContext(), fire, reset, timing,
                                                   seen.contains("output")));
    for (const auto &operand : llvm::make_second_range(operands))
      if (resolveNeuronParameters(parser, operand, neurons, state.operands))
        return failure();
    return success();
  }

private:
  ParseResult parseValueOf(StringRef option) {
    if (option == "fire")
      return parseChoice(parser, fire, getMaxEnumValForFire());
    if (option == "reset")
      return parseReset();
    if (option == "output")
      return parser.parseKeyword("previous");
    Attribute literal;
    if (parseLiteralOrOperand(parser, literal, operands[*symbolizeCoefficient(option)]))
      return failure();
    literals.append(option, literal);
    return success();
  }

  ParseResult parseReset() {
    if (parseChoice(parser, reset, getMaxEnumValForReset()))
      return failure();
    if (reset != Reset::None)
      return failure(parser.parseComma() ||
                     parseChoice(parser, timing, getMaxEnumValForResetTiming()));
    if (succeeded(parser.parseOptionalComma()))
      return parser.emitError(parser.getCurrentLocation(), "reset(none) takes no timing");
    return success();
  }

  OpAsmParser &parser;
  SmallVector<StringRef> options;
  llvm::StringSet<> seen;
  NamedAttrList literals;
  std::map<Coefficient, SmallVector<NeuronParameter, 1>> operands;
  Fire fire = Fire::Above;
  Reset reset{};
  ResetTiming timing = ResetTiming::Immediate;
};

LogicalResult verifyCoefficients(NeuronOpInterface neuron) {
  const NeuronForm form = neuron.getForm();
  SmallVector<Attribute> literals;
  for (const NamedAttribute entry : neuron.getCoefficients()) {
    const std::optional<Coefficient> coefficient = symbolizeCoefficient(entry.getName());
    if (!coefficient || !form.takes(*coefficient))
      return neuron.emitOpError("has no coefficient ") << entry.getName();
    literals.push_back(entry.getValue());
  }
  for (const Coefficient coefficient : kCoefficientsAsWritten) {
    const StringRef name = stringifyCoefficient(coefficient);
    if (form.needs(coefficient) && !neuron.getCoefficients().contains(name))
      return neuron.emitOpError("needs ") << name << "(...)";
  }
  return verifyLiteralsAndOperands(neuron, literals, neuron.getPerNeuron(),
                                   neuron.getInput().getType());
}

} // namespace

ValueKind outputKindOf(FiringAttr firing) {
  if (!firing)
    return ValueKind::Real;
  return firing.getFire() == Fire::Multi ? ValueKind::Counts : ValueKind::Spikes;
}

bool NeuronForm::takes(Coefficient coefficient) const {
  switch (coefficient) {
  case Coefficient::AdaptCoupling:
    return adaptation == Adaptation::Current;
  case Coefficient::AdaptDecay:
  case Coefficient::AdaptGain:
    return adaptation != Adaptation::None;
  case Coefficient::CurrentDecay:
  case Coefficient::CurrentGain:
    return currentBased;
  case Coefficient::Decay:
  case Coefficient::VLeak:
    return leaky;
  case Coefficient::Gain:
  case Coefficient::VStart:
    return true;
  case Coefficient::Threshold:
  case Coefficient::VMin:
  case Coefficient::VReset:
    return spiking;
  }
  llvm_unreachable("unknown coefficient");
}

bool NeuronForm::needs(Coefficient coefficient) const {
  return takes(coefficient) &&
         llvm::is_contained({Coefficient::AdaptDecay, Coefficient::AdaptGain,
                             Coefficient::CurrentDecay, Coefficient::Decay, Coefficient::Threshold},
                            coefficient);
}

OpFoldResult NeuronOpInterface::getCoefficient(Coefficient coefficient) {
  auto operand = getPerNeuron().begin();
  for (const NamedAttribute entry : getCoefficients()) {
    const bool isOperand = isa<UnitAttr>(entry.getValue());
    if (entry.getName() == stringifyCoefficient(coefficient))
      return isOperand ? OpFoldResult(*operand) : entry.getValue();
    if (isOperand)
      ++operand;
  }
  return {};
}

SmallVector<StringRef> NeuronOpInterface::getStateNames() {
  const bool adapts = getForm().adaptation != Adaptation::None;
  const FiringAttr firing = getFiringAttr();
  SmallVector<StringRef> names;
  if (getForm().currentBased)
    names.push_back("i");
  if (adapts)
    names.push_back("a");
  names.push_back("v");
  if (adapts || (firing && firing.getTiming() == ResetTiming::Delayed))
    names.push_back("p");
  return names;
}

void detail::buildNeuron(Builder &builder, OperationState &state, StringRef name, Value input,
                         const Coefficients &coefficients, FiringAttr firing) {
  state.addAttribute("name", builder.getStringAttr(name));
  state.addOperands(input);
  NamedAttrList literals;
  for (const auto &[coefficient, value] : coefficients) {
    auto operand = dyn_cast<Value>(value);
    if (operand)
      state.addOperands(operand);
    literals.append(stringifyCoefficient(coefficient),
                    operand ? builder.getUnitAttr() : cast<Attribute>(value));
  }
  state.addAttribute("coefficients", literals.getDictionary(builder.getContext()));
  if (firing)
    state.addAttribute("firing", firing);
  state.addTypes(frameTypeOf(input).withKind(outputKindOf(firing)));
}

ParseResult detail::parseNeuron(OpAsmParser &parser, OperationState &state, NeuronForm form) {
  std::string name;
  UnresolvedOperand input;
  ClauseParser clauses(parser, form);
  FrameType inputType;
  FrameType outputType;
  if (parser.parseString(&name) || parser.parseOperand(input) || clauses.parseAll() ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColon() ||
      parser.parseCustomTypeWithFallback(inputType) || parser.parseArrow() ||
      parser.parseCustomTypeWithFallback(outputType) ||
      parser.resolveOperand(input, inputType, state.operands))
    return failure();
  state.addAttribute("name", parser.getBuilder().getStringAttr(name));
  state.addTypes(outputType);
  return clauses.addTo(state, inputType);
}

void detail::printNeuron(OpAsmPrinter &printer, NeuronOpInterface neuron) {
  printer << ' ';
  printer.printString(neuron.getName());
  printer << ' ' << neuron.getInput();
  for (const Coefficient coefficient : kCoefficientsAsWritten)
    if (const OpFoldResult value = neuron.getCoefficient(coefficient)) {
      printer << ' ' << stringifyCoefficient(coefficient) << '(';
      printLiteralOrOperand(printer, value, neuron.getInput().getType());
      printer << ')';
    }
  if (const FiringAttr firing = neuron.getFiringAttr()) {
    if (firing.getFire() != Fire::Above)
      printer << " fire(" << stringifyFire(firing.getFire()) << ')';
    printer << " reset(" << stringifyReset(firing.getReset());
    if (firing.getReset() != Reset::None)
      printer << ", " << stringifyResetTiming(firing.getTiming());
    printer << ')';
    if (firing.getDelaysOutput())
      printer << " output(previous)";
  }
  printer.printOptionalAttrDict(neuron->getDiscardableAttrDictionary().getValue());
  printer << " : ";
  neuron.getInput().getType().print(printer);
  printer << " -> ";
  neuron.getOutput().getType().print(printer);
}

LogicalResult detail::verifyNeuron(NeuronOpInterface neuron) {
  if (failed(verifyCoefficients(neuron)))
    return failure();
  const FiringAttr firing = neuron.getFiringAttr();
  if (neuron.getForm().spiking != static_cast<bool>(firing))
    return neuron.emitOpError(firing ? "does not spike, so it has no reset"
                                     : "needs reset(subtract|zero, delayed|immediate|guarded) or "
                                       "reset(none)");
  if (firing && firing.getReset() == Reset::None && firing.getTiming() != ResetTiming::Immediate)
    return neuron.emitOpError("has no reset, so its timing must be immediate");
  if (neuron.getCoefficient(Coefficient::VReset) && firing.getReset() != Reset::Zero)
    return neuron.emitOpError("has a v_reset, which only reset(zero, ...) uses");
  const FrameType output = neuron.getInput().getType().withKind(outputKindOf(firing));
  if (neuron.getOutput().getType() != output)
    return neuron.emitOpError("gives ") << output << ", not " << neuron.getOutput().getType();
  return success();
}

} // namespace snncc::snn
