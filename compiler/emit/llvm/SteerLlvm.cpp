#include "compiler/emit/llvm/SteerLlvm.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace snncc {
namespace {

bool looksLikeFloatMinOrMax(llvm::SelectInst *choice) {
  llvm::Value *left = nullptr;
  llvm::Value *right = nullptr;
  const llvm::SelectPatternFlavor flavor = llvm::matchSelectPattern(choice, left, right).Flavor;
  return choice->getType()->isFPOrFPVectorTy() && llvm::SelectPatternResult::isMinOrMax(flavor);
}

} // namespace

void keepLoopsRolled(llvm::Function &function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder())
    loop->setLoopAlreadyUnrolled();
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
