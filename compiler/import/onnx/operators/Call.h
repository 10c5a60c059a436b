// What the rule for an ONNX operator sees of a node. Each accessor throws if the node is malformed.
#pragma once

#include "compiler/import/onnx/File.h"

#include "llvm/ADT/StringMap.h"

namespace snncc::onnx {

class Call {
public:
  /// An input that the node leaves out is null.
  Call(const proto::NodeProto &node, ArrayRef<const Tensor *> given, const File &file,
       Tensors &tensors)
      : node(node), file(file), tensors(tensors), graph(tensors.graph), given(given) {}

  bool has(size_t index) const { return index < given.size() && given[index]; }
  const Tensor &input(size_t index = 0) const;
  SmallVector<Tensor> inputs() const;

  /// These take an input that must not depend on the model's input.
  Frame constant(size_t index) const;
  Shape integers(size_t index) const;
  double number(size_t index) const;

  /// These read attributes. The first gives null if there is none of that name.
  const proto::AttributeProto *attribute(std::string_view name) const;
  int64_t integer(std::string_view name, int64_t otherwise) const;
  double real(std::string_view name, double otherwise) const;
  std::string text(std::string_view name, std::string_view otherwise) const;
  Shape list(std::string_view name, Shape otherwise = {}) const;

  /// Several lists were attributes in older versions of ONNX, and are inputs now.
  Shape integersOrList(size_t index, std::string_view name) const {
    return has(index) ? integers(index) : list(name);
  }

  const proto::NodeProto &node;
  const File &file;
  Tensors &tensors;
  Graph &graph;

private:
  ArrayRef<const Tensor *> given;
};

/// Counts a position from the front, as Python does for a negative one.
int64_t fromFront(int64_t position, int64_t count);

/// Does so for each axis, sorts them, and refuses one that comes twice.
Shape sortedAxes(Shape axes, int64_t rank);

/// Multiplies matrices, or stacks of them, as NumPy's `matmul` does.
Tensor multiply(Tensors &tensors, Tensor lhs, Tensor rhs);

/// The results of a node. Most have one.
struct Results : SmallVector<Tensor, 1> {
  Results() = default;
  Results(Tensor only) { push_back(std::move(only)); }
};

using Rules = llvm::StringMap<std::function<Results(const Call &)>>;

void addConstantRules(Rules &rules);
void addEinsumRule(Rules &rules);
void addElementwiseRules(Rules &rules);
void addIndexingRules(Rules &rules);
void addProductRules(Rules &rules);
void addReductionRules(Rules &rules);
void addResizeRule(Rules &rules);
void addShapeRules(Rules &rules);
void addWindowRules(Rules &rules);

} // namespace snncc::onnx
