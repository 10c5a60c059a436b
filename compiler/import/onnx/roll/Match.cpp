// Pairs each node with the one that played its part a step earlier. A chain of pairs is a signal.
#include "compiler/import/onnx/frames/Evaluate.h"
#include "compiler/import/onnx/roll/Roll.h"

#include <queue>

namespace snncc::onnx {
namespace {

struct Links {
  /// This is the node itself if it is the same at every step, as what comes of a still input is.
  const Node *earlier = nullptr;
  const Node *later = nullptr;
  /// Whether the last step of a loop that is being tried reads it.
  bool isRecent = false;
};

struct IsOlder {
  bool operator()(const Node *a, const Node *b) const { return a->id < b->id; }
};
using NewestFirst = std::priority_queue<const Node *, std::vector<const Node *>, IsOlder>;

/// Returns the nodes that the outputs depend on and that are not constant, oldest first.
std::vector<const Node *> liveNodes(const Graph &graph, ArrayRef<UnrolledOutput> outputs) {
  std::vector<const Node *> live(graph.size());
  for (const UnrolledOutput &output : outputs)
    for (const Node *node : output.nodes)
      live[node->id] = node;
  for (const Node *node : llvm::reverse(live))
    if (node)
      for (const Frame &operand : node->operands)
        live[operand.node->id] = operand.node;
  llvm::erase_if(live, [](const Node *node) { return !node || node->isConstant(); });
  return live;
}

/// A number on the left of a tensor makes Python swap them, and a state often starts as a number.
bool hasSwappedOperands(const Node &node, const Node &earlier) {
  if (!isCommutative(node.op) || node.operands[0].node->isConstant() ||
      node.operands[1].node->isConstant() ||
      earlier.operands[0].node->isConstant() == earlier.operands[1].node->isConstant())
    return false;
  const size_t side = earlier.operands[0].node->isConstant() ? 1 : 0;
  const Node *varying = earlier.operands[side].node;
  const Node *opposite = node.operands[1 - side].node;
  return opposite == varying || (isSameOperation(*opposite, *varying) &&
                                 !isSameOperation(*node.operands[side].node, *varying));
}

class Matcher {
public:
  Matcher(const Graph &graph, ArrayRef<UnrolledOutput> outputs, Timeline timeline, Loops loops)
      : timeline(timeline), live(liveNodes(graph, outputs)), links(graph.size()),
        times(graph.size(), kNever), varies(graph.size()) {
    for (const UnrolledOutput &output : outputs)
      for (size_t time = output.nodes.size() - 1; time > 0; --time)
        pair(output.nodes[time], output.nodes[time - 1]);
    propagate();
    if (loops == Loops::Sought && llvm::any_of(outputs, std::mem_fn(&UnrolledOutput::isReduced)))
      findRecurrences();
    assignTimes();
  }

  Step propose(ArrayRef<UnrolledOutput> outputs) {
    for (const UnrolledOutput &output : outputs)
      step.outputs.push_back({output.name,
                              readAt(timeline.steps - 1, {output.nodes.back(), output.shape}),
                              output.isReduced});
    while (!unfinished.empty()) {
      Signal *signal = unfinished.pop_back_val();
      for (const Frame &operand : signal->node->operands)
        signal->reads.push_back(readAt(times[signal->node->id], operand));
    }
    step.tidy();
    return std::move(step);
  }

private:
  Links &change(const Node *node) {
    undo.emplace_back(node, links[node->id]);
    return links[node->id];
  }

  /// Returns false if this contradicts what is known.
  bool pair(const Node *node, const Node *earlier) {
    if (node->isConstant())
      return earlier->isConstant() && agree(*node, *earlier);
    if (links[node->id].earlier)
      return links[node->id].earlier == earlier;
    change(node).earlier = earlier;
    const Links &before = links[earlier->id];
    const bool precedes =
        timeline.isStill ? earlier->id < node->id : earlier->latest + 1 == node->latest;
    if (precedes && !earlier->isConstant() && !before.later && before.earlier != earlier)
      change(earlier).later = node;
    pending.push(node);
    return precedes || earlier->isConstant() || (timeline.isStill && earlier == node);
  }

  bool pairOperands(const Node &node, const Node &earlier) {
    if (earlier.isConstant())
      return true;
    if (!isSameOperation(node, earlier) || node.operands.size() != earlier.operands.size())
      return false;
    const bool isSwapped = hasSwappedOperands(node, earlier);
    bool matches = true;
    for (const auto [index, operand] : llvm::enumerate(node.operands))
      matches &= pair(operand.node, earlier.operands[isSwapped ? 1 - index : index].node);
    return matches;
  }

  /// The first steps may differ, since much of them is folded away. The last may not.
  bool propagate() {
    while (!pending.empty()) {
      const Node *node = pending.top();
      pending.pop();
      --patience;
      const bool isInLastStep = links[node->id].isRecent && !links[node->id].later;
      if (!pairOperands(*node, *links[node->id].earlier) && isInLastStep) {
        pending = {};
        return false;
      }
      for (const Frame &operand : node->operands)
        if (isInLastStep)
          change(operand.node).isRecent = true;
    }
    return true;
  }

  /// Keeps the pair if it leads back to its own earlier half.
  bool tryRecurrence(const Node *node, const Node *earlier) {
    undo.clear();
    change(node).isRecent = true;
    pair(node, earlier);
    if (propagate() && links[earlier->id].earlier)
      return true;
    for (const auto &[changed, before] : llvm::reverse(undo))
      links[changed->id] = before;
    return false;
  }

  /// A result that exists only once has no steps to compare, so its loop must be searched for.
  void findRecurrences() {
    constexpr int64_t kMostCandidates = 64;
    const auto keyOf = [&](const Node *node, int64_t stepsBack) {
      const auto constants = llvm::map_to_vector(node->operands, [](const Frame &operand) {
        return operand.node->isConstant() ? operand.node->values.front() : 0.0;
      });
      return std::tuple(node->op, node->shape, timeline.isStill ? 0 : node->latest - stepsBack,
                        std::bit_cast<uint64_t>(constants.empty() ? 0.0 : constants.back()));
    };
    std::map<decltype(keyOf(nullptr, 0)), std::vector<const Node *>> alike;
    for (const Node *node : live)
      alike[keyOf(node, 0)].push_back(node);

    patience = kMostCandidates * std::ssize(live);
    for (const Node *node : llvm::reverse(live)) {
      if (links[node->id].earlier || links[node->id].later || patience < 0)
        continue;
      const std::vector<const Node *> &candidates = alike[keyOf(node, 1)];
      auto older = llvm::lower_bound(candidates, node, IsOlder());
      for (int64_t tried = 0; older != candidates.begin() && tried < kMostCandidates; ++tried)
        if (tryRecurrence(node, *--older))
          break;
    }
  }

  /// Without a changing input, a node's time is how many nodes have played its part before.
  void assignTimes() {
    for (const Node *node : live) {
      const auto [earlier, later, isRecent] = links[node->id];
      int64_t &time = times[node->id] = node->latest;
      varies[node->id] = !timeline.isStill || (earlier != node && (earlier || later));
      if (!timeline.isStill || earlier == node)
        continue;
      for (const Frame &operand : node->operands) {
        time = std::max(time, times[operand.node->id]);
        varies[node->id] = varies[node->id] || varies[operand.node->id];
      }
      if (earlier)
        time = std::max(time, times[earlier->id] + 1);
    }
  }

  Signal *signalOf(const Node *node) {
    while (links[node->id].later)
      node = links[node->id].later;
    Signal *&signal = node->op == Op::Input ? input : signals[node];
    if (signal)
      return signal;
    if (node->isConstant())
      return signal = step.add({.op = Op::Constant, .shape = node->shape, .node = node});
    signal = step.add({.op = node->op,
                       .shape = node->shape,
                       .numbers = node->numbers,
                       .node = node,
                       .repeats = links[node->id].earlier || node->op == Op::Input});
    return unfinished.emplace_back(signal);
  }

  Read readAt(int64_t time, const Frame &frame) {
    const int64_t delay = varies[frame.node->id] ? time - times[frame.node->id] : 0;
    if (delay < 0)
      refuseAt(frame.node->origin,
               fmt::format("it is repeated more often than the {} steps that were named",
                           timeline.steps));
    return {signalOf(frame.node), delay, frame.shape};
  }

  Timeline timeline;
  std::vector<const Node *> live;
  /// These three go by the nodes' numbers.
  std::vector<Links> links;
  std::vector<int64_t> times;
  llvm::BitVector varies;

  NewestFirst pending;
  std::vector<std::pair<const Node *, Links>> undo;
  /// This bounds the search in a graph whose steps are nearly alike.
  int64_t patience = 0;

  Step step;
  Signal *input = nullptr;
  llvm::DenseMap<const Node *, Signal *> signals;
  SmallVector<Signal *> unfinished;
};

} // namespace

Step matchSteps(const Graph &graph, ArrayRef<UnrolledOutput> outputs, Timeline timeline,
                Loops loops) {
  return Matcher(graph, outputs, timeline, loops).propose(outputs);
}

} // namespace snncc::onnx
