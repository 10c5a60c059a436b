#include "compiler/emit/weights/WeightFile.h"

#include "runtime/abi/WeightFormat.h"

using namespace mlir;

namespace snncc {
namespace {

constexpr size_t kElementBytes = 4;
constexpr size_t kDataAlignment = 16;

/// An upper bound on what an array takes beyond its name, shape and data.
constexpr size_t kArrayOverhead = 128;

size_t estimateBytes(const CompiledModel &compiled) {
  snn::ModelOp model = compiled.model();
  size_t bytes = model.getSymName().size() + kArrayOverhead;
  for (const std::string &line : compiled.structure)
    bytes += line.size() + kArrayOverhead;
  for (snn::ParamOp param : model.getOps<snn::ParamOp>())
    bytes += param.getType().getNumElements() * kElementBytes + param.getName().size() +
             param.getType().getRank() * sizeof(uint64_t) + kArrayOverhead;
  return bytes;
}

flatbuffers::Offset<abi::Array> addArray(flatbuffers::FlatBufferBuilder &builder,
                                         snn::ParamOp param) {
  const size_t bytes = param.getType().getNumElements() * kElementBytes;
  uint8_t *target = nullptr;
  builder.ForceVectorAlignment(bytes, 1, kDataAlignment);
  const auto data = builder.CreateUninitializedVector(bytes, &target);
  // MLIR stores a splat as one element.
  const ArrayRef<char> stored = cast<DenseElementsAttr>(*param.getValue()).getRawData();
  for (size_t offset = 0; offset < bytes; offset += stored.size())
    llvm::copy(stored, target + offset);

  const ArrayRef<int64_t> shape = param.getType().getShape();
  const auto extents = builder.CreateVectorScalarCast<uint64_t>(shape.data(), shape.size());
  const auto name = builder.CreateString(param.getName().str());
  return abi::CreateArray(builder, name, elementTypeOf(param), extents, data);
}

} // namespace

abi::ElementType elementTypeOf(snn::ParamOp param) {
  return param.getType().getElementType().isF32() ? abi::ElementType::Float32
                                                  : abi::ElementType::Int32;
}

SmallVector<snn::IntProductOp> integerProductsOf(snn::ModelOp prepared) {
  SmallVector<snn::IntProductOp> products;
  for (snn::ParamOp param : prepared.getOps<snn::ParamOp>())
    for (Operation *user : param->getUsers())
      if (auto product = dyn_cast<snn::IntProductOp>(user);
          product && product.getWeights() == param.getResult())
        products.push_back(product);
  return products;
}

FailureOr<flatbuffers::DetachedBuffer> buildWeightFile(const CompiledModel &compiled) {
  snn::ModelOp model = compiled.model();
  const size_t bytes = estimateBytes(compiled);
  if (bytes >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return emitError(model.getLoc(), "the parameters take ")
           << (bytes >> 20) << " MiB, but a weight file holds less than 2048";

  flatbuffers::FlatBufferBuilder builder(bytes);
  std::vector<flatbuffers::Offset<abi::Array>> arrays;
  for (const snn::ParamOp param : model.getOps<snn::ParamOp>())
    arrays.push_back(addArray(builder, param));
  std::vector<uint8_t> limbs;
  for (snn::IntProductOp product : integerProductsOf(model))
    limbs.push_back(product.getLimbs());
  std::vector<flatbuffers::Offset<flatbuffers::String>> structure;
  structure.reserve(compiled.structure.size());
  for (const std::string &line : compiled.structure)
    structure.push_back(builder.CreateString(line));
  const snn::BinningAttr binning = model.getBinningAttr();
  const abi::Checksum blank(0);
  abi::FinishWeightFileBuffer(
      builder, abi::CreateWeightFileDirect(builder, abi::kWeightFormatVersion, &blank,
                                           compiled.signature, model.getSymName().str().c_str(),
                                           &arrays, nameOf(compiled.precision), &limbs, &structure,
                                           binning ? binning.getText().c_str() : nullptr));

  flatbuffers::DetachedBuffer file = builder.Release();
  abi::Checksum *checksum = abi::GetMutableWeightFile(file.data())->mutable_checksum();
  checksum->mutate_crc32(abi::weightFileChecksum(
      {file.data(), file.size()}, reinterpret_cast<uint8_t *>(checksum) - file.data()));
  return file;
}

} // namespace snncc
