// The geometry with which a convolution scatters its inputs into an image of sums.
//
// A stamp is the block of weights that one input adds to the image, and a slot is one pixel of a
// stamp. The anchor is the pixel at which the stamp is placed. An input's phase is its position
// modulo the stride, and selects its stamp. The image has a border that takes what falls outside
// the output, so a stamp is always whole, and its slots lie at constant offsets.
//
// If the layer has bands, the image holds the rows of one band, as if the input rows under it were
// the whole input.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "compiler/codegen/cpu/Tile.h"
#include "dialect/core/Products.h"

namespace snncc::cpu {

class StampAxis {
public:
  explicit StampAxis(const snn::WindowAxis &axis)
      : axis(axis), span((axis.kernel - 1) * axis.dilation + 1) {}

  int64_t inputs() const { return axis.input; }
  int64_t outputs() const { return axis.output; }

  /// Inputs that the stride skips all share one extra phase, whose stamp is empty.
  int64_t phases() const { return std::min(axis.stride, span + 1); }
  int64_t slots() const { return isSpreadOut() ? axis.kernel : reach() + 1; }
  /// `border` counts the image's positions before the first output, and `extent` all of them.
  int64_t border() const { return std::max<int64_t>(reach() - axis.padding / axis.stride, 0); }
  int64_t extent() const {
    const int64_t anchors = (axis.input - 1 + axis.padding) / axis.stride + 1;
    return border() + std::max(axis.output + reach(), anchors);
  }

  Expr anchorOf(Expr input) const { return (input + axis.padding) / axis.stride + border(); }
  Expr phaseOf(Expr input) const {
    return min((input + axis.padding) % axis.stride, input.like(phases() - 1));
  }
  /// Returns how far before the anchor a slot lies.
  Expr distanceOf(Expr slot) const { return isSpreadOut() ? distanceOfTap(slot) : slot; }

  Expr phaseOfTap(Expr tap) const { return tap * axis.dilation % axis.stride; }
  Expr slotOfTap(Expr tap) const { return isSpreadOut() ? tap : distanceOfTap(tap); }
  /// Whether a slot holds a tap of the kernel, rather than zeros.
  Expr holdsTap(Expr phase, Expr slot) const {
    const Expr offset = distanceOf(slot) * axis.stride + phase;
    return (offset % axis.dilation == 0) & (offset < span);
  }

private:
  bool isSpreadOut() const { return axis.dilation > axis.stride; }
  int64_t reach() const { return (span - 1) / axis.stride; }
  Expr distanceOfTap(Expr tap) const { return tap * axis.dilation / axis.stride; }

  snn::WindowAxis axis;
  int64_t span;
};

/// Which stamp an input takes, and where it goes.
struct Placement {
  Expr channel;
  Expr rowPhase, columnPhase;
  Expr anchorRow, anchorColumn;
};

/// The rows of the output that an image holds.
struct Band {
  Expr firstRow;
  /// The last band may have fewer than the image.
  Expr rows;
};

struct Stamps {
  explicit Stamps(mlir::Operation *product);

  llvm::SmallVector<int64_t> weightShape() const;
  llvm::SmallVector<int64_t> imageShape() const;

  Band band(Expr index) const;
  int64_t bandPixels() const { return rows.outputs() * columns.outputs(); }
  /// Returns the first input row under a band. It is negative in the padding.
  Expr topOf(const Band &band) const;

  Placement place(Expr input, const Band &band) const;
  void forEachSlot(Code &code, llvm::function_ref<void(Expr row, Expr column)> body) const;
  /// Returns the position of the image on which a slot falls.
  Array under(const Array &image, const Placement &at, Expr row, Expr column) const;
  /// Returns the position of the image that holds an output pixel, counted within its band.
  Array pixelOf(const Array &image, Expr pixel) const;

  mutable snn::ProductOp product;
  snn::Window window;
  bool isBanded;
  StampAxis rows;
  StampAxis columns;
  /// The number of sums in a pixel of the image, and of weights in a slot of a stamp.
  int64_t pixelWidth;
  int64_t slotWidth;
  /// If no tile spans two pixels, the layer takes its sums straight from the image.
  bool tilesLieInPixels;
};

} // namespace snncc::cpu
