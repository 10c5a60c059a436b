#include "compiler/emit/llvm/SteerLlvm.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace snncc {
namespace {

bool looksLikeFloatMinOrMax(llvm::SelectInst *choice) {
  llvm::Value *left = nullptr;
  llvm::Value *right = nullptr;
  const llvm::SelectPatternFlavor flavor = llvm::matchSelectPattern(choice, left, right).Flavor;
  return choice->getType()->isFPOrFPVectorTy() && llvm::SelectPatternResult::isMinOrMax(flavor);
}

/// This is wider than the above, since the optimiser may yet bring a select into that form.
bool choosesWhatItCompares(const llvm::SelectInst &choice) {
  const auto *comparison = llvm::dyn_cast<llvm::FCmpInst>(choice.getCondition());
  return comparison &&
         llvm::all_of(llvm::drop_begin(choice.operand_values()), [&](const llvm::Value *arm) {
           return llvm::isa<llvm::Constant>(arm) ||
                  llvm::is_contained(comparison->operand_values(), arm);
         });
}

} // namespace

void keepLoopsRolled(llvm::Function &function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    loop->setLoopAlreadyUnrolled();
}

void fenceMinimaAndMaxima(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
    if (!choice || !choice->getType()->isFPOrFPVectorTy() || !choosesWhatItCompares(*choice))
      continue;
    llvm::Value *fence =
        llvm::IRBuilder<>(choice->getNextNode()).CreateArithmeticFence(choice, choice->getType());
    choice->replaceUsesWithIf(fence, [&](const llvm::Use &use) { return use.getUser() != fence; });
  }
}

void removeFences(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == llvm::Intrinsic::arithmetic_fence) {
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
}

void selectOnBits(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
    if (!choice || !looksLikeFloatMinOrMax(choice))
      continue;
    llvm::IRBuilder<> builder(choice);
    llvm::Type *reals = choice->getType();
    llvm::Type *bits = reals->getWithNewType(builder.getIntNTy(reals->getScalarSizeInBits()));
    llvm::Value *ifTrue = builder.CreateBitCast(choice->getTrueValue(), bits);
    llvm::Value *ifFalse = builder.CreateBitCast(choice->getFalseValue(), bits);
    llvm::Value *chosen = builder.CreateSelect(choice->getCondition(), ifTrue, ifFalse);
    choice->replaceAllUsesWith(builder.CreateBitCast(chosen, reals));
    choice->eraseFromParent();
  }
}

} // namespace snncc
