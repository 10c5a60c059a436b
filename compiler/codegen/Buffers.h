// The scratch memory of stored frames: a schedule asks for it, one pass assigns it, and lowering
// reads the offsets.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

inline constexpr llvm::StringRef kBuffersName = "buffers";

/// Returns the op that lists a stored frame's buffers: its layer, or the scan for the input.
inline mlir::Operation *ownerOf(mlir::Value frame) {
  return frame.getDefiningOp() ? frame.getDefiningOp() : frame.getParentBlock()->getParentOp();
}

inline llvm::SmallVector<snn::BufferAttr> buffersOf(mlir::Value frame) {
  const auto buffers = ownerOf(frame)->getAttrOfType<mlir::ArrayAttr>(kBuffersName);
  if (!buffers)
    return {};
  return llvm::to_vector(buffers.getAsRange<snn::BufferAttr>());
}

/// Lists on the frame's owner a buffer of the given bytes for each use, still without an offset.
inline void askForBuffers(mlir::Value frame,
                          llvm::ArrayRef<std::pair<snn::BufferUse, int64_t>> sizes) {
  llvm::SmallVector<mlir::Attribute> buffers;
  for (const auto [use, bytes] : sizes)
    if (bytes > 0)
      buffers.push_back(snn::BufferAttr::get(frame.getContext(), use, bytes, std::nullopt));
  ownerOf(frame)->setAttr(kBuffersName, mlir::ArrayAttr::get(frame.getContext(), buffers));
}

/// Does the work of snn-assign-buffers. A schedule calls it to learn how much memory a choice
/// takes.
void assignBuffers(snn::ScanOp scan);

/// Returns the buffer's offset in scratch memory, which is zero until buffers are assigned.
inline int64_t offsetOf(mlir::Value frame, snn::BufferUse use) {
  for (const snn::BufferAttr buffer : buffersOf(frame))
    if (buffer.getUse() == use)
      return buffer.getOffset().value_or(0);
  return 0;
}

} // namespace snncc
