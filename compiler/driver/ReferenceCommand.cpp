#include "compiler/driver/ReferenceCommand.h"

#include "compiler/driver/Diagnostics.h"
#include "compiler/driver/Sources.h"
#include "compiler/reference/Interpreter.h"
#include "runtime/io/ResultFile.h"

using namespace mlir;

namespace snncc {
namespace {

io::Port portOf(snn::FrameType type) {
  io::Port port(io::ValueKind::Real, type.getShape().vec());
  if (type.getKind() == snn::ValueKind::Spikes)
    port.kind = io::ValueKind::Spikes;
  else if (type.getKind() == snn::ValueKind::Counts)
    port.kind = io::ValueKind::Counts;
  return port;
}

io::Port portOf(snn::SeqType type, DictionaryAttr parts) {
  io::Port port = portOf(type.getFrameType());
  if (parts)
    for (const NamedAttribute part : parts) {
      port.parts.push_back(
          portOf(cast<snn::FrameType>(cast<TypeAttr>(part.getValue()).getValue())));
      port.parts.back().name = part.getName().str();
    }
  return port;
}

std::vector<float> readSample(io::InputFile &input, io::ValueKind kind, int64_t sample) {
  const io::InputWindow window = input.read({sample, 1}, {0, input.steps()});
  const int64_t size = input.steps() * input.channels();
  if (kind == io::ValueKind::Real)
    return {window.reals(0), window.reals(0) + size};
  return {window.bytes(0), window.bytes(0) + size};
}

/// The output file, which takes one sample at a time.
class Results {
public:
  Results(const ReferenceOptions &options, const io::InputFile &input, const io::Port &port)
      : readout(options.readout), timeFirst(options.format.layout == io::Layout::TimeFirst),
        samples(input.samples()), frameSize(io::elementCount(port.shape)),
        file(options.outputPath, port, leadingAxes(input.steps())) {}

  void write(int64_t sample, std::span<const double> sequence) {
    const std::vector<float> values = reference::readOut(sequence, frameSize, readout);
    const int64_t steps = std::ssize(values) / frameSize;
    if (!timeFirst) {
      file.writeFrames(sample * steps, values);
      return;
    }
    for (int64_t step = 0; step < steps; ++step)
      file.writeFrames(step * samples + sample,
                       std::span(values).subspan(step * frameSize, frameSize));
  }

  void commit() { file.commit(); }

private:
  io::Shape leadingAxes(int64_t steps) const {
    io::Shape shape = {samples};
    if (readout == reference::Readout::Steps)
      shape.insert(timeFirst ? shape.begin() : shape.end(), steps);
    return shape;
  }

  reference::Readout readout;
  bool timeFirst;
  int64_t samples;
  int64_t frameSize;
  io::ResultFile file;
};

} // namespace

LogicalResult runReference(const ReferenceOptions &options) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  OwningOpRef<ModuleOp> module = importModel(options.model, context);
  if (!module)
    return failure();
  refuseToReplace(options.model, *module, options.outputPath);
  refuseToReplace(options.inputPath, options.outputPath);
  snn::ModelOp model = *module->getOps<snn::ModelOp>().begin();
  const auto interpreter = reference::Interpreter::create(
      model, options.exact ? reference::Arithmetic::Exact : reference::Arithmetic::Float64,
      options.precision);
  if (!interpreter)
    return failure();

  const io::Port port = portOf(model.getInput().getType(), model.getInputsAttr());
  io::InputFile input(options.inputPath, port, options.format);
  Results results(options, input, portOf(model.getOutputType(), model.getOutputsAttr()));
  for (int64_t sample = 0; sample < input.samples(); ++sample) {
    const auto output = interpreter->run(readSample(input, port.kind, sample), sample);
    if (failed(output))
      return failure();
    results.write(sample, *output);
  }
  results.commit();
  return success();
}

} // namespace snncc
