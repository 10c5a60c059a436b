#include "compiler/import/onnx/Unroll.h"

#include "compiler/import/Limits.h"
#include "compiler/import/Messages.h"
#include "compiler/import/onnx/Interpreter.h"

namespace snncc::onnx {
namespace {

/// These stand in for sizes that the file leaves open. The steps outlast most delays.
constexpr int64_t kOpenBatch = 3;
constexpr int64_t kOpenSteps = 64;
/// With fewer steps, a start cannot be told from what is done at every step.
constexpr int64_t kFewestSteps = 3;

using Values = google::protobuf::RepeatedPtrField<proto::ValueInfoProto>;

std::vector<std::string> namesOf(const Values &values) {
  std::vector<std::string> names;
  for (const proto::ValueInfoProto &value : values)
    names.push_back(value.name());
  return names;
}

int indexOf(const Values &values, const std::string &name, std::string_view role) {
  const std::vector<std::string> names = namesOf(values);
  const auto found = llvm::find(names, name);
  if (found == names.end())
    refuse(fmt::format("--state names {}, which is no {} of the graph", quote(name), role),
           suggestName(name, names));
  return static_cast<int>(found - names.begin());
}

/// A state's places among the graph's inputs and outputs.
struct State {
  int input;
  int output;
};

std::vector<State> statesOf(const proto::GraphProto &graph, ArrayRef<std::string> pairs) {
  std::vector<State> states;
  for (const llvm::StringRef pair : pairs) {
    const auto [input, output] = pair.split('=');
    if (output.empty())
      refuse(fmt::format("--state takes IN=OUT, not {}", quote(pair)));
    states.push_back({indexOf(graph.input(), input.trim().str(), "input"),
                      indexOf(graph.output(), output.trim().str(), "output")});
  }
  return states;
}

bool isStored(const proto::GraphProto &graph, const proto::ValueInfoProto &input) {
  return llvm::any_of(graph.initializer(), [&](const proto::TensorProto &array) {
    return array.name() == input.name();
  });
}

const proto::ValueInfoProto &onlyInputOf(const proto::GraphProto &graph, ArrayRef<State> states) {
  SmallVector<const proto::ValueInfoProto *> free;
  for (const auto [index, input] : llvm::enumerate(graph.input()))
    if (!isStored(graph, input) && !std::ranges::count(states, index, &State::input))
      free.push_back(&input);
  if (free.empty())
    refuse("the graph has no input, apart from its state");
  if (free.size() > 1)
    refuse("the graph has the inputs " +
               listNames(llvm::map_to_vector(free, [](const auto *in) { return in->name(); })) +
               ", but snncc takes one",
           "if it is one step, and the others are its state, name them with --state IN=OUT,...");
  return *free.front();
}

/// `open` has the extent for each axis that the file may leave open.
Shape shapeOf(const proto::ValueInfoProto &input, llvm::function_ref<int64_t(int64_t axis)> open) {
  Shape shape;
  for (const auto &axis : input.type().tensor_type().shape().dim()) {
    shape.push_back(axis.dim_value() > 0 ? axis.dim_value() : open(std::ssize(shape)));
    if (shape.back() == 0)
      refuse(fmt::format("axis {} of the input {} has no fixed size", shape.size() - 1,
                         quote(input.name())),
             "only the batch and time may be left open");
  }
  checkShape(shape);
  return shape;
}

Element elementOf(const proto::ValueInfoProto &input) {
  return onnx::elementOf(input.type().tensor_type().elem_type());
}

/// Returns the input with a node for each step along `timeAxis`, or with one node if that is none.
Tensor makeInput(Graph &graph, const proto::ValueInfoProto &input, std::optional<int64_t> timeAxis,
                 int64_t openSteps, Shape &frameShape) {
  const int64_t batchAxis = timeAxis == 0 ? 1 : 0;
  const int64_t rank = input.type().tensor_type().shape().dim_size();
  if (rank <= std::max(batchAxis, timeAxis.value_or(0)))
    refuse(fmt::format("the input {} has {}, which leaves no room for a batch{}",
                       quote(input.name()), counted(rank, "dimension"),
                       timeAxis ? fmt::format(" and time on axis {}", *timeAxis) : ""),
           "see --time-axis");
  Tensor tensor{.element = elementOf(input)};
  tensor.shape = shapeOf(input, [&](int64_t axis) {
    return axis == batchAxis ? kOpenBatch : axis == timeAxis ? openSteps : 0;
  });
  tensor.batch = Place::of(batchAxis, tensor.shape[batchAxis]);
  for (int64_t axis = 0; axis < rank; ++axis)
    if (axis != batchAxis && axis != timeAxis)
      frameShape.push_back(tensor.shape[axis]);
  if (frameShape.empty())
    frameShape = {1};
  if (sizeOf(frameShape) > snn::kLargestFrame)
    refuse(fmt::format("a step of the input has more than {} values", snn::kLargestFrame));

  if (timeAxis) {
    const int64_t steps = tensor.shape[*timeAxis];
    if (steps < kFewestSteps || steps > kMostUnrolledSteps)
      refuse(fmt::format("the example has too {} steps: {} on axis {}, where snncc takes {} to {}",
                         steps < kFewestSteps ? "few" : "many", steps, *timeAxis, kFewestSteps,
                         kMostUnrolledSteps),
             "if time is on another axis, see --time-axis");
    tensor.list = Place::of(*timeAxis, steps);
  }
  for (int64_t step = 0; step < tensor.list.size; ++step)
    tensor.nodes.push_back(graph.input(step, frameShape).node);
  return tensor;
}

/// Runs a graph of one step again and again, and returns each of its other outputs as a sequence.
SmallVector<Tensor> runSteps(const File &file, Tensors &tensors, const proto::ValueInfoProto &input,
                             Tensor frame, const Shape &frameShape, ArrayRef<State> states) {
  const proto::GraphProto &graph = file.graph();
  llvm::StringMap<Tensor> inputs;
  for (const State &state : states)
    if (const proto::ValueInfoProto &info = graph.input(state.input); !isStored(graph, info)) {
      const Shape shape = shapeOf(info, [&](int64_t) { return frame.shape.front(); });
      inputs[info.name()] =
          tensors.broadcast(Tensor::of(tensors.graph.scalar(0), elementOf(info)), shape);
    }
  Interpreter interpreter(file, tensors);
  SmallVector<SmallVector<Tensor>> sequences(graph.output_size());
  for (int64_t step = 0; step < tensors.timeline.steps; ++step) {
    if (step > 0 && !tensors.timeline.isStill)
      frame.nodes = {tensors.graph.input(step, frameShape).node};
    inputs[input.name()] = frame;
    const SmallVector<Tensor> results = interpreter.run(inputs);
    for (const State &state : states)
      inputs[graph.input(state.input).name()] = results[state.output];
    for (const auto [sequence, result] : llvm::zip_equal(sequences, results))
      sequence.push_back(result);
  }
  return llvm::map_to_vector(sequences, [&](const auto &sequence) {
    return tensors.stack(sequence, sequence.front().rank() > 0 ? 1 : 0);
  });
}

Error foresightAt(const Origin *origin) {
  return {origin->describe(), "it looks into the future",
          "a result may depend on its own step and on earlier ones, so that it can be given while "
          "the input still arrives"};
}

void checkCausal(const Tensor &result) {
  for (const auto [step, node] : llvm::enumerate(result.nodes))
    if (node->latest > static_cast<int64_t>(step))
      throw foresightAt(result.foresight ? result.foresight : node->origin);
}

/// Returns what is wrong with a list that is no sequence, unless it proves to be a stack of totals.
std::optional<Error> doubtAbout(const std::string &name, const Tensor &result, int64_t steps) {
  if (result.list.size == steps && result.foresight)
    return foresightAt(result.foresight);
  if (result.nodes.front()->latest == result.nodes.back()->latest)
    return std::nullopt;
  return Error("",
               fmt::format("the output {} has {} for {}", quote(name),
                           counted(result.list.size, "result"), counted(steps, "step")),
               "an output has a result for each step, or one for all of them");
}

void addOutput(Unrolled &unrolled, Tensors &tensors, const std::string &name, Tensor result) {
  const auto isOwnAxis = [&](Place place) {
    return !place || result.shape[place.axis] == place.size;
  };
  const auto refuseOutput = [&](std::string_view cause, std::string_view note = {}) {
    refuse(fmt::format("the output {} {}", quote(name), cause), note);
  };
  if (llvm::all_of(result.nodes, std::mem_fn(&Node::isConstant)))
    refuseOutput("does not depend on the input",
                 "leave it out. If it is delayed, the example has too few steps to show that");
  const int64_t steps = unrolled.timeline.steps;
  const bool isSequence = tensors.spansTime(result) && result.list.size == steps;
  const std::optional<Error> doubt = isSequence ? std::nullopt : doubtAbout(name, result, steps);
  if (!isSequence)
    result = tensors.withoutList(std::move(result));
  if (!isOwnAxis(result.batch) || !isOwnAxis(result.list))
    refuseOutput("has its samples or its steps folded into another axis", "unfold them");
  if (isSequence)
    checkCausal(result);

  // In a batch of one, any axis of extent 1 can stand for the batch.
  const int64_t batchAxis =
      result.batch ? result.batch.axis : llvm::find(result.shape, 1) - result.shape.begin();
  Shape frameShape;
  llvm::json::Array axes;
  for (const auto [axis, extent] : llvm::enumerate(result.shape))
    if (static_cast<int64_t>(axis) == batchAxis)
      axes.push_back("batch");
    else if (static_cast<int64_t>(axis) == result.list.axis)
      axes.push_back("time");
    else
      axes.push_back(frameShape.emplace_back(extent));
  unrolled.axes.push_back(
      llvm::json::Object{{"name", llvm::json::fixUTF8(name)}, {"shape", std::move(axes)}});
  unrolled.outputs.push_back(
      {name, frameShape.empty() ? Shape{1} : frameShape, result.nodes, !isSequence, doubt});
}

} // namespace

Unrolled unroll(const File &file, const OnnxOptions &options, Graph &graph) {
  const std::vector<State> states = statesOf(file.graph(), options.states);
  const proto::ValueInfoProto &info = onlyInputOf(file.graph(), states);
  if (options.isStill && !options.steps)
    refuse("--time-axis none needs the number of steps", "add --steps T");
  if (!states.empty() && options.timeAxis)
    refuse("a graph of one step has no time axis", "leave out --time-axis, or --state");
  const int64_t rank = info.type().tensor_type().shape().dim_size();
  std::optional<int64_t> timeAxis;
  if (!options.isStill && states.empty())
    timeAxis = std::max<int64_t>(snn::axisFromFront(options.timeAxis.value_or(1), rank), 0);

  Unrolled unrolled;
  graph.setOrigin({.operation = "the input"});
  const int64_t openSteps = options.steps.value_or(kOpenSteps);
  const Tensor input = makeInput(graph, info, timeAxis, openSteps, unrolled.inputShape);
  unrolled.timeline = {timeAxis ? input.list.size : openSteps, options.isStill, file.isRecording()};
  if (unrolled.timeline.steps != openSteps && options.steps)
    refuse(fmt::format("--steps says {}, but the input has {}", openSteps, input.list.size));
  Tensors tensors(graph, unrolled.timeline);
  const SmallVector<Tensor> results =
      states.empty() ? Interpreter(file, tensors).run({{info.name(), input}})
                     : runSteps(file, tensors, info, input, unrolled.inputShape, states);

  // The new state is no output, unless the graph gives nothing else.
  const auto isState = [&](int index) { return std::ranges::count(states, index, &State::output); };
  const bool givesOnlyState = llvm::all_of(llvm::seq(file.graph().output_size()), isState);
  Faults faults;
  llvm::StringSet<> names;
  for (const auto [index, name] : llvm::enumerate(namesOf(file.graph().output())))
    if ((givesOnlyState || !isState(index)) && !name.empty() && names.insert(name).second)
      faults.attempt(name, [&] { addOutput(unrolled, tensors, name, results[index]); });
  faults.raise();
  require(!unrolled.outputs.empty(), "the graph has no output");
  std::ranges::sort(unrolled.outputs, {}, &UnrolledOutput::name);
  return unrolled;
}

} // namespace snncc::onnx
