// Frames and sequences.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

ParseResult parseShapeAndKind(AsmParser &parser, SmallVectorImpl<int64_t> &shape, ValueKind &kind) {
  return failure(parser.parseLess() || parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
                 parseChoice(parser, kind, getMaxEnumValForValueKind()));
}

void printShapeAndKind(AsmPrinter &printer, ArrayRef<int64_t> shape, ValueKind kind) {
  printer << '<';
  printer.printDimensionList(shape);
  printer << " x " << stringifyValueKind(kind);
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

Type FrameType::parse(AsmParser &parser) {
  const SMLoc location = parser.getCurrentLocation();
  Shape shape;
  ValueKind kind{};
  int64_t bound = 0;
  Shape order;
  const auto parseFact = [&]() -> ParseResult {
    if (succeeded(parser.parseOptionalKeyword("bound")))
      return parser.parseInteger(bound);
    order.clear();
    return failure(parser.parseKeyword("order") ||
                   parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
                     return parser.parseInteger(order.emplace_back());
                   }));
  };
  if (parseShapeAndKind(parser, shape, kind) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseCommaSeparatedList(parseFact)) ||
      parser.parseGreater())
    return {};
  const auto type = parser.getChecked<FrameType>(location, parser.getContext(), ArrayRef(shape),
                                                 kind, bound, ArrayRef(order));
  return type ? type.withOrder(order) : type;
}

void FrameType::print(AsmPrinter &printer) const {
  printShapeAndKind(printer, getShape(), getKind());
  if (getBound())
    printer << ", bound " << getBound();
  if (!isRowMajor())
    printer << ", order " << describeShape(getOrder());
  printer << '>';
}

LogicalResult FrameType::verify(function_ref<InFlightDiagnostic()> emitError,
                                ArrayRef<int64_t> shape, ValueKind kind, int64_t bound,
                                ArrayRef<int64_t> order) {
  if (bound < 0 || bound > (kind == ValueKind::Counts ? kLargestCountSum : 0))
    return emitError() << "only counts have a bound, of at most " << kLargestCountSum;
  if (!order.empty() && !std::ranges::is_permutation(order, allAxes(std::ssize(shape))))
    return emitError() << "an order lists each axis once";
  return verifyShape(emitError, shape);
}

int64_t FrameType::getLargest() const {
  if (getKind() == ValueKind::Spikes)
    return 1;
  return getBound() ? getBound() : kLargestCountSum;
}

Shape FrameType::getStrides() const {
  const Shape order = isRowMajor() ? allAxes(getRank()) : Shape(getOrder());
  Shape strides(getRank());
  int64_t stride = 1;
  for (const int64_t axis : llvm::reverse(order)) {
    strides[axis] = getShape()[axis] == 1 ? 0 : stride;
    stride *= getShape()[axis];
  }
  return strides;
}

Type FrameType::getScalarType() const {
  if (isReal())
    return Float32Type::get(getContext());
  return IntegerType::get(getContext(), getKind() == ValueKind::Spikes ? 1 : 32);
}

FrameType FrameType::withBound(int64_t bound) const {
  return get(getContext(), getShape(), getKind(), bound, getOrder());
}

FrameType FrameType::withOrder(ArrayRef<int64_t> order) const {
  // An axis of size 1 can stand anywhere, so it keeps its own place.
  const auto isLong = [&](int64_t axis) { return getShape()[axis] > 1; };
  Shape canonical = allAxes(getRank());
  for (const auto [place, axis] :
       llvm::zip(llvm::filter_to_vector(canonical, isLong), llvm::make_filter_range(order, isLong)))
    canonical[place] = axis;
  if (llvm::is_sorted(canonical))
    canonical.clear();
  return get(getContext(), getShape(), getKind(), getBound(), canonical);
}

RankedTensorType FrameType::getParameterType() const {
  return RankedTensorType::get(getShape(), Float32Type::get(getContext()));
}

Type SeqType::parse(AsmParser &parser) {
  const SMLoc location = parser.getCurrentLocation();
  Shape shape;
  ValueKind kind{};
  if (parseShapeAndKind(parser, shape, kind) || parser.parseGreater())
    return {};
  return parser.getChecked<SeqType>(location, parser.getContext(), ArrayRef(shape), kind);
}

void SeqType::print(AsmPrinter &printer) const {
  printShapeAndKind(printer, getShape(), getKind());
  printer << '>';
}

LogicalResult SeqType::verify(function_ref<InFlightDiagnostic()> emitError, ArrayRef<int64_t> shape,
                              ValueKind /*kind*/) {
  return verifyShape(emitError, shape);
}

} // namespace snncc::snn
