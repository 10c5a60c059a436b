// Takes one instruction apart for the code in isa/ that knows its meaning. That code asks for
// each modifier and operand that it understands; anything left over is an error.
#pragma once

#include "tests/gpusim/machine/Access.h"
#include "tests/gpusim/ptx/KernelBuilder.h"
#include "tests/gpusim/ptx/Module.h"
#include "tests/gpusim/ptx/Syntax.h"

namespace gpusim {

/// What an operand may be besides a register of the type's size or, for a source, an immediate.
struct Allow {
  bool wider = false;    ///< A wider register, as in ld, st and cvt.
  bool special = false;  ///< A special register, as in mov and cvt.
  bool variable = false; ///< A variable, for its address, as in mov and cvta.
};

class Decoder {
public:
  Decoder(const Statement &statement, ModuleHeader header, KernelBuilder &builder);

  /// Returns the opcode without its modifiers.
  std::string_view mnemonic() const { return name; }

  // These methods take modifiers. A list of choices is separated by spaces, as in "lo hi wide".

  /// Takes the first modifier that is among `choices`; returns nothing if there is none.
  std::string_view choose(std::string_view choices);
  bool accept(std::string_view modifier) { return !choose(modifier).empty(); }
  std::string_view expect(std::string_view choices);
  Type type(std::string_view choices) { return *parseType(expect(choices)); }
  /// Takes the state space if it is among `choices`; without one, addresses are generic.
  Space space(std::string_view choices);
  /// Whether the last modifier is a floating-point type.
  bool hasFloatType() const;

  /// Refuses the instruction if the module's `.target` or `.version` is older.
  void require(Sm target, Ptx version = {}) const;
  void require(Ptx version) const { require({}, version); }

  // These methods take operands, in the order in which they are written.

  Register destination(Type type, Allow allow = {});
  /// Takes the predicate after a `|`, if there is one.
  std::optional<Register> secondDestination();
  Register source(Type type, Allow allow = {});
  /// Takes `count` operands in braces. A single one may go without them.
  std::vector<Register> destinations(Type type, size_t count, Allow allow = {});
  std::vector<Register> sources(Type type, size_t count, Allow allow = {});
  Address address(Space space);
  uint64_t immediate();
  /// Makes the instruction go to a label, or with Flow::Table to one of a list of labels.
  void target(Flow flow);

  size_t operandsLeft() const { return statement.operands.size() - nextOperand; }
  /// Returns the length of the braced list `ahead` operands after the next, or 0 if it has no
  /// braces.
  size_t vectorSize(size_t ahead) const;

  // These methods build the decoded instruction.

  /// Adds a step to what the instruction does.
  void emit(Action action);
  /// Makes the instruction one that all the lanes in `members` must execute together.
  void makeCollective(Register members);
  /// Marks a source as the result of an instruction that has no destination, such as a store.
  void markStored(Register value) { stored.push_back(value); }
  Register temporary(Type type) { return builder.newRegister(type); }

  /// Checks that nothing is left over, and appends the instruction to the kernel.
  void finish(const LoadOptions &options);

  const ModuleHeader header;
  KernelBuilder &builder;
  Instruction instruction;

private:
  const Operand &takeOperand();
  std::vector<const Operand *> takeElements(size_t count);
  Register resolveRegister(const Operand &operand, Type type, Allow allow);
  Register resolveDestination(const Operand &operand, Type type, Allow allow);
  Register resolveSource(const Operand &operand, Type type, Allow allow);

  const Statement &statement;
  std::string_view name;
  std::vector<std::string_view> modifiers, labels;
  size_t nextOperand = 0;
  std::vector<Register> results, stored;
};

/// Returns the bits of a literal as a value of `type`.
uint64_t literalBits(const Operand &literal, Type type);

} // namespace gpusim
