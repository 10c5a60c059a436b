// Runs an ONNX graph on tensors of frames, which unrolls it into nodes.
#pragma once

#include "compiler/import/Faults.h"
#include "compiler/import/onnx/operators/Call.h"

#include "llvm/ADT/StringSet.h"

namespace snncc::onnx {

/// A value is missing if an operation on the way to it was refused.
using Outcome = std::optional<Tensor>;

class Interpreter {
public:
  Interpreter(const File &file, Tensors &tensors);

  /// Runs the file's graph, and returns its outputs. An input that is not given must have a stored
  /// value. Throws an `ErrorList` with every operation that was refused.
  SmallVector<Tensor> run(const llvm::StringMap<Tensor> &inputs);

private:
  /// The values of a graph. A nested one also sees those of the graphs around it.
  struct Scope {
    const Scope *outer = nullptr;
    llvm::StringMap<Outcome> values;

    const Outcome &operator[](const std::string &name) const;
  };

  SmallVector<Outcome> runGraph(const proto::GraphProto &graph, Scope &scope);
  void runNode(const proto::NodeProto &node, Scope &scope);
  SmallVector<Outcome> applyRule(const proto::NodeProto &node, const Scope &scope);
  SmallVector<Outcome> runBranch(const Call &call, const Scope &scope);
  SmallVector<Outcome> runScan(const Call &call, const Scope &scope);
  void trackForesight(Tensor &result, ArrayRef<const Tensor *> inputs) const;
  void attempt(const Origin &origin, llvm::function_ref<void()> step);

  const File &file;
  Tensors &tensors;
  Rules rules;
  Faults faults;
  /// An unrolled loop would repeat each refusal at every step.
  llvm::StringSet<> reported;
  int64_t nodesRun = 0;
};

} // namespace snncc::onnx
