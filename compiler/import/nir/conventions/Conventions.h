// What a NIR file does not say about a node, and the settings that say it. See docs/nir.md.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

enum class Decay { Euler, Exp };
enum class Gain { Nir, One, Decay };
enum class IfGain { R, RDt, Unstated };
enum class VStart { Leak, Reset };
enum class WeightLayout { OutIn, InOut };
enum class SubgraphInput { AsWritten, Neuron };
enum class FlattenOrder { ChannelsFirst, ChannelsLast };

/// The defaults are NIR's own equations.
struct Conventions {
  std::optional<double> dt; // The unit is that of the file's time constants.
  Decay decay = Decay::Euler;
  Gain vGain = Gain::Nir;
  Gain iGain = Gain::Nir;
  snn::Fire fire = snn::Fire::Above;
  snn::Reset reset = snn::Reset::Zero;
  snn::ResetTiming resetTiming = snn::ResetTiming::Immediate;
  bool outputDelay = false;
  std::optional<double> vMin;
  WeightLayout weightLayout = WeightLayout::OutIn;
  SubgraphInput subgraphInput = SubgraphInput::AsWritten;
  FlattenOrder flattenOrder = FlattenOrder::ChannelsFirst;
  IfGain ifGain = IfGain::Unstated; // Files that follow the standard use either gain.
  VStart vStart = VStart::Leak;

  /// The timing has no effect without a reset.
  snn::ResetTiming effectiveTiming() const {
    return reset == snn::Reset::None ? snn::ResetTiming::Immediate : resetTiming;
  }

  auto operator<=>(const Conventions &) const = default;
};

/// One of the conventions, as users name it.
struct Option {
  std::string key;
  std::string expected;             // The values that it takes, in words.
  std::vector<std::string> choices; // This is empty for a numeric option.
  std::function<bool(const Node &)> affects;
  // Returns false for a bad value.
  std::function<bool(Conventions &, llvm::StringRef value)> assign;
  // Returns the value in the form that `assign` takes.
  std::function<std::string(const Conventions &)> spell;
};

llvm::ArrayRef<Option> allOptions();

/// Returns null for an unknown key.
const Option *optionNamed(llvm::StringRef key);

struct Setting {
  /// A node type, the name of a node or of a nested graph, or empty for every node.
  std::string scope;
  const Option *option;
  std::string value;

  /// Throws an Error about `file` if the key or the value is unknown.
  static Setting make(llvm::StringRef scope, llvm::StringRef key, llvm::StringRef value,
                      const std::string &file);
  /// Parses "[SCOPE:]KEY=VALUE", and throws as `make` does.
  static Setting parse(llvm::StringRef text, const std::string &file);

  std::string spelling() const;
};

/// Throws an Error about `file` if the scope is neither a type nor a name in the graph.
std::vector<NodeId> nodesInScope(const Graph &graph, llvm::StringRef scope,
                                 const std::string &file);

/// Returns each node's conventions. A later setting wins over an earlier one.
std::vector<Conventions> resolveConventions(const Graph &graph, llvm::ArrayRef<Setting> settings);

/// Whether one of `settings` gives the node a value for one of `keys`.
bool setsAny(const Graph &graph, llvm::ArrayRef<Setting> settings, NodeId id,
             llvm::ArrayRef<std::string> keys);

/// Whether the first of `settings` affects some node for which no later one overrides it.
bool firstTakesEffect(const Graph &graph, llvm::ArrayRef<Setting> settings);

} // namespace snncc::nir
