#include "compiler/emit/text/EditableModel.h"

#include "dialect/Module.h"
#include "runtime/support/Error.h"
#include "runtime/support/OutputFile.h"
#include "runtime/support/Text.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir;

namespace snncc {
namespace {

constexpr std::string_view kTextExtension = ".mlir";

using Arrays = std::map<std::string, DenseElementsAttr>;

/// A parameter keeps its name unless a different array has it, or safetensors cannot hold it.
Arrays takeValues(snn::ModelOp model) {
  Arrays arrays;
  for (snn::ParamOp param : model.getOps<snn::ParamOp>()) {
    const auto values = cast<DenseElementsAttr>(param.getValueAttr());
    const std::string stem = llvm::json::isUTF8(param.getName())
                                 ? param.getName().str()
                                 : llvm::json::fixUTF8(param.getName());
    std::string name = stem;
    for (int copy = 2;
         name == "__metadata__" || arrays.try_emplace(name, values).first->second != values; ++copy)
      name = fmt::format("{}.{}", stem, copy);
    param.setName(name);
    param.removeValueAttr();
  }
  return arrays;
}

/// Parameters are f32 or i32.
int64_t byteCount(DenseElementsAttr values) { return values.getNumElements() * 4; }

std::string safetensorsHeader(const Arrays &arrays) {
  llvm::json::Object entries;
  int64_t offset = 0;
  for (const auto &[name, values] : arrays) {
    entries[name] =
        llvm::json::Object{{"dtype", values.getElementType().isF32() ? "F32" : "I32"},
                           {"shape", llvm::json::Array(values.getType().getShape())},
                           {"data_offsets", llvm::json::Array{offset, offset + byteCount(values)}}};
    offset += byteCount(values);
  }
  std::string header;
  llvm::raw_string_ostream(header) << llvm::json::Value(std::move(entries));
  header.resize(llvm::alignTo(header.size(), 8), ' '); // The padding aligns the arrays.
  return header;
}

void writeSafetensors(const Arrays &arrays, OutputFile &file) {
  const std::string header = safetensorsHeader(arrays);
  std::array<uint8_t, 8> length{};
  llvm::support::endian::write64le(length.data(), header.size());
  file.write(length);
  file.write(header);
  for (const auto &[name, values] : arrays) {
    std::string bytes;
    while (std::ssize(bytes) < byteCount(values)) // A splat stores its value once.
      bytes.append(values.getRawData().begin(), values.getRawData().end());
    file.write(bytes);
  }
}

/// Returns the layer's name, or else the name of the op's NIR node followed by the op's mnemonic.
std::string resultNameOf(Operation *op) {
  if (const auto name = op->getAttrOfType<StringAttr>("name"))
    return name.str();
  const StringRef mnemonic = op->getName().stripDialect();
  const auto node = dyn_cast<NameLoc>(op->getLoc());
  if (!node || isa<snn::CellOp>(op->getParentOp()))
    return mnemonic.str();
  return (node.getName().getValue() + "." + mnemonic).str();
}

/// Returns "beta" for the parameter "lif1.beta", and for what is computed from it.
std::string roleOf(Value tensor) {
  if (auto param = tensor.getDefiningOp<snn::ParamOp>()) {
    StringRef name = param.getName();
    name.consume_back(".derived");
    return name.substr(name.rfind('.') + 1).str();
  }
  for (const Value operand : llvm::reverse(tensor.getDefiningOp()->getOperands()))
    if (operand.getDefiningOp()->getNumOperands() > 0 || operand.getDefiningOp<snn::ParamOp>())
      return roleOf(operand);
  return "param";
}

/// The printer takes a value's name from its location, and makes it legal and unique.
void nameValues(snn::ModelOp model) {
  const auto name = [&](Value value, std::string text) {
    std::ranges::replace(text, '/', '.'); // The printer would spell a slash in hexadecimal.
    value.setLoc(NameLoc::get(StringAttr::get(model.getContext(), text)));
  };
  name(model.getInput(), "input");
  for (snn::ScanOp scan : model.getOps<snn::ScanOp>()) {
    for (const Value frame : scan.getInputFrames())
      name(frame, "x");
    for (const Value frame : scan.getCarriedFrames()) {
      Operation *source = scan.getCarrySource(frame).getDefiningOp();
      name(frame, source ? resultNameOf(source) + ".previous" : "previous");
    }
  }
  model.walk([&](Operation *op) {
    if (op->getNumResults() > 0)
      name(op->getResult(0), resultNameOf(op));
  });
  model.walk([&](snn::CellOp cell) {
    for (const Value input : cell.getInputArguments())
      name(input, "in");
    for (const auto [argument, tensor] :
         llvm::zip_equal(cell.getParamArguments(), cell.getParams()))
      name(argument, roleOf(tensor));
    for (const auto [variable, before, after] : llvm::zip_equal(
             snn::stateNamesOf(cell), cell.getStateArguments(), cell.getNext().getState())) {
      name(before, variable.str());
      if (after.getDefiningOp())
        name(after, variable.str() + ".next");
    }
  });
}

} // namespace

std::string parameterPathFor(const std::string &textPath) {
  if (!hasExtension(textPath, kTextExtension))
    throw Error(textPath, "--emit mlir writes a model, whose name must end in .mlir");
  return textPath.substr(0, textPath.size() - kTextExtension.size()) + ".safetensors";
}

/// The safetensors package and other writers put "dtype" first in an entry. Ours sorts the keys.
bool isEmittedParameterFile(StringRef contents) {
  constexpr size_t kLengthBytes = 8;
  if (contents.size() < kLengthBytes)
    return false;
  const StringRef header =
      contents.substr(kLengthBytes, llvm::support::endian::read64le(contents.data()));
  const llvm::Regex entries(
      R"(^\{("([^"\]|\\.)*":)"
      R"(\{"data_offsets":\[[0-9,]+],"dtype":"[FI]32","shape":\[[0-9,]*]},?)*} *$)");
  return entries.match(header);
}

void writeEditableModel(snn::ModelOp source, const std::string &textPath) {
  const std::string parameterPath = parameterPathFor(textPath);
  OutputFile textFile(textPath);
  OutputFile parameterFile(parameterPath);

  // The printer falls back to the generic form for a model outside a module.
  OwningOpRef<ModuleOp> module = source->getParentOfType<ModuleOp>().clone();
  snn::ModelOp model = snn::modelIn(*module);
  writeSafetensors(takeValues(model), parameterFile);
  model.setWeights(llvm::sys::path::filename(parameterPath));
  nameValues(model);

  std::string text;
  llvm::raw_string_ostream stream(text);
  model->print(stream, OpPrintingFlags().useLocalScope().printNameLocAsPrefix());
  textFile.write(text + "\n");

  OutputFile::commitTogether({&parameterFile, &textFile});
}

} // namespace snncc
