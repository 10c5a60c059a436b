// Where version 1 of weight files and saved states kept each value of a model.
//
// A weight file held, in this order:
//
//   1. The parameters that were used as written, in the model's order. A neuron's leak,
//      (1 - decay) * v_leak, counted as one that stood just before its scan.
//   2. Op by op, the tables by which values were moved, and the rearranged copies of parameters.
//
// Weights of spikes or counts gave way to three arrays for each product that read them: integers,
// scales and, if a sum could pass 32 bits, a headroom.
#pragma once

#include "compiler/upgrade/Frames.h"

namespace snncc::upgrade {

/// The bits of an array's elements.
using Words = std::vector<uint32_t>;

/// An array of format 2, and how to find it in one of version 1.
struct Piece {
  std::string key;
  mlir::RankedTensorType type;
  std::function<uint32_t(const Words &old, int64_t index)> elementAt;
};

struct Array {
  mlir::RankedTensorType type;
  /// A table has no pieces, unless it holds delays.
  std::vector<Piece> pieces;
  /// A headroom names its product, whose limbs decide whether it was stored.
  std::optional<size_t> product;
};

/// A product of spikes or counts.
struct Product {
  bool hasHeadroom(int64_t limbs) const;

  /// The key of its weights.
  std::string key;
  size_t place;
  /// The most that its inputs to one neuron can add up to.
  int64_t largestTotal;
};

/// A cell's variable, a carried frame, or the rows of a delay line.
struct StatePart {
  int64_t rows;
  int64_t elements;
  Order order;
};

struct Layout {
  /// A model with ops that version 1 lacks gets a layout that fits no file.
  static Layout of(snn::ModelOp source);

  /// `limbs` has an entry for each of `products`.
  bool isStored(const Array &array, llvm::ArrayRef<int64_t> limbs) const {
    return !array.product || products[*array.product].hasHeadroom(limbs[*array.product]);
  }

  std::vector<Array> arrays;
  /// These are in the order of their arrays.
  std::vector<Product> products;
  std::vector<StatePart> state;
};

} // namespace snncc::upgrade
