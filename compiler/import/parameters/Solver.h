// Runs the arithmetic on a model's parameters backwards. To get a decay of 0.9 out of
// `exp(-1 / tau)`, it sets `tau` to 9.49.
#pragma once

#include "dialect/Ops.h"

#include "llvm/ADT/MapVector.h"

#include <vector>

namespace snncc {

using Elements = std::vector<float>;

/// A tensor is *open* until all the parameters that it is computed from have values.
class Solver {
public:
  /// Starts from the constants and from the values that are written in place.
  explicit Solver(snn::ModelOp model);

  bool isOpen(mlir::Value tensor) const { return !known.contains(tensor); }

  /// `tensor` must not be open. `exp`, `log` and `tanh` are only approximated.
  const Elements &operator[](mlir::Value tensor) const { return known.find(tensor)->second; }

  /// Returns a literal's value, or the mean of a tensor's finite elements. Returns `otherwise` for
  /// null, for an open tensor, and where nothing is finite.
  double typical(mlir::OpFoldResult source, double otherwise) const;

  /// Gives finite values to the open parameters behind `tensor`, such that it holds `wanted`. Where
  /// the arithmetic rules an element out, as a clip may, it holds what the arithmetic makes of it.
  void solve(mlir::Value tensor, Elements wanted);

  /// `rollBack` opens again all that was solved since `checkpoint`.
  size_t checkpoint() const { return known.size(); }
  void rollBack(size_t checkpoint);

private:
  /// Also computes every tensor that was waiting for this one.
  void learn(mlir::Value tensor, Elements elements);

  llvm::MapVector<mlir::Value, Elements> known;
};

} // namespace snncc
