#include "compiler/import/OutputOption.h"

#include "compiler/import/Messages.h"
#include "dialect/Probes.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace snncc {
namespace {

struct Variable {
  Operation *layer;
  StringRef name;
  std::string path; // An example is "block/lif.v".
};

/// A layer has the names under which `--probe` finds it.
std::vector<Variable> variablesOf(snn::ModelOp model) {
  std::vector<Variable> variables;
  model.walk([&](Operation *op) {
    const auto label = op->getAttrOfType<snn::LabelAttr>(snn::kLabelName);
    SmallVector<Attribute> names = {label ? label.getName() : op->getAttr("name")};
    if (const auto aliases = op->getAttrOfType<ArrayAttr>(snn::kAliasesName))
      llvm::append_range(names, aliases);
    for (const Attribute attribute : names)
      if (const auto name = dyn_cast_if_present<StringAttr>(attribute))
        for (const StringRef variable : snn::stateNamesOf(op))
          variables.push_back({op, variable, (name.getValue() + "." + variable).str()});
  });
  return variables;
}

Variable findVariable(snn::ModelOp model, StringRef target, const std::string &path) {
  const std::vector<Variable> all = variablesOf(model);
  if (const auto exact = std::ranges::find(all, target, &Variable::path); exact != all.end())
    return *exact;
  const auto matches = llvm::filter_to_vector(
      all, [&](const Variable &variable) { return snn::isShortFor(target, variable.path); });
  if (matches.size() == 1)
    return matches.front();
  throw Error(
      path,
      fmt::format("--output-from names {}, which is {} layer's state variable, as in LAYER.v",
                  quote(target), matches.empty() ? "no" : "more than one"),
      suggestName(target, llvm::map_to_vector(all, std::mem_fn(&Variable::path))));
}

/// Erases the ops and the carried frames that the scan's one output does not depend on.
void pruneBody(snn::ScanOp scan) {
  snn::YieldOp yield = scan.getYield();
  SetVector<Value> live;
  live.insert(yield.getOutputs().front());
  for (size_t next = 0; next < live.size(); ++next)
    if (const Value source = scan.getCarrySource(live[next]))
      live.insert(source);
    else if (Operation *op = live[next].getDefiningOp(); op && op->getParentOp() == scan)
      live.insert_range(op->getOperands());

  const auto deadCarries = llvm::filter_to_vector(
      scan.getCarriedFrames(), [&](Value frame) { return !live.contains(frame); });
  for (const BlockArgument frame : llvm::reverse(deadCarries))
    yield.getCarriedMutable().erase(frame.getArgNumber() - scan.getInputs().size());
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*scan.getBody())))
    if (&op != yield && !live.contains(op.getResult(0)))
      op.erase();
  scan.getBody()->eraseArguments(
      [&](BlockArgument frame) { return llvm::is_contained(deadCarries, frame); });
}

} // namespace

void takeOutputFrom(snn::ModelOp model, StringRef target, const std::string &path) {
  const Variable variable = findVariable(model, target, path);
  auto old = variable.layer->getParentOfType<snn::ScanOp>();
  const Value output = variable.layer->getResult(0);
  const snn::FrameType type = snn::frameTypeOf(output).withKind(snn::ValueKind::Real);

  OpBuilder builder(model.getContext());
  builder.setInsertionPointAfter(variable.layer);
  const Value state =
      builder.create<snn::StateOp>(variable.layer->getLoc(), type, variable.name, output);
  builder.setInsertionPoint(old);
  auto scan =
      builder.create<snn::ScanOp>(old.getLoc(), TypeRange{snn::SeqType::of(type)}, old.getInputs());
  scan.getRegion().takeBody(old.getRegion());
  scan.getYield().getOutputsMutable().assign(state);
  pruneBody(scan);

  Operation *result = model.getBody()->getTerminator();
  result->setOperand(0, scan.getResult(0));
  model.setOutputType(snn::SeqType::of(type));
  model.removeOutputsAttr();
  model.removeReducedAttr();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*model.getBody())))
    if (&op != result && op.use_empty())
      op.erase();
}

} // namespace snncc
