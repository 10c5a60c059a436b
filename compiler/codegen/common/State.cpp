#include "compiler/codegen/common/State.h"

#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc {

void visitState(snn::ModelOp model, const StateVisitor &visitor) {
  for (snn::MapOp cell : cellsOf(model))
    for (size_t variable = 0; variable < cell.getStateNames().size(); ++variable)
      visitor.variable(cell, variable);
  for (const Value carried : model.getOnlyScan().getCarriedFrames())
    visitor.carried(carried);
  model.walk([&](snn::HistoryOp history) { visitor.delayLine(history); });
}

std::vector<abi::StatePlace> statePlaces(snn::ModelOp model, const StateLocator &locator) {
  std::vector<abi::StatePlace> places;
  const auto addVariable = [&](snn::MapOp cell, size_t variable) {
    const Slot slot = locator.variables(cell);
    places.push_back(plainPlace(slot.offset + variable * slot.bytes() / slot.shape.front(), 32));
  };
  visitState(model,
             {addVariable, [&](Value carried) { places.push_back(locator.carried(carried)); },
              [&](snn::HistoryOp history) { places.push_back(locator.delayLine(history)); }});
  return places;
}

} // namespace snncc
