#include "compiler/driver/ReferenceCommand.h"

#include "compiler/driver/Diagnostics.h"
#include "compiler/reference/Interpreter.h"
#include "runtime/io/NpyWriter.h"

using namespace mlir;

namespace snncc {
namespace {

io::Port portOf(snn::SeqType type) {
  io::Port port{.kind = io::ValueKind::Real, .shape = type.getShape().vec()};
  if (type.getKind() == snn::ValueKind::Spikes)
    port.kind = io::ValueKind::Spikes;
  else if (type.getKind() == snn::ValueKind::Counts)
    port.kind = io::ValueKind::Counts;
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
  Results(const ReferenceOptions &options, const io::InputFile &input, snn::FrameType frame)
      : readout(options.readout), timeFirst(options.format.layout == io::Layout::TimeFirst),
        samples(input.samples()), frameSize(frame.getSize()),
        file(options.outputPath, shapeFor(input.steps(), frame)) {}

  void write(int64_t sample, std::span<const double> sequence) {
    const std::vector<float> values = reference::readOut(sequence, frameSize, readout);
    if (!timeFirst) {
      file.writeAt(sample * std::ssize(values), values);
      return;
    }
    for (int64_t step = 0; step * frameSize < std::ssize(values); ++step)
      file.writeAt((step * samples + sample) * frameSize,
                   std::span(values).subspan(step * frameSize, frameSize));
  }

  void commit() { file.commit(); }

private:
  io::Shape shapeFor(int64_t steps, snn::FrameType frame) const {
    io::Shape shape = {samples};
    if (readout == reference::Readout::Steps)
      shape.insert(timeFirst ? shape.begin() : shape.end(), steps);
    llvm::append_range(shape, frame.getShape());
    return shape;
  }

  reference::Readout readout;
  bool timeFirst;
  int64_t samples;
  int64_t frameSize;
  io::NpyWriter file;
};

} // namespace

LogicalResult runReference(const ReferenceOptions &options) {
  for (const std::string &source : {options.model.path, options.inputPath})
    if (io::isSameFile(source, options.outputPath))
      throw io::Error(options.outputPath, "the output would replace a file that is being read",
                      "give -o another name");

  MLIRContext context(MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  OwningOpRef<ModuleOp> module = importModel(options.model, context);
  if (!module)
    return failure();
  snn::ModelOp model = *module->getOps<snn::ModelOp>().begin();
  const auto interpreter = reference::Interpreter::create(
      model, options.exact ? reference::Arithmetic::Exact : reference::Arithmetic::Float64,
      options.precision);
  if (!interpreter)
    return failure();

  const io::Port port = portOf(model.getInput().getType());
  io::InputFile input(options.inputPath, port, options.format);
  Results results(options, input, model.getOutputType().getFrameType());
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
