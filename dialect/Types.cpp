// Frames and sequences.
#include "dialect/Ops.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

template <typename SignalType> Type parseSignalType(AsmParser &parser) {
  const SMLoc location = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  ValueKind kind{};
  if (parser.parseLess() || parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
      parseChoice(parser, kind, getMaxEnumValForValueKind()) || parser.parseGreater())
    return {};
  return parser.getChecked<SignalType>(location, parser.getContext(), ArrayRef(shape), kind);
}

void printSignalType(AsmPrinter &printer, ArrayRef<int64_t> shape, ValueKind kind) {
  printer << '<';
  printer.printDimensionList(shape);
  printer << " x " << stringifyValueKind(kind) << '>';
}

LogicalResult verifyShape(function_ref<InFlightDiagnostic()> emitError, ArrayRef<int64_t> shape) {
  if (shape.empty())
    return emitError() << "a frame needs a size, as in <128 x spikes>";
  int64_t size = 1;
  for (const int64_t extent : shape) {
    if (extent < 1 || extent > kLargestFrame / size)
      return emitError() << "a frame holds from 1 to " << kLargestFrame << " values";
    size *= extent;
  }
  return success();
}

} // namespace

Type FrameType::parse(AsmParser &parser) { return parseSignalType<FrameType>(parser); }

void FrameType::print(AsmPrinter &printer) const {
  printSignalType(printer, getShape(), getKind());
}

LogicalResult FrameType::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<int64_t> shape, ValueKind /*kind*/) {
  return verifyShape(emitError, shape);
}

RankedTensorType FrameType::getParameterType() const {
  return RankedTensorType::get(getShape(), Float32Type::get(getContext()));
}

Type SeqType::parse(AsmParser &parser) { return parseSignalType<SeqType>(parser); }

void SeqType::print(AsmPrinter &printer) const { printSignalType(printer, getShape(), getKind()); }

LogicalResult SeqType::verify(function_ref<InFlightDiagnostic()> emitError, ArrayRef<int64_t> shape,
                              ValueKind /*kind*/) {
  return verifyShape(emitError, shape);
}

} // namespace snncc::snn
