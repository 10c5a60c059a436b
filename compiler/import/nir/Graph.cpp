#include "compiler/import/nir/Graph.h"

#include "compiler/import/Messages.h"

namespace snncc::nir {

llvm::ArrayRef<NodeTraits> allNodeTraits() {
  static const std::vector<NodeTraits> traits = {
      {NodeType::Input, "Input", {"shape"}},
      {NodeType::Output, "Output", {}, {"shape"}},
      {NodeType::Linear, "Linear", {"weight"}},
      {NodeType::Affine, "Affine", {"weight", "bias"}},
      {NodeType::I, "I", {"r"}, {}, snn::IOp::getForm()},
      {NodeType::LI, "LI", {"tau", "r", "v_leak"}, {}, snn::LIOp::getForm()},
      {NodeType::IF, "IF", {"r", "v_threshold"}, {"v_reset"}, snn::IFOp::getForm()},
      {NodeType::LIF,
       "LIF",
       {"tau", "r", "v_leak", "v_threshold"},
       {"v_reset"},
       snn::LIFOp::getForm()},
      {NodeType::CubaLI,
       "CubaLI",
       {"tau_syn", "tau_mem", "r", "v_leak"},
       {"w_in"},
       snn::CubaLIOp::getForm()},
      {NodeType::CubaLIF,
       "CubaLIF",
       {"tau_syn", "tau_mem", "r", "v_leak", "v_threshold"},
       {"v_reset", "w_in"},
       snn::CubaLIFOp::getForm()},
      {NodeType::Graph, "NIRGraph", {}}};
  return traits;
}

std::optional<NodeType> nodeTypeNamed(llvm::StringRef name) {
  for (const NodeTraits &traits : allNodeTraits())
    if (traits.name == name)
      return traits.type;
  return std::nullopt;
}

size_t Node::widestField() const {
  size_t widest = 0;
  for (const auto &[fieldName, field] : fields)
    widest = std::max(widest, field.values.size());
  return widest;
}

std::vector<NodeId> Graph::childrenOf(std::optional<NodeId> parent,
                                      llvm::function_ref<bool(const Node &)> test) const {
  std::vector<NodeId> children;
  for (const auto [id, node] : llvm::enumerate(nodes))
    if (node.parent == parent && test(node))
      children.push_back(id);
  return children;
}

std::vector<NodeId> Graph::childrenOf(std::optional<NodeId> parent, NodeType type) const {
  return childrenOf(parent, [&](const Node &node) { return node.type == type; });
}

std::string Graph::list(llvm::ArrayRef<NodeId> ids) const {
  return listNames(llvm::map_to_vector(ids, [&](NodeId id) { return nodes[id].name; }));
}

} // namespace snncc::nir
