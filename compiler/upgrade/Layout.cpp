#include "compiler/upgrade/Layout.h"

#include "llvm/ADT/TypeSwitch.h"

#include <deque>

using namespace mlir;

namespace snncc::upgrade {
namespace {

using namespace snn;
using ElementAt = decltype(Piece::elementAt);

uint32_t inPlace(const Words &old, int64_t index) { return old.at(index); }

/// Reads an array with a row for each value of a frame, whose rows lay in the frame's order.
ElementAt inRowsOf(const Order &order, int64_t rowSize) {
  return [=](const Words &old, int64_t index) {
    return old.at(order[index / rowSize] * rowSize + index % rowSize);
  };
}

/// A kernel was a matrix [tap][input channel of the group][output channel].
ElementAt inKernel(const Window &window) {
  return [=](const Words &old, int64_t index) {
    const int64_t tap = index % window.taps();
    const int64_t input = index % window.depth() / window.taps();
    return old.at((tap * window.inputsPerGroup() + input) * window.outputChannels +
                  index / window.depth());
  };
}

/// Delayed synapses had a matrix for each step, with a weight in that of its delay and zeros in the
/// others. A weight of zero has thus lost its delay, which makes no difference.
uint32_t delayOfSynapse(const Words &old, int64_t synapses, int64_t index) {
  for (size_t at = index; at < old.size(); at += synapses)
    if (old[at] != 0)
      return at / synapses;
  return 0;
}

RankedTensorType typeOf(Value parameter) { return cast<RankedTensorType>(parameter.getType()); }

bool hasLeak(Operation *op) {
  auto neuron = dyn_cast<NeuronOpInterface>(op);
  return neuron && neuron.getCoefficient(Coefficient::VLeak);
}

bool delaysOutput(Operation *op) {
  auto neuron = dyn_cast<NeuronOpInterface>(op);
  return neuron && neuron.getFiringAttr() && neuron.getFiringAttr().getDelaysOutput();
}

/// What the file held for one matrix, vector or table.
struct Entry {
  struct Rounded {
    Product product;
    Array weights;
    Array scale;
    Array headroom;
  };

  std::vector<Rounded> rounded;
  /// This is absent if only products of spikes or counts read it, or nothing does.
  std::optional<Array> unrounded;
};

class ArrayLister {
public:
  ArrayLister(ModelOp source, const Frames &frames)
      : frames(frames), f32(Float32Type::get(source.getContext())),
        i32(IntegerType::get(source.getContext(), 32)) {
    for (Operation &op : source.getOps()) {
      if (auto scan = dyn_cast<ScanOp>(op)) {
        for (Operation &step : scan.getOps())
          if (hasLeak(&step))
            asWritten[step.getResult(0)] = &entries.emplace_back();
      } else if (op.getNumResults() == 1) {
        asWritten[op.getResult(0)] = &entries.emplace_back();
      }
    }
    for (const auto [index, op] : llvm::enumerate(opsByPlace(source))) {
      place = index;
      if (frames.isLive(op))
        visit(op);
    }
    reorder(source.getBody()->getTerminator()->getOperand(0), Order());
    for (ScanOp scan : source.getOps<ScanOp>())
      for (const Value carried : scan.getCarriedFrames())
        if (frames.isRead(carried))
          reorder(scan.getCarrySource(carried), frames.usualOrderOf(carried));
  }

  void moveTo(Layout &layout) && {
    for (Entry &entry : entries) {
      for (auto &[product, weights, scale, headroom] : entry.rounded) {
        headroom.product = layout.products.size();
        layout.products.push_back(product);
        layout.arrays.insert(layout.arrays.end(), {weights, scale, headroom});
      }
      if (entry.unrounded)
        layout.arrays.push_back(*entry.unrounded);
    }
  }

private:
  /// A cell's parameter, or a neuron's result where it stands for the leak, and its roles.
  struct PerNeuron {
    Value parameter;
    SmallVector<std::string, 1> roles;
  };

  void visit(Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<CellOp, ConvOp, DelayOp, DelayedLinearOp, LinearOp, NeuronOpInterface>(
            [&](auto known) { list(known); })
        .Case([&](AddOp add) { reorderAsUsual(add.getTerms()); })
        .Case<ConcatOp, SliceOp>([&](auto picking) { addTable(1, picking.getType().getSize()); })
        .Case([&](SumPoolOp pool) {
          // A sum of one real had a second tap, which added the zero that it starts from.
          const int64_t taps = pool.getWindow().taps();
          addTable(taps == 1 && pool.getType().isReal() ? 2 : taps, pool.getType().getSize());
        });
  }

  void list(CellOp cell) {
    reorderAsUsual(cell.getInputs());
    for (OpOperand &operand : cell->getOpOperands().drop_front(cell.getInputs().size()))
      addPerNeuron(cell, {operand.get(), {std::to_string(operand.getOperandNumber())}});
  }

  /// The leak came first, then each distinct coefficient, then the value that `v` starts from.
  void list(NeuronOpInterface neuron) {
    reorderAsUsual(neuron.getInput());
    if (hasLeak(neuron))
      addPerNeuron(neuron.getOutput(), {neuron.getOutput(), {"leak"}});

    const Coefficient start =
        neuron.getCoefficient(Coefficient::VStart) ? Coefficient::VStart : Coefficient::VLeak;
    SmallVector<PerNeuron> coefficients;
    std::optional<PerNeuron> initial;
    unsigned operand = 0;
    for (const NamedAttribute entry : neuron.getCoefficients()) {
      if (!isa<UnitAttr>(entry.getValue()))
        continue;
      const Value parameter = neuron->getOperand(++operand);
      const Coefficient coefficient = *symbolizeCoefficient(entry.getName());
      if (coefficient == start) {
        initial = {parameter, {std::to_string(operand)}};
      } else if (coefficient != Coefficient::VLeak) {
        auto *same = std::ranges::find(coefficients, parameter, &PerNeuron::parameter);
        if (same == coefficients.end())
          same = &coefficients.emplace_back(PerNeuron{parameter, {}});
        same->roles.push_back(std::to_string(operand));
      }
    }
    if (initial)
      coefficients.push_back(*initial);
    for (const PerNeuron &coefficient : coefficients)
      addPerNeuron(neuron.getOutput(), coefficient);
  }

  /// Spikes and counts stayed where they were, and the rows of their weights moved instead.
  void list(LinearOp linear) {
    const RankedTensorType type = linear.getWeights().getType();
    const bool isReal = linear.getInput().getType().isReal();
    const Order order = isReal ? Order() : frames.orderOf(linear.getInput());
    Entry &entry = order.isRowMajor() ? *asWritten.at(linear.getWeights()) : entries.emplace_back();
    reorder(linear.getInput(), order);
    addProduct(linear, entry, type.getShape(), inRowsOf(order, type.getShape().back()));
    addBias(linear.getBias(), "2");
  }

  /// Spikes and counts could come channels first too.
  void list(ConvOp conv) {
    const Value input = conv.getInput();
    if (frameTypeOf(input).isReal() || !frames.orderOf(input).isRowMajor())
      reorderAsUsual(input);
    const Window window = conv.getWindow();
    addProduct(conv, entries.emplace_back(), {window.depth(), window.outputChannels},
               inKernel(window));
    addBias(conv.getBias(), "2");
  }

  void list(DelayedLinearOp linear) {
    const RankedTensorType type = linear.getWeights().getType();
    const int64_t synapses = type.getNumElements();
    const int64_t rows = (linear.getLongestAttr().getInt() + 1) * type.getDimSize(0);
    addTable(1, rows);
    Array &matrix =
        addProduct(linear, entries.emplace_back(), {rows, type.getDimSize(1)},
                   [=](const Words &old, int64_t index) {
                     return old.at(delayOfSynapse(old, synapses, index) * synapses + index);
                   });
    matrix.pieces.push_back({keyOf("2"), asIntegers(type), [=](const Words &old, int64_t index) {
                               return delayOfSynapse(old, synapses, index);
                             }});
    addBias(linear.getBias(), "3");
  }

  /// The table's entries counted through the input's steps, newest first.
  void list(DelayOp delay) {
    const int64_t size = delay.getType().getSize();
    const Order order = frames.usualOrderOf(delay);
    addTable(1, size).pieces.push_back(
        {keyOf("1"), asIntegers(delay.getSteps().getType()),
         [=](const Words &old, int64_t index) -> uint32_t { return old.at(order[index]) / size; }});
  }

  /// Returns the array of the weights, which was a matrix of this shape.
  Array &addProduct(Operation *op, Entry &entry, ArrayRef<int64_t> shape, ElementAt elementAt) {
    const Value input = op->getOperand(0);
    const RankedTensorType written = typeOf(op->getOperand(1));
    if (frameTypeOf(input).isReal())
      return addPiece(entry, RankedTensorType::get(shape, f32),
                      {keyOf("1"), written, std::move(elementAt)});

    const auto whole = [&](StringRef role, int64_t size, Type element) -> Array {
      const auto type = RankedTensorType::get({size}, element);
      return {.type = type, .pieces = {{keyOf(role), type, inPlace}}};
    };
    const int64_t bound = std::max<int64_t>(1, frames.boundOf(input));
    entry.rounded.push_back(
        {.product = {keyOf("1"), place, shape.front() * bound},
         .weights = {.type = RankedTensorType::get(shape, i32),
                     .pieces = {{keyOf("1"), asIntegers(written), std::move(elementAt)}}},
         .scale = whole("scale", shape.back(), f32),
         .headroom = whole("headroom", 1, i32)});
    return entry.rounded.back().weights;
  }

  void addBias(Value bias, StringRef role) {
    if (bias)
      addPiece(*asWritten.at(bias), typeOf(bias), {keyOf(role), typeOf(bias), inPlace});
  }

  /// A parameter with several axes had a flat copy, in the order of its neurons.
  void addPerNeuron(Value neurons, const PerNeuron &use) {
    const RankedTensorType type = frameTypeOf(neurons).getParameterType();
    Entry &entry = type.getRank() == 1 ? *asWritten.at(use.parameter) : entries.emplace_back();
    for (const std::string &role : use.roles)
      addPiece(entry, type.clone({type.getNumElements()}),
               {keyOf(role), type, inRowsOf(frames.usualOrderOf(neurons), 1)});
  }

  static Array &addPiece(Entry &entry, RankedTensorType stored, Piece piece) {
    if (!entry.unrounded)
      entry.unrounded = {.type = stored};
    entry.unrounded->pieces.push_back(std::move(piece));
    return *entry.unrounded;
  }

  Array &addTable(int64_t taps, int64_t size) {
    return entries.emplace_back().unrounded.emplace(
        Array{.type = RankedTensorType::get({taps, size}, i32)});
  }

  /// Each use of a frame in another order than its own took a table.
  void reorder(Value frame, const Order &wanted) {
    if (frames.orderOf(frame) == wanted)
      return;
    const auto sequence = dyn_cast<SeqType>(frame.getType());
    addTable(1, (sequence ? sequence.getFrameType() : frameTypeOf(frame)).getSize());
  }

  void reorderAsUsual(ValueRange inputs) {
    for (const Value input : inputs)
      reorder(input, frames.usualOrderOf(input));
  }

  RankedTensorType asIntegers(RankedTensorType type) const {
    return RankedTensorType::get(type.getShape(), i32);
  }

  std::string keyOf(StringRef role) const { return (Twine(place) + "." + role).str(); }

  const Frames &frames;
  Type f32;
  Type i32;
  std::deque<Entry> entries;
  DenseMap<Value, Entry *> asWritten;
  size_t place = 0; // The place of the op being visited.
};

/// Lists the cells' variables, then the carried frames, then the delay lines.
std::vector<StatePart> listState(ModelOp source, const Frames &frames) {
  std::vector<StatePart> parts;
  const auto addAsUsual = [&](Value frame, size_t rows) {
    parts.push_back(
        {static_cast<int64_t>(rows), frameTypeOf(frame).getSize(), frames.usualOrderOf(frame)});
  };
  const auto live =
      llvm::filter_to_vector(opsByPlace(source), [&](Operation *op) { return frames.isLive(op); });
  for (Operation *op : live)
    if (isa<CellOp, NeuronOpInterface>(op))
      addAsUsual(op->getResult(0), stateNamesOf(op).size());

  for (ScanOp scan : source.getOps<ScanOp>()) {
    for (const Value carried : scan.getCarriedFrames())
      if (frames.isRead(carried))
        addAsUsual(carried, 1);
    for (Operation &op : scan.getOps())
      if (delaysOutput(&op) && frames.isRead(op.getResult(0)))
        addAsUsual(op.getResult(0), 1);
  }

  for (Operation *op : live)
    llvm::TypeSwitch<Operation *>(op).Case<DelayOp, DelayedLinearOp>([&](auto delay) {
      parts.push_back({delay.getLongestAttr().getInt(), delay.getInput().getType().getSize(),
                       frames.orderOf(delay.getInput())});
    });
  return parts;
}

} // namespace

bool Product::hasHeadroom(int64_t limbs) const {
  const int64_t largestWeight = ((int64_t{1} << 8 * limbs) - 1) / 255 * 127;
  return largestTotal > INT32_MAX / largestWeight;
}

Layout Layout::of(ModelOp source) {
  const Frames frames(source);
  Layout layout{.state = listState(source, frames)};
  ArrayLister(source, frames).moveTo(layout);
  return layout;
}

} // namespace snncc::upgrade
