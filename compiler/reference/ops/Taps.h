// How a window's taps meet its input and its weights.
#pragma once

#include "compiler/reference/Numbers.h"
#include "dialect/Window.h"

namespace snncc::reference {

/// Calls `visit(tap, source)`, row by row, with each input pixel that an output pixel reads.
void forEachTap(const snn::Window &window, int64_t pixel, auto visit) {
  const snn::WindowAxis &rows = window.rows;
  const snn::WindowAxis &columns = window.columns;
  for (int64_t tapRow = 0; tapRow < rows.kernel; ++tapRow)
    for (int64_t tapColumn = 0; tapColumn < columns.kernel; ++tapColumn) {
      const int64_t row = rows.source(pixel / columns.output, tapRow);
      const int64_t column = columns.source(pixel % columns.output, tapColumn);
      if (rows.contains(row) && columns.contains(column))
        visit(tapRow * columns.kernel + tapColumn, row * columns.input + column);
    }
}

/// Rearranges [out][in][taps] to [taps][in][out], which is the order of a real sum.
template <typename T> Values<T> tapsFirst(const Values<T> &weights, const snn::Window &window) {
  Values<T> matrix;
  for (int64_t tap = 0; tap < window.taps(); ++tap)
    for (int64_t in = 0; in < window.inputsPerGroup(); ++in)
      for (int64_t out = 0; out < window.outputChannels; ++out)
        matrix.push_back(weights[(out * window.inputsPerGroup() + in) * window.taps() + tap]);
  return matrix;
}

} // namespace snncc::reference
