// Code that lists the neurons of a frame that are not zero.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// A growing list of indices. It needs room for a vector past its end.
class IndexList {
public:
  IndexList(const Array &entries, Expr start) : entries(entries.unaligned()), next(start) {}

  /// Appends `first` plus the position of each set bit among the lowest `width` of `bits`.
  void append(Expr bits, Expr first, int64_t width) const;
  void appendIf(Expr condition, Expr index) const;
  Expr end() const { return next.get(); }

private:
  Array entries;
  Variable next;
};

/// The events of one row, which follow those of the rows before.
class EventList {
public:
  explicit EventList(const FrameRow &row);

  /// Appends the events of a vector of neurons that has just been computed.
  void append(Expr neuron, Expr values) const;
  /// Appends the events of up to one word of neurons from the stored row.
  void appendStored(Expr neuron, int64_t width) const;
  /// Records that the i32 `count` was added to a neuron, and lists the neuron if `isFirst`.
  void add(Expr neuron, Expr isFirst, Expr count) const;
  void close() const;

private:
  const FrameRow &row;
  IndexList indices;
  /// `total` sums the appended vectors lane by lane, and `routedTotal` the counts given to `add`.
  Variable total;
  Variable routedTotal;
};

/// Emits body(neuron, width) for the words of a row that has an event list. It may skip whole words
/// for which isBusy(neuron) is false.
void forEachBusyWord(const FrameRow &row, llvm::function_ref<Expr(Expr)> isBusy,
                     llvm::function_ref<void(Expr, int64_t)> body);

/// Appends the nonzero neurons of a range to `list`. `busyWords` is working memory for an i32 for
/// each word that the range touches, and a vector more.
void listNonzeros(const FrameRow &row, Range neurons, const Array &busyWords,
                  const IndexList &list);

/// Lists the events of a stored row, if its frame has a list.
void listEvents(const FrameRow &row);

} // namespace snncc::cpu
