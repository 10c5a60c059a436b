#include "tests/gpusim/ptx/KernelBuilder.h"

#include "tests/gpusim/machine/Reconvergence.h"
#include "tests/gpusim/ptx/Lexer.h"

namespace gpusim {
namespace {

using Place = const ThreadPlace &;

// Clocks and the multiprocessor's number are left out: they would not be reproducible.
constexpr std::pair<std::string_view, uint32_t (*)(Place)> kSpecialRegisters[] = {
    {"%tid.x", [](Place at) { return at.thread[0]; }},
    {"%tid.y", [](Place at) { return at.thread[1]; }},
    {"%tid.z", [](Place at) { return at.thread[2]; }},
    {"%ntid.x", [](Place at) { return at.blockSize[0]; }},
    {"%ntid.y", [](Place at) { return at.blockSize[1]; }},
    {"%ntid.z", [](Place at) { return at.blockSize[2]; }},
    {"%ctaid.x", [](Place at) { return at.block[0]; }},
    {"%ctaid.y", [](Place at) { return at.block[1]; }},
    {"%ctaid.z", [](Place at) { return at.block[2]; }},
    {"%nctaid.x", [](Place at) { return at.gridSize[0]; }},
    {"%nctaid.y", [](Place at) { return at.gridSize[1]; }},
    {"%nctaid.z", [](Place at) { return at.gridSize[2]; }},
    {"%laneid", [](Place at) { return at.lane; }},
    {"%warpid", [](Place at) { return at.warp; }},
    {"%lanemask_eq", [](Place at) { return 1U << at.lane; }},
    {"%lanemask_lt", [](Place at) { return (1U << at.lane) - 1; }},
    {"%lanemask_le", [](Place at) { return (2U << at.lane) - 1; }},
    {"%lanemask_gt", [](Place at) { return -(2U << at.lane); }},
    {"%lanemask_ge", [](Place at) { return -(1U << at.lane); }},
    {"%dynamic_smem_size", [](Place at) { return at.dynamicSharedBytes; }},
};

Row rowOf(uint32_t value) {
  Row row;
  row.fill(value);
  return row;
}

template <class Table, class Value> void define(Table &table, std::string_view name, Value value) {
  if (!table.emplace(name, std::move(value)).second)
    invalidPtx("'", name, "' is defined twice");
}

/// Finds a name in one of the tables of a scope or of those around it.
template <class Scope, class Table>
Table::mapped_type *lookUp(Scope *scope, Table Scope::*table, std::string_view name) {
  for (; scope; scope = scope->parent)
    if (auto found = (scope->*table).find(name); found != (scope->*table).end())
      return &found->second;
  return nullptr;
}

} // namespace

KernelBuilder::KernelBuilder(Kernel &kernel, const VariableTable &moduleVariables)
    : kernel(kernel), scope(&scopes.emplace_back(Scope{.variables = moduleVariables})) {
  // All dynamic arrays are the same memory, so it has the alignment of the strictest.
  uint32_t &dynamicAlignment = kernel.shared.front().alignment;
  for (const auto &[name, declared] : moduleVariables)
    if (declared.isDynamic)
      dynamicAlignment = std::max(dynamicAlignment, declared.variable.alignment);
  openScope();
}

void KernelBuilder::openScope() { scope = &scopes.emplace_back(Scope{.parent = scope}); }

void KernelBuilder::closeScope() { scope = scope->parent; }

void KernelBuilder::declareRegisters(std::string_view name, Type type,
                                     std::optional<uint64_t> count) {
  if (count)
    define(scope->families, name, RegisterFamily{type, *count});
  else
    define(scope->registers, name, TypedRegister{newRegister(type), type});
}

void KernelBuilder::declareVariable(std::string_view name, DeclaredVariable declared) {
  // Parameters take their places in order, used or not.
  if (declared.space == Space::Param)
    declared.address = place(declared);
  define(scope->variables, name, std::move(declared));
}

void KernelBuilder::defineLabel(std::string_view name) {
  define(scope->labels, name, uint32_t(kernel.code.size()));
}

void KernelBuilder::defineBranchTargets(std::string_view name,
                                        std::vector<std::string_view> labels) {
  define(scope->branchTargets, name, std::move(labels));
}

std::optional<KernelBuilder::TypedRegister> KernelBuilder::findRegister(std::string_view name) {
  std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::optional<uint64_t> number = parseUnsigned(name.substr(stem.size()));
  for (Scope *around = scope; around; around = around->parent) {
    if (auto found = around->registers.find(name); found != around->registers.end())
      return found->second;
    // Members of a family get their rows when first used: compilers declare more than they use.
    auto family = around->families.find(stem);
    if (number && family != around->families.end() && *number < family->second.count) {
      Type type = family->second.type;
      return around->registers[name] = {newRegister(type), type};
    }
  }
  return std::nullopt;
}

std::optional<Register> KernelBuilder::findSpecialRegister(std::string_view name) {
  for (auto [specialName, valueAt] : kSpecialRegisters) {
    if (specialName != name)
      continue;
    auto [entry, isNew] = specialRegisters.try_emplace(name);
    if (isNew) {
      entry->second = newRegister(typeOf<uint32_t>());
      kernel.specialRegisters.push_back({entry->second.row, valueAt});
    }
    return entry->second;
  }
  return std::nullopt;
}

std::optional<KernelBuilder::VariableAddress> KernelBuilder::findVariable(std::string_view name) {
  DeclaredVariable *declared = lookUp(scope, &Scope::variables, name);
  if (!declared)
    return std::nullopt;
  if (!declared->address)
    declared->address = place(*declared);
  return VariableAddress{declared->space, *declared->address};
}

const std::vector<std::string_view> &KernelBuilder::findBranchTargets(std::string_view name) const {
  const auto *labels = lookUp(scope, &Scope::branchTargets, name);
  if (!labels)
    invalidPtx("'", name, "' is not a list of .branchtargets");
  return *labels;
}

uint64_t KernelBuilder::place(const DeclaredVariable &declared) {
  const auto &[variable, space, isDynamic, address] = declared;
  if (isDynamic)
    return AddressSpace(space).addressOf(0, kernel.shared.front());

  auto [variables, limit] =
      space == Space::Shared  ? std::pair(&kernel.shared, kSharedBytesWithoutOptIn)
      : space == Space::Local ? std::pair(&kernel.locals, kLocalBytesPerThread)
                              : std::pair(&kernel.params, kParamBytes);
  uint64_t &used = usedBytes[space];
  used = alignUp(used, variable.alignment) + variable.size;
  if (used > limit)
    invalidPtx("with '", variable.name, "' the kernel declares ", used, " bytes of ", nameOf(space),
               " memory, and the limit is ", limit);
  variables->push_back(variable);
  return AddressSpace(space).addressOf(variables->size() - 1, variable);
}

Register KernelBuilder::constant(uint64_t value) {
  auto [entry, isNew] = constants.try_emplace(value);
  if (isNew) {
    entry->second = {uint32_t(kernel.initialRows.size()), 64};
    kernel.initialRows.push_back(rowOf(uint32_t(value)));
    kernel.initialRows.push_back(rowOf(uint32_t(value >> 32)));
  }
  return entry->second;
}

Register KernelBuilder::newRegister(Type type) {
  Register created = {uint32_t(kernel.initialRows.size()), type.bits};
  Row poison = rowOf(kPoison);
  if (type.kind == Type::Predicate)
    for (int lane = 0; lane < kWarpSize; ++lane)
      poison[lane] = -(kPoison >> lane & 1);
  kernel.initialRows.insert(kernel.initialRows.end(), type.bits == 64 ? 2 : 1, poison);
  return created;
}

Register KernelBuilder::carry() {
  if (!carryFlag)
    carryFlag = newRegister(typeOf<bool>());
  return *carryFlag;
}

void KernelBuilder::append(Instruction instruction, const std::vector<std::string_view> &labels) {
  auto index = uint32_t(kernel.code.size());
  for (std::string_view label : labels)
    labelUses.push_back({index, scope, label});
  instruction.next = index + 1;
  kernel.code.push_back(std::move(instruction));
}

void KernelBuilder::finish(int line) {
  append({.flow = Flow::Exit, .line = line}, {});
  for (const LabelUse &use : labelUses) {
    Instruction &branch = kernel.code[use.instruction];
    const uint32_t *target = lookUp(use.scope, &Scope::labels, use.name);
    if (!target)
      invalidPtx("the label '", use.name, "' of line ", branch.line, " is not defined");
    branch.targets.push_back(*target);
  }
  kernel.code = layOutForReconvergence(std::move(kernel.code));
  // Dynamic shared memory starts at the next address that is aligned for it.
  kernel.staticSharedBytes = alignUp(usedBytes[Space::Shared], kernel.shared.front().alignment);
}

} // namespace gpusim
