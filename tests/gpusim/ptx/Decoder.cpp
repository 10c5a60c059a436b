#include "tests/gpusim/ptx/Decoder.h"

#include "tests/gpusim/ptx/Miscompute.h"

#include <algorithm>

namespace gpusim {
namespace {

/// Removes and returns the part of `text` before the first `separator`.
std::string_view takeUntil(std::string_view &text, char separator) {
  std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

bool isAmong(std::string_view word, std::string_view choices) {
  while (!choices.empty())
    if (takeUntil(choices, ' ') == word)
      return true;
  return false;
}

bool fits(Type declared, Type wanted, Allow allow) {
  bool clashes = (declared.kind == Type::Float && wanted.isInteger()) ||
                 (declared.isInteger() && wanted.kind == Type::Float);
  if (clashes || (declared.kind == Type::Predicate) != (wanted.kind == Type::Predicate))
    return false;
  return declared.bits == wanted.bits ||
         (allow.wider && declared.bits > wanted.bits && declared.kind != Type::Float);
}

} // namespace

uint64_t literalBits(const Operand &literal, Type type) {
  if (literal.form == Operand::Integer && type.kind != Type::Float)
    return type.kind == Type::Predicate ? toBits(literal.value != 0) : literal.value;
  bool isSingle = literal.form == Operand::Single;
  if (isSingle || literal.form == Operand::Double) {
    bool isFloat = type.kind == Type::Float && !type.isPair;
    if ((isFloat || type.kind == Type::Bits) && type.bits == (isSingle ? 32 : 64))
      return literal.value;
    if (isFloat && type.bits == 32)
      return toBits(float(fromBits<double>(literal.value)));
    if (isFloat && type.bits == 64)
      return toBits(double(fromBits<float>(literal.value)));
  }
  invalidPtx("an operand is not of the type that is needed");
}

Decoder::Decoder(const Statement &statement, ModuleHeader header, KernelBuilder &builder)
    : header(header), builder(builder), statement(statement) {
  std::string_view rest = statement.opcode;
  name = takeUntil(rest, '.');
  while (!rest.empty())
    modifiers.push_back(takeUntil(rest, '.'));
  instruction.line = statement.line;
  if (statement.guard)
    instruction.guard = resolveSource(*statement.guard, typeOf<bool>(), {});
}

std::string_view Decoder::choose(std::string_view choices) {
  auto found = std::ranges::find_if(modifiers, [&](auto word) { return isAmong(word, choices); });
  if (found == modifiers.end())
    return {};
  std::string_view chosen = *found;
  modifiers.erase(found);
  return chosen;
}

std::string_view Decoder::expect(std::string_view choices) {
  std::string_view chosen = choose(choices);
  if (chosen.empty())
    invalidPtx("expected one of these modifiers: ", choices);
  return chosen;
}

Space Decoder::space(std::string_view choices) {
  if (isAmong("shared", choices) && accept("shared::cta")) {
    require(Ptx{78});
    return Space::Shared;
  }
  std::string_view chosen = choose(choices);
  for (Space space : {Space::Global, Space::Shared, Space::Local, Space::Const, Space::Param})
    if (chosen == nameOf(space))
      return space;
  return Space::Generic;
}

bool Decoder::hasFloatType() const {
  std::optional<Type> last = modifiers.empty() ? std::nullopt : parseType(modifiers.back());
  return last && last->kind == Type::Float;
}

void Decoder::require(Sm target, Ptx version) const {
  if (header.target < target)
    invalidPtx("requires .target ", target, " or higher, but the module has ", header.target);
  if (header.version < version)
    invalidPtx("requires .version ", version, " or later, but the module has ", header.version);
}

const Operand &Decoder::takeOperand() {
  if (!operandsLeft())
    invalidPtx("too few operands");
  const Operand &operand = statement.operands[nextOperand++];
  if (operand.followsBar)
    invalidPtx("this instruction has no second destination");
  return operand;
}

std::vector<const Operand *> Decoder::takeElements(size_t count) {
  const Operand &operand = takeOperand();
  std::vector<const Operand *> elements;
  if (operand.form != Operand::Vector)
    elements.push_back(&operand);
  for (const Operand &element : operand.elements)
    elements.push_back(&element);
  if (elements.size() != count)
    invalidPtx("operand ", nextOperand, " has ", elements.size(), " elements, not ", count);
  return elements;
}

Register Decoder::resolveRegister(const Operand &operand, Type type, Allow allow) {
  auto found = builder.findRegister(operand.name);
  if (!found)
    invalidPtx("'", operand.name, "' is not a declared register");
  if (!fits(found->type, type, allow) || (operand.negated && type.kind != Type::Predicate))
    invalidPtx("the register '", operand.name, "' is not of the type that is needed");
  found->place.negated = operand.negated;
  return found->place;
}

Register Decoder::resolveDestination(const Operand &operand, Type type, Allow allow) {
  if (operand.form != Operand::Name || operand.negated || operand.value)
    invalidPtx("a destination must be a register");
  if (operand.name == "_")
    return temporary(type);
  return results.emplace_back(resolveRegister(operand, type, allow));
}

Register Decoder::resolveSource(const Operand &operand, Type type, Allow allow) {
  if (operand.form != Operand::Name)
    return builder.constant(literalBits(operand, type));
  if (allow.variable && !builder.findRegister(operand.name)) {
    if (auto variable = builder.findVariable(operand.name)) {
      if (type.bits < (variable->space == Space::Global ? 64 : 32))
        invalidPtx("the address of '", operand.name, "' does not fit in ", type.bits, " bits");
      return builder.constant(variable->address + operand.value);
    }
  }
  if (operand.value)
    invalidPtx("'", operand.name, "' cannot take an offset here");
  if (operand.name == "WARP_SZ")
    return builder.constant(kWarpSize);
  if (allow.special && type.kind < Type::Float && type.bits <= 32)
    if (auto special = builder.findSpecialRegister(operand.name))
      return *special;
  return resolveRegister(operand, type, allow);
}

Register Decoder::destination(Type type, Allow allow) {
  return resolveDestination(takeOperand(), type, allow);
}

std::optional<Register> Decoder::secondDestination() {
  if (!operandsLeft() || !statement.operands[nextOperand].followsBar)
    return std::nullopt;
  return resolveDestination(statement.operands[nextOperand++], typeOf<bool>(), {});
}

Register Decoder::source(Type type, Allow allow) {
  return resolveSource(takeOperand(), type, allow);
}

std::vector<Register> Decoder::destinations(Type type, size_t count, Allow allow) {
  std::vector<Register> registers;
  for (const Operand *element : takeElements(count))
    registers.push_back(resolveDestination(*element, type, allow));
  return registers;
}

std::vector<Register> Decoder::sources(Type type, size_t count, Allow allow) {
  std::vector<Register> registers;
  for (const Operand *element : takeElements(count))
    registers.push_back(resolveSource(*element, type, allow));
  return registers;
}

Address Decoder::address(Space space) {
  const Operand &operand = takeOperand();
  if (operand.form != Operand::Address)
    invalidPtx("operand ", nextOperand, " must be an address in brackets");
  auto offset = int64_t(operand.value);
  if (operand.name.empty())
    return {space, builder.constant(0), offset};

  if (auto base = builder.findRegister(operand.name)) {
    bool needs64Bits = space == Space::Global || space == Space::Generic;
    if (base->type.kind >= Type::Float || base->type.bits < (needs64Bits ? 64 : 32))
      invalidPtx("the register '", operand.name, "' cannot hold a ", nameOf(space), " address");
    return {space, base->place, offset};
  }
  auto variable = builder.findVariable(operand.name);
  if (!variable)
    invalidPtx("'", operand.name, "' is not declared");
  if (space != Space::Generic && space != variable->space)
    invalidPtx("'", operand.name, "' is in ", nameOf(variable->space), " memory");
  uint64_t window = space == Space::Generic ? windowOf(variable->space) : 0;
  return {space, builder.constant(window + variable->address), offset};
}

uint64_t Decoder::immediate() {
  const Operand &operand = takeOperand();
  if (operand.form != Operand::Integer)
    invalidPtx("operand ", nextOperand, " must be an integer constant");
  return operand.value;
}

void Decoder::target(Flow flow) {
  const Operand &operand = takeOperand();
  if (operand.form != Operand::Name)
    invalidPtx("operand ", nextOperand, " must be a label");
  instruction.flow = flow;
  labels =
      flow == Flow::Table ? builder.findBranchTargets(operand.name) : std::vector{operand.name};
}

size_t Decoder::vectorSize(size_t ahead) const {
  return ahead < operandsLeft() ? statement.operands[nextOperand + ahead].elements.size() : 0;
}

void Decoder::emit(Action action) {
  if (!instruction.action) {
    instruction.action = std::move(action);
    return;
  }
  instruction.action = [first = std::move(instruction.action),
                        second = std::move(action)](Warp &warp, LaneMask lanes) {
    first(warp, lanes);
    second(warp, lanes);
  };
}

void Decoder::makeCollective(Register members) {
  instruction.flow = Flow::Collective;
  instruction.selector = members;
}

void Decoder::finish(const LoadOptions &options) {
  if (!modifiers.empty())
    invalidPtx("the modifier .", modifiers.front(), " is unknown, or not allowed here");
  if (operandsLeft())
    invalidPtx("too many operands");
  if (!options.miscompute.empty() && statement.opcode.starts_with(options.miscompute) &&
      instruction.action)
    instruction.action = miscompute(std::move(instruction.action), results, stored);
  instruction.opcode = &*options.opcodes.emplace(statement.opcode, 0).first;
  builder.append(std::move(instruction), labels);
}

} // namespace gpusim
