#include "compiler/reference/Scan.h"

#include "compiler/reference/ops/Views.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace snncc::reference {
namespace {

template <typename Real> class State final : public Node<Real> {
public:
  State(const Node<Real> &layer, StringRef variable) : layer(layer), variable(variable) {}

  void step(Node<Real>::Inputs /*inputs*/, Node<Real>::Output output) override {
    layer.readState(variable, output);
  }

private:
  const Node<Real> &layer;
  StringRef variable;
};

template <typename Real>
LogicalResult verifyCounts(Operation &op, ArrayRef<Real> frame, int64_t sample, int64_t step) {
  if (snn::frameTypeOf(op.getResult(0)).getKind() != snn::ValueKind::Counts)
    return success();
  const bool isSum = !isa<snn::CellOp, snn::NeuronOpInterface>(op);
  const int64_t largest = isSum ? snn::kLargestCountSum : snn::kLargestCount;
  const auto bad = llvm::find_if(frame, [&](Real count) { return count < 0 || count > largest; });
  // A layer of which only the state is read passes no count on.
  if (bad == frame.end() || llvm::all_of(op.getUsers(), llvm::IsaPred<snn::StateOp>))
    return success();

  InFlightDiagnostic error = op.emitError();
  if (isSum)
    error << "a sum";
  else
    error << "layer '" << op.getAttrOfType<StringAttr>("name").getValue() << "'";
  error << " gives a count of " << toInt32(*bad) << " at sample " << sample << ", step " << step
        << ", neuron " << bad - frame.begin();
  error.attachNote() << "its counts must lie from 0 to " << largest;
  return error;
}

} // namespace

template <typename Real> NodePtr<Real> makeNode(Operation *op, const Context<Real> &context) {
  return llvm::TypeSwitch<Operation *, NodePtr<Real>>(op)
      .Case([&](snn::AddOp) { return makeAdd<Real>(); })
      .Case([&](snn::LinearOp linear) { return makeLinear(linear, context); })
      .Case([&](snn::MatmulOp matmul) { return makeMatmul<Real>(matmul); })
      .Case([&](snn::ConvOp conv) { return makeConv(conv, context); })
      .Case([&](snn::SumPoolOp pool) { return makeSumPool<Real>(pool); })
      .Case([&](snn::MaxPoolOp pool) { return makeMaxPool<Real>(pool); })
      .Case([&](snn::SumOp sum) { return makeSum<Real>(sum); })
      .Case([&](snn::MeanOp mean) { return makeMean<Real>(mean); })
      .Case([&](snn::MaxOp max) { return makeMax<Real>(max); })
      .Case([&](snn::SoftmaxOp softmax) { return makeSoftmax<Real>(softmax); })
      .Case([&](snn::LayerNormOp norm) { return makeLayerNorm(norm, context.parameters); })
      .Case([&](snn::BatchNormOp norm) { return makeBatchNorm(norm, context.parameters); })
      .Case([&](snn::DelayOp delay) { return makeDelay(delay, context); })
      .Case([&](snn::DelayedLinearOp linear) { return makeDelayedLinear(linear, context); })
      .Case([&](snn::ReshapeOp) { return std::make_unique<Slice<Real>>(0); })
      .Case([&](snn::SliceOp slice) { return std::make_unique<Slice<Real>>(slice.getFirst()); })
      .Case([&](snn::ConcatOp) { return std::make_unique<Concat<Real>>(); })
      .Case([&](snn::PermuteOp permute) { return std::make_unique<Permute<Real>>(permute); })
      .Case([&](snn::ChannelsLastOp move) { return std::make_unique<Permute<Real>>(move); })
      .Case([&](snn::NeuronOpInterface neuron) { return makeNeuron(neuron, context.parameters); })
      .Case([&](snn::CellOp cell) { return makeCell(cell, context.parameters); });
}

template <typename Real>
Scan<Real>::Scan(snn::ScanOp op, const DenseSet<Operation *> &needed, const Context<Real> &context)
    : scan(op) {
  const auto allocate = [&](Value frame) {
    frames[frame].resize(snn::frameTypeOf(frame).getSize());
  };
  llvm::for_each(scan.getBody()->getArguments(), allocate);
  DenseMap<Value, const Node<Real> *> makers;
  for (Operation &stepOp : scan.getBody()->without_terminator()) {
    allocate(stepOp.getResult(0));
    if (!needed.contains(&stepOp))
      continue;
    auto read = dyn_cast<snn::StateOp>(stepOp);
    nodes.emplace_back(&stepOp, read ? std::make_unique<State<Real>>(*makers.at(read.getLayer()),
                                                                     read.getVariable())
                                     : makeNode(&stepOp, context));
    makers[stepOp.getResult(0)] = nodes.back().second.get();
  }
}

template <typename Real>
LogicalResult Scan<Real>::run(ValueTable<Real> &sequences, int64_t steps, int64_t sample) {
  reset();
  for (int64_t step = 0; step < steps; ++step) {
    for (const auto [argument, input] : llvm::zip_equal(scan.getInputFrames(), scan.getInputs())) {
      Values<Real> &frame = frames[argument];
      std::copy_n(sequences.at(input).begin() + step * frame.size(), frame.size(), frame.begin());
    }
    if (failed(runBody(sample, step)))
      return failure();
    for (const auto [output, yielded] :
         llvm::zip_equal(scan.getOutputs(), scan.getYield().getOutputs()))
      llvm::append_range(sequences[output], frames.at(yielded));
    carryOver();
  }
  return success();
}

template <typename Real> void Scan<Real>::reset() {
  for (const NodePtr<Real> &node : llvm::make_second_range(nodes))
    node->reset();
  for (const Value carried : scan.getCarriedFrames())
    llvm::fill(frames[carried], 0);
}

template <typename Real> LogicalResult Scan<Real>::runBody(int64_t sample, int64_t step) {
  for (const auto &[op, node] : nodes) {
    SmallVector<ArrayRef<Real>> inputs;
    for (const Value operand : op->getOperands())
      if (isa<snn::FrameType>(operand.getType()))
        inputs.push_back(frames.at(operand));
    Values<Real> &output = frames[op->getResult(0)];
    node->step(inputs, output);
    if (failed(verifyCounts(*op, node->newest(output), sample, step)))
      return failure();
  }
  return success();
}

template <typename Real> void Scan<Real>::carryOver() {
  // All are read before any is written, since a carried frame may itself be carried.
  std::vector<Values<Real>> yielded;
  for (const Value frame : scan.getYield().getCarried())
    yielded.push_back(frames.at(frame));
  for (auto [carried, frame] : llvm::zip_equal(scan.getCarriedFrames(), yielded))
    frames[carried] = std::move(frame);
}

template NodePtr<float> makeNode(Operation *, const Context<float> &);
template class Scan<float>;
template class Scan<double>;

} // namespace snncc::reference
