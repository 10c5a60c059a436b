// What a NIR file says, and no more: the same graph serves any conventions.
#pragma once

#include "dialect/Ops.h"
#include "runtime/formats/array/Array.h"
#include "runtime/support/Text.h"

#include <map>
#include <optional>

namespace snncc::nir {

enum class NodeType {
  Input,
  Output,
  Linear,
  Affine,
  I,
  LI,
  IF,
  LIF,
  CubaLI,
  CubaLIF,
  Conv1d,
  Conv2d,
  SumPool2d,
  AvgPool2d,
  Flatten,
  Scale,
  Threshold,
  Delay,
  Identity,
  Graph
};

struct NodeTraits {
  NodeType type;
  std::string name;
  std::vector<std::string> requiredFields;
  std::vector<std::string> optionalFields;
  std::optional<snn::NeuronForm> neuron;
};

/// The entries are in the order of NodeType.
llvm::ArrayRef<NodeTraits> allNodeTraits();
std::optional<NodeType> nodeTypeNamed(llvm::StringRef name);

/// An array in C order, without NaN.
struct Field {
  Shape shape;
  std::vector<double> values;
  std::string text; // A padding that names a rule has this instead of values.

  /// One value stands for every neuron.
  double operator[](size_t neuron) const { return values[values.size() == 1 ? 0 : neuron]; }
  auto operator<=>(const Field &) const = default;
};

/// An index into Graph::nodes.
using NodeId = size_t;

struct Node {
  std::string name; // The full path, such as "outer/inner".
  NodeType type;
  std::optional<NodeId> parent; // The nested graph that holds it.
  std::map<std::string, Field> fields;
  std::vector<std::string> unknownFields;

  const NodeTraits &traits() const { return allNodeTraits()[static_cast<size_t>(type)]; }
  bool isPort() const { return type == NodeType::Input || type == NodeType::Output; }
  bool isLinear() const { return type == NodeType::Linear || type == NodeType::Affine; }
  bool isConv() const { return type == NodeType::Conv1d || type == NodeType::Conv2d; }
  bool isPool() const { return type == NodeType::SumPool2d || type == NodeType::AvgPool2d; }
  bool isNeuron() const { return traits().neuron.has_value(); }
  bool isLeaky() const { return isNeuron() && traits().neuron->leaky; }
  bool isIntegrator() const { return isNeuron() && !isLeaky(); }
  bool isCurrentBased() const { return isNeuron() && traits().neuron->currentBased; }
  bool isSpiking() const { return isNeuron() && traits().neuron->spiking; }

  /// Whether a loop can read its output of the step before.
  bool canLag() const { return isNeuron() || type == NodeType::Threshold; }
  bool hasFieldsPerNeuron() const {
    return canLag() || type == NodeType::Scale || type == NodeType::Delay;
  }
  bool keepsShape() const { return hasFieldsPerNeuron() || type == NodeType::Identity; }
  /// Returns the number of axes along which a convolution or a pool slides, or 0 for other nodes.
  size_t windowAxes() const;

  /// Returns the name inside its own graph.
  llvm::StringRef ownName() const { return llvm::StringRef(name).substr(name.rfind('/') + 1); }
  std::string quotedName() const { return quote(name); }

  /// Returns the name of a leaky neuron's field for its membrane's time constant.
  const char *membraneTauField() const { return isCurrentBased() ? "tau_mem" : "tau"; }
  /// Whether the node has the field, with a value other than 0.
  bool hasNonZero(const std::string &field) const;
  size_t widestField() const;
};

struct Edge {
  NodeId from;
  NodeId to;
  // A lagging edge carries the previous step's frame. Files do not say so; see markLaggingEdges.
  bool lags = false;

  auto operator<=>(const Edge &) const = default;
};

/// The nodes of nested graphs are listed with the others, each after its parent. No edge touches a
/// nested graph itself: it ends at that graph's Input, or starts at its Output.
struct Graph {
  std::string path;
  std::vector<Node> nodes;
  std::vector<Edge> edges;

  /// Returns the direct children of a nested graph, or of the outermost, that pass a test.
  std::vector<NodeId> childrenOf(std::optional<NodeId> parent,
                                 llvm::function_ref<bool(const Node &)> test) const;
  std::vector<NodeId> childrenOf(std::optional<NodeId> parent, NodeType type) const;

  /// Returns text such as "'a' and 'b'".
  std::string list(llvm::ArrayRef<NodeId> ids) const;
  Error error(std::string_view cause, std::string_view note = {}) const {
    return {path, cause, note};
  }
};

} // namespace snncc::nir
