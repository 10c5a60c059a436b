#include "compiler/import/nir/graph/Graph.h"

#include "compiler/import/Messages.h"

namespace snncc::nir {
namespace {

NodeTraits plain(NodeType type, const char *name, std::vector<std::string> required,
                 std::vector<std::string> optional = {}) {
  return {type, name, std::move(required), std::move(optional), std::nullopt};
}

template <typename NeuronOp> NodeTraits neuron(NodeType type, const char *name) {
  const snn::NeuronForm form = NeuronOp::getForm();
  NodeTraits traits{type, name, {"r"}, {}, form};
  if (form.leaky)
    llvm::append_values(traits.requiredFields, "v_leak", form.currentBased ? "tau_mem" : "tau");
  if (form.currentBased) {
    traits.requiredFields.emplace_back("tau_syn");
    traits.optionalFields.emplace_back("w_in");
  }
  if (form.spiking) {
    traits.requiredFields.emplace_back("v_threshold");
    traits.optionalFields.emplace_back("v_reset");
  }
  return traits;
}

} // namespace

llvm::ArrayRef<NodeTraits> allNodeTraits() {
  static const std::vector<std::string> convFields = {"bias",     "stride", "padding",
                                                      "dilation", "groups", "input_shape"};
  static const std::vector<NodeTraits> traits = {
      plain(NodeType::Input, "Input", {"shape"}),
      plain(NodeType::Output, "Output", {}, {"shape"}),
      plain(NodeType::Linear, "Linear", {"weight"}),
      plain(NodeType::Affine, "Affine", {"weight", "bias"}),
      neuron<snn::IOp>(NodeType::I, "I"),
      neuron<snn::LIOp>(NodeType::LI, "LI"),
      neuron<snn::IFOp>(NodeType::IF, "IF"),
      neuron<snn::LIFOp>(NodeType::LIF, "LIF"),
      neuron<snn::CubaLIOp>(NodeType::CubaLI, "CubaLI"),
      neuron<snn::CubaLIFOp>(NodeType::CubaLIF, "CubaLIF"),
      plain(NodeType::Conv1d, "Conv1d", {"weight"}, convFields),
      plain(NodeType::Conv2d, "Conv2d", {"weight"}, convFields),
      plain(NodeType::SumPool2d, "SumPool2d", {"kernel_size"}, {"stride", "padding"}),
      plain(NodeType::AvgPool2d, "AvgPool2d", {"kernel_size"}, {"stride", "padding"}),
      plain(NodeType::Flatten, "Flatten", {}, {"start_dim", "end_dim", "input_type"}),
      plain(NodeType::Scale, "Scale", {"scale"}),
      plain(NodeType::Threshold, "Threshold", {"threshold"}),
      plain(NodeType::Delay, "Delay", {"delay"}),
      plain(NodeType::Identity, "Identity", {}, {"shape"}),
      plain(NodeType::Graph, "NIRGraph", {})};
  return traits;
}

std::optional<NodeType> nodeTypeNamed(llvm::StringRef name) {
  for (const NodeTraits &traits : allNodeTraits())
    if (traits.name == name)
      return traits.type;
  return std::nullopt;
}

size_t Node::windowAxes() const {
  if (type == NodeType::Conv1d)
    return 1;
  return isConv() || isPool() ? 2 : 0;
}

bool Node::hasNonZero(const std::string &field) const {
  const auto found = fields.find(field);
  return found != fields.end() &&
         llvm::any_of(found->second.values, [](double value) { return value != 0; });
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
