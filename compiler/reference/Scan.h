// The time loop.
#pragma once

#include "compiler/reference/Node.h"

namespace snncc::reference {

template <typename Real> class Scan {
public:
  Scan(snn::ScanOp op, const Context<Real> &context);

  /// Takes the scan's inputs from `sequences`, and adds its outputs.
  mlir::LogicalResult run(ValueTable<Real> &sequences, int64_t steps, int64_t sample);

private:
  void reset();
  mlir::LogicalResult runBody(int64_t sample, int64_t step);
  void carryOver();

  snn::ScanOp scan;
  std::vector<NodePtr<Real>> nodes; // One for each op of the body, but for the yield.
  ValueTable<Real> frames;
};

} // namespace snncc::reference
