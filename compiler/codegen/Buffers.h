// The scratch memory of stored frames: a schedule asks for it, one pass assigns it, and lowering
// reads the offsets.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

inline constexpr llvm::StringRef kBuffersName = "buffers";

/// The op that lists a stored frame's buffers: its layer, or for the input the scan.
inline mlir::Operation *ownerOf(mlir::Value frame) {
  return frame.getDefiningOp() ? frame.getDefiningOp() : frame.getParentBlock()->getParentOp();
}

inline llvm::SmallVector<snn::BufferAttr> buffersOf(mlir::Value frame) {
  const auto buffers = ownerOf(frame)->getAttrOfType<mlir::ArrayAttr>(kBuffersName);
  if (!buffers)
    return {};
  return llvm::to_vector(buffers.getAsRange<snn::BufferAttr>());
}

/// Takes the bytes for each use.
inline void askForBuffers(mlir::Value frame,
                          llvm::ArrayRef<std::pair<snn::BufferUse, int64_t>> sizes) {
  llvm::SmallVector<mlir::Attribute> buffers;
  for (const auto [use, bytes] : sizes)
    if (bytes > 0)
      buffers.push_back(snn::BufferAttr::get(frame.getContext(), use, bytes, std::nullopt));
  ownerOf(frame)->setAttr(kBuffersName, mlir::ArrayAttr::get(frame.getContext(), buffers));
}

/// What snn-assign-buffers does. A schedule calls it to learn what a choice would take.
void assignBuffers(snn::ScanOp scan);

/// Zero until the buffers are assigned.
inline int64_t offsetOf(mlir::Value frame, snn::BufferUse use) {
  for (const snn::BufferAttr buffer : buffersOf(frame))
    if (buffer.getUse() == use)
      return buffer.getOffset().value_or(0);
  return 0;
}

} // namespace snncc
