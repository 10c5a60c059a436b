// Builds the scan of flat frames that snn-lower-connections puts in a model's place.
#pragma once

#include "compiler/transforms/Order.h"
#include "dialect/Ops.h"

namespace snncc {

/// A frame of the old scan, as it is held in the new one.
struct FlatFrame {
  mlir::Value value;
  Order order;

  snn::FrameType type() const { return snn::frameTypeOf(value); }
};

/// Where one tap of a gather reads: a value of one of its inputs, some steps ago.
struct Source {
  int64_t index; // In row-major order.
  size_t input = 0;
  int64_t age = 0;
};

struct Gathering {
  llvm::SmallVector<FlatFrame, 1> inputs;
  int64_t taps = 1;
  int64_t history = 0;
  /// For an output in row-major order, and a tap. Nothing stands for zero.
  std::function<std::optional<Source>(int64_t, int64_t)> sourceOf;
};

inline snn::FrameType flattened(snn::FrameType type) {
  return snn::FrameType::get(type.getContext(), type.getSize(), type.getKind());
}

/// Creates ops at the end of a scan's body, and their parameters in front of the scan.
class FlatScan : public mlir::ImplicitLocOpBuilder {
public:
  explicit FlatScan(snn::ScanOp scan)
      : ImplicitLocOpBuilder(atBlockEnd(scan.getLoc(), scan.getBody())), scan(scan) {}

  /// A parameter with the name of `like`.
  mlir::Value parameter(mlir::Value like, llvm::ArrayRef<int64_t> shape,
                        llvm::ArrayRef<float> values);

  /// `param`, flat and in `order`.
  mlir::Value perNeuron(mlir::Value param, const Order &order);

  FlatFrame gather(const Gathering &gathering, snn::FrameType result, const Order &order);

  /// `frame` in `order`, which takes a gather unless it is in that order already.
  mlir::Value reordered(const FlatFrame &frame, const Order &order);

private:
  snn::ScanOp scan;
};

} // namespace snncc
