#include "compiler/emit/Descriptor.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/emit/WeightFile.h"

using namespace mlir;

namespace snncc {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

abi::ValueKind abiKindOf(snn::ValueKind kind) {
  switch (kind) {
  case snn::ValueKind::Spikes:
    return abi::ValueKind::Spikes;
  case snn::ValueKind::Counts:
    return abi::ValueKind::Counts;
  case snn::ValueKind::Real:
    return abi::ValueKind::Real;
  }
  llvm_unreachable("unknown kind");
}

Offset<abi::Port> addPort(FlatBufferBuilder &builder, snn::SeqType type) {
  const std::vector<uint64_t> shape(type.getShape().begin(), type.getShape().end());
  return abi::CreatePortDirect(builder, abiKindOf(type.getKind()), &shape);
}

Offset<abi::CpuVariant> addVariant(FlatBufferBuilder &builder, const CpuVariant &variant) {
  const auto sizes = cpu::KernelSizes::of(*variant.kernels);
  return abi::CreateCpuVariantDirect(builder, variant.isa->name.str().c_str(),
                                     variant.isa->requiredFeatures, sizes.preparedBytes,
                                     sizes.stateBytes, sizes.scratchBytes, sizes.blockSteps);
}

} // namespace

flatbuffers::DetachedBuffer buildDescriptor(snn::ModelOp model, uint64_t signature,
                                            ArrayRef<CpuVariant> variants) {
  FlatBufferBuilder builder;
  const auto input = addPort(builder, model.getInput().getType());
  const auto output = addPort(builder, model.getOutputType());

  std::vector<Offset<abi::ArraySlot>> arrays;
  for (snn::ParamOp param : model.getOps<snn::ParamOp>())
    arrays.push_back(
        abi::CreateArraySlot(builder, elementTypeOf(param), param.getType().getNumElements()));

  std::vector<Offset<flatbuffers::String>> layers;
  for (snn::CellOp cell : countingCells(model))
    layers.push_back(builder.CreateString(cell.getName().str()));

  std::vector<Offset<abi::CpuVariant>> cpuVariants;
  for (const CpuVariant &variant : variants)
    cpuVariants.push_back(addVariant(builder, variant));

  builder.Finish(abi::CreateDescriptorDirect(builder, model.getSymName().str().c_str(),
                                             SNNCC_VERSION, "exact", signature, input, output,
                                             &arrays, &layers, &cpuVariants));
  return builder.Release();
}

} // namespace snncc
