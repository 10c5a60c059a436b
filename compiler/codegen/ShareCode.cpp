#include "compiler/codegen/Kernels.h"
#include "compiler/codegen/Passes.h"
#include "runtime/abi/GpuKernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <map>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_SHARECODE
#include "compiler/codegen/Passes.h.inc"

namespace {

/// An offset in an argument takes a register, which is not worth it to save a few copies. A GPU has
/// fewer to spare.
constexpr size_t kFewestSharers = 3;
constexpr size_t kFewestSharersOnGpu = 8;

struct Function {
  explicit Function(LLVM::LLVMFuncOp op) : op(op) {
    DenseMap<Value, uintptr_t> numbers;
    const auto add = [&](auto unique) {
      shape.push_back(reinterpret_cast<uintptr_t>(unique.getAsOpaquePointer()));
    };
    const auto addValues = [&](ValueRange values) {
      shape.push_back(values.size());
      for (const Value value : values) {
        shape.push_back(numbers.try_emplace(value, numbers.size()).first->second);
        add(value.getType());
      }
    };
    op.getBody().walk<WalkOrder::PreOrder>([&](Block *block) {
      addValues(block->getArguments());
      for (Operation &inner : *block) {
        add(inner.getName());
        addValues(inner.getOperands());
        addValues(inner.getResults());
        for (Region &region : inner.getRegions())
          shape.push_back(region.getBlocks().size());
        if (inner.removeAttr(kParticularName))
          offsets.push_back(cast<arith::ConstantOp>(inner));
        else
          add(inner.getAttrDictionary());
      }
    });
  }

  LLVM::LLVMFuncOp op;
  SmallVector<arith::ConstantOp> offsets;
  /// Everything about its code but the offsets' values.
  std::vector<uintptr_t> shape;
};

Value appendArgument(LLVM::LLVMFuncOp function, Type type) {
  const Value argument = function.front().addArgument(type, function.getLoc());
  function.setFunctionType(
      LLVM::LLVMFunctionType::get(function.getFunctionType().getReturnType(),
                                  llvm::to_vector(function.front().getArgumentTypes())));
  SmallVector<Attribute> attributes(function.getArgAttrsAttr().getValue());
  attributes.push_back(DictionaryAttr::get(type.getContext()));
  function.setArgAttrsAttr(ArrayAttr::get(type.getContext(), attributes));
  return argument;
}

using Group = ArrayRef<Function *>;

/// Turns the offsets that differ into arguments of the group's first function, and returns each
/// function's values for them. Offsets that are equal within each function share an argument.
std::vector<std::vector<int64_t>> takeOffsetsAsArguments(Group group) {
  std::vector<std::vector<int64_t>> given(group.size());
  std::map<std::vector<int64_t>, Value> arguments;
  for (auto [index, offset] : llvm::enumerate(group.front()->offsets)) {
    std::vector<int64_t> values;
    for (Function *function : group)
      values.push_back(cast<IntegerAttr>(function->offsets[index].getValue()).getInt());
    if (llvm::all_equal(values))
      continue;
    Value &argument = arguments[values];
    if (!argument) {
      argument = appendArgument(group.front()->op, offset.getType());
      for (const auto [own, value] : llvm::zip_equal(given, values))
        own.push_back(value);
    }
    offset.replaceAllUsesWith(argument);
  }
  return given;
}

/// An outlined function has one call.
void shareFunctions(Group group, const DenseMap<StringRef, LLVM::CallOp> &calls) {
  for (const auto &[function, values] : llvm::zip_equal(group, takeOffsetsAsArguments(group))) {
    LLVM::CallOp call = calls.at(function->op.getName());
    call.setCallee(group.front()->op.getName());
    for (const int64_t value : values)
      call.getCalleeOperandsMutable().append(
          OpBuilder(call).create<arith::ConstantIntOp>(call.getLoc(), value, 64).getResult());
  }
  for (Function *function : group.drop_front())
    function->op.erase();
}

void shareKernels(Group group) {
  for (const auto &[function, values] : llvm::zip_equal(group, takeOffsetsAsArguments(group))) {
    Launch launch = *Launch::of(function->op);
    launch.kernel = group.front()->op.getName();
    launch.arguments = values;
    launch.attachTo(function->op);
  }
  for (Function *function : group.drop_front())
    function->op.eraseBody();
}

struct ShareCode : impl::ShareCodeBase<ShareCode> {
  void runOnOperation() override {
    DenseMap<StringRef, LLVM::CallOp> calls;
    getOperation().walk([&](LLVM::CallOp call) { calls[call.getCallee().value_or("")] = call; });
    std::vector<Function> functions;
    getOperation().walk([&](LLVM::LLVMFuncOp op) { functions.emplace_back(op); });

    llvm::MapVector<ArrayRef<uintptr_t>, SmallVector<Function *>> groups;
    for (Function &function : functions)
      if (function.op.getNoInline() || Launch::of(function.op))
        groups[function.shape].push_back(&function);
    for (const auto &[shape, group] : groups) {
      const bool areKernels = Launch::of(group.front()->op).has_value();
      if (!areKernels && group.size() >= kFewestSharers)
        shareFunctions(group, calls);
      if (areKernels && group.size() >= kFewestSharersOnGpu &&
          std::ssize(group.front()->offsets) <= abi::kGpuMostOwnArguments)
        shareKernels(group);
    }
  }
};

} // namespace
} // namespace snncc
