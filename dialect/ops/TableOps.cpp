// The constant tables of an audio front end.
#include "dialect/Ops.h"

#include <cmath>
#include <numbers>

using namespace mlir;

namespace snncc::snn {
namespace {

/// Returns the cosine of `part / whole` turns. The angle is reduced in integers, so that the result
/// has the circle's symmetries exactly, and is 0 at a right angle.
double cosineOfTurns(int64_t part, int64_t whole) {
  part = std::abs(part) % whole;
  const int64_t quartersToRightAngle = whole - 4 * std::min(part, whole - part);
  return std::sin(std::numbers::pi / 2 * static_cast<double>(quartersToRightAngle) /
                  static_cast<double>(whole));
}

double sineOfTurns(int64_t part, int64_t whole) {
  return cosineOfTurns(4 * part - whole, 4 * whole);
}

/// A vector is a single row.
DenseElementsAttr tabulate(RankedTensorType type,
                           function_ref<double(int64_t row, int64_t column)> valueAt) {
  const int64_t columns = type.getShape().back();
  std::vector<float> values(type.getNumElements());
  for (int64_t index = 0; index < std::ssize(values); ++index)
    values[index] = static_cast<float>(valueAt(index / columns, index % columns));
  return DenseElementsAttr::get(type, ArrayRef(values));
}

int64_t binsOf(FourierBasisOp basis) { return basis.getType().getDimSize(1) / 2; }

/// The length of the transform, which is at least that of its input.
int64_t pointsOf(FourierBasisOp basis) {
  return std::max(basis.getType().getDimSize(0), 2 * (binsOf(basis) - 1));
}

/// Band `b` rises from corner `b`, peaks at the next, and has fallen at the one after that.
SmallVector<double> cornersInHertz(MelFiltersOp filters) {
  constexpr double kKnee = 700;
  const double low = std::log1p(filters.getLow().convertToDouble() / kKnee);
  const double high = std::log1p(filters.getHigh().convertToDouble() / kKnee);
  const int64_t gaps = filters.getType().getDimSize(1) + 1;
  SmallVector<double> corners;
  for (int64_t corner = 0; corner <= gaps; ++corner)
    corners.push_back(
        kKnee *
        std::expm1(std::lerp(low, high, static_cast<double>(corner) / static_cast<double>(gaps))));
  return corners;
}

} // namespace

LogicalResult HannWindowOp::verify() {
  if (getType().getRank() != 1 || getType().getDimSize(0) < 2)
    return emitOpError("gives a vector of two values or more, not ") << getType();
  return success();
}

OpFoldResult HannWindowOp::fold(FoldAdaptor /*adaptor*/) {
  return tabulate(getType(), [&](int64_t /*row*/, int64_t sample) {
    return (1 - cosineOfTurns(sample, getType().getDimSize(0))) / 2;
  });
}

LogicalResult FourierBasisOp::verify() {
  if (getType().getRank() != 2 || getType().getDimSize(0) < 1)
    return emitOpError("gives a matrix [samples, 2 * bins], not ") << getType();
  const int64_t samples = getType().getDimSize(0);
  const int64_t columns = getType().getDimSize(1);
  if (const int64_t least = 2 * (samples / 2 + 1); columns < least || columns % 2 != 0)
    return emitOpError("needs ") << least << " columns for " << samples
                                 << " samples, or a larger even number, but has " << columns;
  return success();
}

OpFoldResult FourierBasisOp::fold(FoldAdaptor /*adaptor*/) {
  const int64_t bins = binsOf(*this);
  const int64_t points = pointsOf(*this);
  return tabulate(getType(), [&](int64_t sample, int64_t column) {
    return column < bins ? cosineOfTurns(sample * column, points)
                         : sineOfTurns(-sample * (column - bins), points);
  });
}

LogicalResult MelFiltersOp::verify() {
  if (getType().getRank() != 2 || getType().getDimSize(0) < 2 || getType().getDimSize(1) < 1)
    return emitOpError("gives a matrix [bins, bands] of two bins or more, not ") << getType();
  const double low = getLow().convertToDouble();
  const double high = getHigh().convertToDouble();
  const double rate = getRate().convertToDouble();
  if (low >= 0 && low < high && high <= rate / 2 && std::isfinite(rate))
    return success();
  return emitOpError("needs two rising frequencies from 0 to half of its rate");
}

OpFoldResult MelFiltersOp::fold(FoldAdaptor /*adaptor*/) {
  const SmallVector<double> corners = cornersInHertz(*this);
  const double hertzPerBin =
      getRate().convertToDouble() / 2 / static_cast<double>(getType().getDimSize(0) - 1);
  return tabulate(getType(), [&](int64_t bin, int64_t band) {
    const double hertz = static_cast<double>(bin) * hertzPerBin;
    const double rising = (hertz - corners[band]) / (corners[band + 1] - corners[band]);
    const double falling = (corners[band + 2] - hertz) / (corners[band + 2] - corners[band + 1]);
    return std::max(0.0, std::min(rising, falling));
  });
}

} // namespace snncc::snn
