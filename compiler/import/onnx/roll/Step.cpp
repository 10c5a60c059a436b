#include "compiler/import/onnx/roll/Step.h"

#include "compiler/import/Limits.h"

#include "llvm/ADT/SetVector.h"

namespace snncc::onnx {
namespace {

void placeAfterReads(Signal *signal, llvm::SetVector<Signal *> &placed) {
  if (placed.contains(signal))
    return;
  for (const Read &read : signal->reads)
    if (read.delay == 0)
      placeAfterReads(read.source, placed);
  placed.insert(signal);
}

} // namespace

Signal *Step::add(Signal signal) {
  if (std::ssize(storage) >= kMostNodes)
    refuseAt(signal.node->origin,
             fmt::format("a step has more than {} operations, or the steps differ", kMostNodes));
  return &storage.emplace_back(std::move(signal));
}

void Step::tidy() {
  llvm::SetVector<Signal *> live;
  for (const Output &output : outputs)
    live.insert(output.read.source);
  for (size_t next = 0; next < live.size(); ++next)
    for (const Read &read : live[next]->reads)
      live.insert(read.source);

  // The order of the user's code is kept where it can be.
  auto inOrder = live.takeVector();
  llvm::stable_sort(inOrder, [](Signal *a, Signal *b) { return a->node->id < b->node->id; });
  llvm::SetVector<Signal *> placed;
  for (Signal *signal : inOrder)
    placeAfterReads(signal, placed);
  signals.assign(placed.begin(), placed.end());
  for (const auto [index, signal] : llvm::enumerate(signals))
    signal->index = index;
}

std::vector<SmallVector<Use, 2>> Step::uses() {
  std::vector<SmallVector<Use, 2>> all(signals.size());
  for (Signal *signal : signals)
    for (Read &read : signal->reads)
      all[read.source->index].push_back({signal, &read});
  for (Output &output : outputs)
    all[output.read.source->index].push_back({nullptr, &output.read});
  return all;
}

llvm::BitVector
Step::upstreamOf(const Signal &signal,
                 llvm::function_ref<bool(const Signal &, const Read &)> follows) const {
  llvm::BitVector reached(signals.size());
  for (SmallVector<const Signal *> pending{&signal}; !pending.empty();) {
    const Signal *user = pending.pop_back_val();
    for (const Read &read : user->reads)
      if (!reached[read.source->index] && follows(*user, read)) {
        reached.set(read.source->index);
        pending.push_back(read.source);
      }
  }
  return reached;
}

} // namespace snncc::onnx
