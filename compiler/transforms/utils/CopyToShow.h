#pragma once

#include "dialect/Probes.h"

namespace snncc {

/// Adds a cell that does all that `cell` does, but gives the new value of one of its variables.
/// The two share their parameters, and their place in a saved state.
inline snn::CellOp copyToShow(snn::CellOp cell, llvm::StringRef variable, const llvm::Twine &name) {
  mlir::OpBuilder builder(cell.getContext());
  builder.setInsertionPointAfter(cell);
  auto copy = llvm::cast<snn::CellOp>(builder.clone(*cell));
  copy.setName(name.str());
  copy->removeAttr(snn::kLabelName);
  copy->removeAttr(snn::kAliasesName);
  copy->setAttr(snn::kCopyOfName, cell.getNameAttr());
  copy.getResult().setType(cell.getType().withKind(snn::ValueKind::Real));
  const llvm::SmallVector<llvm::StringRef> variables = snn::stateNamesOf(cell);
  const auto index = llvm::find(variables, variable) - variables.begin();
  copy.getNext().getOutputMutable().assign(copy.getNext().getState()[index]);
  return copy;
}

} // namespace snncc
