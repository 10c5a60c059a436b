#include "tests/gpusim/machine/Reconvergence.h"

#include "tests/gpusim/Error.h"
#include "tests/gpusim/machine/Block.h"

#include <ranges>

namespace gpusim {
namespace {

using Nodes = std::vector<uint32_t>;

template <class Visit> void forEachEdge(Instruction &instruction, Visit visit) {
  if (instruction.guard || instruction.flow < Flow::Branch)
    visit(instruction.next);
  for (uint32_t &target : instruction.targets)
    visit(target);
}

/// A latch is the jump back to a loop's header. Every iteration passes it, so it is the place to
/// notice a hang.
Instruction makeLatch(uint32_t header, int line) {
  auto countIteration = [](Warp &warp, LaneMask lanes) {
    if (++warp.block->iterations > warp.block->watchdog)
      throw Fault(Result::LaunchTimeout, firstLane(lanes), "the block is still looping after ",
                  warp.block->watchdog, " iterations (GPUSIM_WATCHDOG)");
  };
  return {.flow = Flow::Branch, .line = line, .action = countIteration, .targets = {header}};
}

class Layout {
public:
  explicit Layout(std::vector<Instruction> instructions)
      : code(std::move(instructions)), predecessors(code.size()), state(code.size(), Unvisited) {
    for (uint32_t node = 0; node < code.size(); ++node)
      forEachEdge(code[node], [&](uint32_t successor) { predecessors[successor].push_back(node); });
  }

  std::vector<Instruction> run() && {
    placeRegion(0);
    Nodes position(code.size());
    for (uint32_t index = 0; index < order.size(); ++index)
      position[order[index]] = index;
    std::vector<Instruction> placed;
    placed.reserve(order.size());
    for (uint32_t node : order) {
      forEachEdge(code[node], [&](uint32_t &successor) { successor = position[successor]; });
      placed.push_back(std::move(code[node]));
    }
    return placed;
  }

private:
  /// Only nodes of the region that is being split into components are in the first two states.
  enum State : uint8_t { Unvisited, Visited, Assigned };

  /// Places the unvisited nodes that `entry` reaches. Recurses once for each level of loops.
  void placeRegion(uint32_t entry) {
    for (const Nodes &component : findComponents(entry)) {
      if (closeLoop(component)) {
        auto latch = uint32_t(code.size() - 1);
        for (uint32_t node : component)
          state[node] = Unvisited;
        placeRegion(component.front());
        order.push_back(latch);
      } else {
        order.push_back(component.front());
      }
    }
  }

  /// Sends the edges that return to a component's header to a new latch instead, which leaves
  /// only inner loops in it. Returns whether there were any.
  bool closeLoop(const Nodes &component) {
    uint32_t header = component.front();
    auto latch = uint32_t(code.size());
    bool isLoop = false;
    for (uint32_t node : component) {
      forEachEdge(code[node], [&](uint32_t &successor) {
        if (successor == header) {
          successor = latch;
          isLoop = true;
        }
      });
    }
    if (isLoop) {
      predecessors[header].clear();
      code.push_back(makeLatch(header, code[header].line));
      state.push_back(Assigned);
    }
    return isLoop;
  }

  /// Finds the strongly connected components by Kosaraju's algorithm, in topological order and each
  /// with its header first.
  std::vector<Nodes> findComponents(uint32_t entry) {
    std::vector<Nodes> components;
    Nodes finished = postorder(entry);
    for (uint32_t header : finished | std::views::reverse) {
      if (state[header] != Visited)
        continue;
      Nodes &component = components.emplace_back(1, header);
      state[header] = Assigned;
      for (size_t index = 0; index < component.size(); ++index) {
        for (uint32_t predecessor : predecessors[component[index]]) {
          if (state[predecessor] == Visited) {
            state[predecessor] = Assigned;
            component.push_back(predecessor);
          }
        }
      }
    }
    return components;
  }

  Nodes postorder(uint32_t entry) {
    Nodes finished, stack = {entry};
    state[entry] = Visited;
    while (!stack.empty()) {
      std::optional<uint32_t> unvisited;
      forEachEdge(code[stack.back()], [&](uint32_t successor) {
        if (state[successor] == Unvisited)
          unvisited = successor;
      });
      if (unvisited) {
        state[*unvisited] = Visited;
        stack.push_back(*unvisited);
      } else {
        finished.push_back(stack.back());
        stack.pop_back();
      }
    }
    return finished;
  }

  std::vector<Instruction> code;
  std::vector<Nodes> predecessors;
  std::vector<State> state;
  Nodes order;
};

} // namespace

std::vector<Instruction> layOutForReconvergence(std::vector<Instruction> code) {
  return Layout(std::move(code)).run();
}

} // namespace gpusim
