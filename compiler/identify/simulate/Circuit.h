// A model as the importer builds it, with its neurons and delays left open to any conventions.
#pragma once

#include "compiler/identify/Space.h"
#include "compiler/identify/simulate/Product.h"
#include "compiler/import/nir/graph/Shapes.h"
#include "dialect/Module.h"

namespace snncc::identify {

/// An op of the model's scan.
struct Part {
  enum class Kind { Input, Fixed, Neuron, Delay, OutputDelay };
  struct Source {
    size_t part;
    bool lags = false;
  };

  Kind kind;
  size_t size; // The number of values in its frame.
  llvm::SmallVector<Source, 2> sources;
  NodeMaker make;        // Only a fixed part has this.
  nir::NodeId node = 0;  // Only neurons and delays have this.
  llvm::StringRef shown; // The state variable that a neuron gives instead of its output, if any.
  bool isProduct = false;

  bool isTunable() const { return kind != Kind::Input && kind != Kind::Fixed; }
};

/// One part, or all parts of a loop. It can run over all steps before the next stage starts.
struct Stage {
  std::vector<size_t> parts;
  std::vector<size_t> tunables; // The parts that depend on conventions.
  std::vector<size_t> results;  // The parts that later stages read, or that are the output.
};

class Circuit {
public:
  /// `structure` comes from `structureOf`. Throws Error if there is no such model.
  Circuit(const Space &space, llvm::ArrayRef<nir::Conventions> structure, snn::ValueKind inputKind,
          mlir::MLIRContext &context);
  Circuit(const Circuit &) = delete;

  /// Returns null where the constructor would throw.
  static std::unique_ptr<Circuit> tryToBuild(const Space &space,
                                             llvm::ArrayRef<nir::Conventions> structure,
                                             snn::ValueKind inputKind, mlir::MLIRContext &context);

  snn::ModelOp model() const { return snn::modelIn(*module); }

  std::vector<nir::NodeShapes> shapes;
  std::vector<Part> parts; // The input is the first.
  std::vector<Stage> stages;
  size_t output = 0;

private:
  void addParts(const nir::Graph &graph, snn::ScanOp scan);
  Part partFor(mlir::Operation *op) const;
  void formStages();

  mlir::OwningOpRef<mlir::ModuleOp> module;
  reference::Parameters<float> parameters;
};

} // namespace snncc::identify
