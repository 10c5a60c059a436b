#include "compiler/codegen/Kernels.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

namespace snncc {
namespace {

constexpr StringRef kSizes = "snn.sizes";
constexpr StringRef kStateOffsets = "snn.state_offsets";
constexpr StringRef kLaunch = "snn.launch";

void writeNumbers(Operation *op, StringRef attribute,
                  ArrayRef<std::pair<StringRef, int64_t>> numbers) {
  Builder builder(op);
  NamedAttrList entries;
  for (const auto &[name, number] : numbers)
    entries.append(name, builder.getI64IntegerAttr(number));
  op->setAttr(attribute, entries.getDictionary(op->getContext()));
}

int64_t readNumber(Operation *op, StringRef attribute, StringRef name) {
  return op->getAttrOfType<DictionaryAttr>(attribute).getAs<IntegerAttr>(name).getInt();
}

} // namespace

KernelSizes KernelSizes::of(ModuleOp module) {
  const auto read = [&](StringRef name) { return readNumber(module, kSizes, name); };
  return {read("prepared"), read("state"), read("scratch"), read("block"),
          module->getAttrOfType<DenseI64ArrayAttr>(kStateOffsets).asArrayRef()};
}

void KernelSizes::attachTo(ModuleOp module) const {
  writeNumbers(module, kSizes,
               {{"prepared", preparedBytes},
                {"state", stateBytes},
                {"scratch", scratchBytes},
                {"block", blockSteps}});
  module->setAttr(kStateOffsets, DenseI64ArrayAttr::get(module.getContext(), stateOffsets));
}

std::optional<Launch> Launch::of(Operation *kernel) {
  if (!kernel->hasAttr(kLaunch))
    return std::nullopt;
  const auto read = [&](StringRef name) { return readNumber(kernel, kLaunch, name); };
  return Launch{read("threads"), read("shared"),    static_cast<abi::Extent>(read("extent")),
                read("group"),   read("per_group"), read("loop")};
}

void Launch::attachTo(Operation *kernel) const {
  writeNumbers(kernel, kLaunch,
               {{"threads", threadsPerBlock},
                {"shared", sharedBytes},
                {"extent", static_cast<int64_t>(extent)},
                {"group", group},
                {"per_group", threadsPerGroup},
                {"loop", loop}});
}

} // namespace snncc
