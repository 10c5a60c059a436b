// A kernel under construction: its scopes, and the rows and addresses behind their names.
#pragma once

#include "tests/gpusim/machine/Kernel.h"
#include "tests/gpusim/ptx/Type.h"

#include <deque>
#include <unordered_map>

namespace gpusim {

struct DeclaredVariable {
  Variable variable;
  Space space;
  bool isDynamic = false; ///< An `.extern .shared` array.
  /// A shared variable has no address, and takes no room, until a kernel uses it.
  std::optional<uint64_t> address;
};

using VariableTable = std::unordered_map<std::string_view, DeclaredVariable>;

class KernelBuilder {
public:
  struct TypedRegister {
    Register place;
    Type type;
  };

  struct VariableAddress {
    Space space;
    uint64_t address;
  };

  KernelBuilder(Kernel &kernel, const VariableTable &moduleVariables);

  void openScope();
  void closeScope();
  /// Declares `name`, or with a count `name0`, `name1` and so on.
  void declareRegisters(std::string_view name, Type type, std::optional<uint64_t> count);
  void declareVariable(std::string_view name, DeclaredVariable declared);
  void defineLabel(std::string_view name);
  void defineBranchTargets(std::string_view name, std::vector<std::string_view> labels);

  std::optional<TypedRegister> findRegister(std::string_view name);
  std::optional<Register> findSpecialRegister(std::string_view name);
  std::optional<VariableAddress> findVariable(std::string_view name);
  const std::vector<std::string_view> &findBranchTargets(std::string_view name) const;

  Register constant(uint64_t value);
  Register newRegister(Type type);
  /// Returns the carry flag of `add.cc` and its kin.
  Register carry();

  /// Appends an instruction whose targets are `labels`, which may be defined later.
  void append(Instruction instruction, const std::vector<std::string_view> &labels);
  /// Resolves the labels and orders the code. `line` is that of the closing brace.
  void finish(int line);

private:
  struct RegisterFamily {
    Type type;
    uint64_t count;
  };

  struct Scope {
    Scope *parent;
    std::unordered_map<std::string_view, RegisterFamily> families;
    std::unordered_map<std::string_view, TypedRegister> registers;
    VariableTable variables;
    std::unordered_map<std::string_view, uint32_t> labels;
    std::unordered_map<std::string_view, std::vector<std::string_view>> branchTargets;
  };

  struct LabelUse {
    uint32_t instruction;
    Scope *scope;
    std::string_view name;
  };

  uint64_t place(const DeclaredVariable &declared);

  Kernel &kernel;
  std::deque<Scope> scopes;
  Scope *scope;
  std::vector<LabelUse> labelUses;
  std::unordered_map<uint64_t, Register> constants;
  std::unordered_map<std::string_view, Register> specialRegisters;
  std::optional<Register> carryFlag;
  std::map<Space, uint64_t> usedBytes;
};

} // namespace gpusim
