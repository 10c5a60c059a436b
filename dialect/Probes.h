// Probes are extra outputs of a scan that record frames inside it.
#pragma once

#include "dialect/Ops.h"

namespace snncc::snn {

/// An op with a name or a label lists in this attribute further names that `--probe` accepts.
inline constexpr llvm::StringRef kAliasesName = "snn.aliases";

/// Whether `name` is short for a node of a nested graph, as "block.lif" and "lif" are for
/// "block/lif".
inline bool isShortFor(llvm::StringRef name, llvm::StringRef path) {
  std::string dotted = path.str();
  std::ranges::replace(dotted, '/', '.');
  return dotted == name || path.ends_with(("/" + name).str());
}

/// Looks through reshapes and copies to the original frame. A probe of one serves for both.
inline mlir::Value withoutReshapes(mlir::Value frame) {
  mlir::Operation *op = frame.getDefiningOp();
  if (auto loop = llvm::dyn_cast_if_present<LoopOp>(op))
    return withoutReshapes(loop.getBody()->getTerminator()->getOperand(
        llvm::cast<mlir::OpResult>(frame).getResultNumber()));
  if (auto layer = llvm::dyn_cast_if_present<LayerOp>(op))
    op = layer.getOnlyOp();
  auto view = llvm::dyn_cast_if_present<ViewOp>(op);
  const bool isReshape = view ? view.isReshape() : llvm::isa_and_present<ReshapeOp>(op);
  return isReshape ? withoutReshapes(op->getOperand(0)) : frame;
}

struct Probe {
  mlir::Value frame;
  ProbeAttr description;
};

inline llvm::SmallVector<Probe> probesOf(ScanOp scan) {
  llvm::SmallVector<Probe> probes;
  if (const mlir::ArrayAttr descriptions = scan.getProbesAttr())
    for (const auto [frame, description] :
         llvm::zip_equal(scan.getYield().getOutputs().drop_front(), descriptions))
      probes.push_back({frame, llvm::cast<ProbeAttr>(description)});
  return probes;
}

} // namespace snncc::snn
