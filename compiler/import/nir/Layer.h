// Builds the ops and the parameters of one node.
#pragma once

#include "compiler/import/nir/Discretise.h"
#include "compiler/import/nir/graph/Shapes.h"

namespace snncc::nir {

/// Stands for `frame / divisor`. Average pooling is computed as a sum, and the next layer's weights
/// are divided instead. That keeps pooled spikes integers.
struct Signal {
  mlir::Value frame;
  double divisor = 1;
};

struct Builders {
  mlir::OpBuilder outside; // This inserts before the scan.
  mlir::OpBuilder inside;
};

class Layer {
public:
  Layer(const Graph &graph, NodeId id, const Conventions &conventions, const NodeShapes &shapes,
        Builders &builders);

  /// Whether `build` takes a divisor other than 1.
  bool takesDivisor() const;

  /// Throws Error if the node's numbers do not fit an f32, or would give NaN.
  Signal build(Signal input);

  /// Applies the divisor to this node's output, which gives real values.
  mlir::Value divide(Signal output);

  /// Gives a source's frame the shape that the node takes.
  mlir::Value fit(mlir::Value frame) { return reshape(frame, shapes.takes); }

  /// Makes a placeholder for an output that has not been built. Its kind is right for a node that
  /// can lag.
  mlir::Value makeStandIn();

  mlir::Location getLocation() const { return location; }

private:
  using CellBody = llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::ValueRange arguments)>;

  snn::FrameType outputType(snn::ValueKind kind) const;
  snn::FiringAttr firing() const;
  Node withFullFields() const;

  mlir::Value parameter(llvm::StringRef role, llvm::ArrayRef<int64_t> shape, const Values &values);
  mlir::Value reshape(mlir::Value frame, llvm::ArrayRef<int64_t> shape);
  mlir::Value statelessCell(snn::ValueKind kind, mlir::Value input, mlir::ValueRange parameters,
                            CellBody body);

  mlir::Value buildLinear(Signal input);
  mlir::Value buildConv(Signal input);
  Signal buildPool(Signal input);
  mlir::Value buildFlatten(mlir::Value input);
  mlir::Value buildScale(mlir::Value input);
  mlir::Value buildThreshold(mlir::Value input);
  mlir::Value buildDelay(mlir::Value input);
  template <typename NeuronOp> mlir::Value buildNeuron(mlir::Value input);

  const Graph &graph;
  const Node &node;
  Conventions conventions;
  const NodeShapes &shapes;
  mlir::OpBuilder &outside;
  mlir::OpBuilder &inside;
  mlir::Location location;
};

} // namespace snncc::nir
