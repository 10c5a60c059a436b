#include "compiler/import/parameters/Parameters.h"

#include "compiler/import/Limits.h"
#include "compiler/import/Messages.h"
#include "compiler/import/parameters/RandomWeights.h"
#include "compiler/import/parameters/Safetensors.h"
#include "runtime/formats/npy/Npz.h"

#include "mlir/IR/Matchers.h"

#include <cmath>
#include <filesystem>
#include <fnmatch.h>

using namespace mlir;

namespace snncc {
namespace {

/// A splat takes no memory here, but would in the passes.
LogicalResult checkSizes(snn::ModelOp model) {
  int64_t values = 0;
  for (Operation &op : model.getOps())
    if (isa<snn::ParamOp>(op) || matchPattern(&op, m_Constant())) {
      values += boundedCount(cast<ShapedType>(op.getResult(0).getType()).getShape());
      if (values > kMostValues)
        return emitError(op.getLoc(), "the model's parameters hold more than ")
               << kMostValues << " values";
    }
  return success();
}

LogicalResult checkValuesInPlace(snn::ModelOp model) {
  for (Operation &op : model.getOps()) {
    auto values = dyn_cast_or_null<DenseFPElementsAttr>(op.getAttr("value"));
    if (!values || !values.getElementType().isF32())
      continue;
    auto param = dyn_cast<snn::ParamOp>(op);
    for (const auto [index, value] : llvm::enumerate(values.getValues<float>()))
      if (std::isnan(value))
        return emitError(op.getLoc())
               << (param ? "parameter " + quote(param.getName()) : "this constant") << " is NaN"
               << describePosition(values.getType().getShape(), index);
  }
  return success();
}

InFlightDiagnostic errorAbout(snn::ParamOp param, const std::string &path) {
  return emitError(param.getLoc(),
                   fmt::format("parameter {} in {} ", quote(param.getName()), path));
}

LogicalResult checkShape(snn::ParamOp param, const Shape &shape, const std::string &path) {
  const Shape declared = param.getType().getShape();
  if (shape == declared || (declared.size() == 1 && boundedCount(shape) == 1))
    return success();
  InFlightDiagnostic error = errorAbout(param, path);
  error << fmt::format("has shape {}, but the model declares {}", shape, declared);
  if (declared.size() == 2 && llvm::equal(llvm::reverse(shape), declared))
    error.attachNote() << "it looks transposed; declare it as stored, and apply snn.transpose";
  return error;
}

bool fitsF32(double value) {
  return std::isfinite(static_cast<float>(value)) == std::isfinite(value);
}

bool fitsI32(double value) {
  return value >= INT32_MIN && value <= INT32_MAX && value == std::floor(value);
}

template <typename Element>
LogicalResult bindAs(snn::ParamOp param, const formats::Array &array, bool (*fits)(double)) {
  const std::vector<double> values = array.toDoubles();
  for (const auto [index, value] : llvm::enumerate(values)) {
    if (!std::isnan(value) && fits(value))
      continue;
    InFlightDiagnostic error = errorAbout(param, array.location().file);
    error << fmt::format("is {}{}", describeNumber(value), describePosition(array.shape(), index));
    if (!std::isnan(value))
      error << ", which does not fit " << param.getType().getElementType();
    return error;
  }
  // One element makes a splat, which is how it broadcasts.
  const std::vector<Element> elements(values.begin(), values.end());
  param.setValueAttr(DenseElementsAttr::get(param.getType(), ArrayRef(elements)));
  return success();
}

template <typename ArrayFile>
LogicalResult bindOne(snn::ParamOp param, const ArrayFile &file, const std::string &path) {
  const std::string name = param.getName().str();
  if (const std::vector<std::string> names = file.names(); !llvm::is_contained(names, name)) {
    emitError(param.getLoc(), fmt::format("parameter {} is missing from {}", quote(name), path))
            .attachNote()
        << suggestName(name, names);
    return failure();
  }
  const formats::Array array = file.get(name);
  if (failed(checkShape(param, array.shape(), path)))
    return failure();
  return param.getType().getElementType().isF32() ? bindAs<float>(param, array, fitsF32)
                                                  : bindAs<int32_t>(param, array, fitsI32);
}

bool holdsReals(const Safetensors &file, const std::string &name) { return file.holdsReals(name); }

bool holdsReals(const formats::Npz &file, const std::string &name) {
  using enum formats::DType;
  try {
    return llvm::is_contained({Float16, BFloat16, Float32, Float64}, file.get(name).dtype());
  } catch (const Error &) {
    return false; // People also save text and pickled settings beside their parameters.
  }
}

bool isIgnored(const std::string &name, const ModelSource &source) {
  return llvm::any_of(source.ignoredParameters, [&](const std::string &pattern) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

/// An unread float array was probably trained, so the model lacks a bias or a layer. Integer arrays
/// pass, as they are counters such as PyTorch's `num_batches_tracked`.
template <typename ArrayFile>
LogicalResult checkAllRead(snn::ModelOp model, ArrayRef<snn::ParamOp> params, const ArrayFile &file,
                           const std::string &path, const ModelSource &source) {
  std::vector<std::string> unread = file.names();
  llvm::erase_if(unread, [&](const std::string &name) {
    return llvm::any_of(params, [&](snn::ParamOp param) { return param.getName() == name; }) ||
           isIgnored(name, source) || !holdsReals(file, name);
  });
  if (unread.empty())
    return success();

  constexpr size_t kNamesInLine = 16;
  ArrayRef<std::string> rest = unread;
  const auto takeLine = [&] {
    const ArrayRef<std::string> line = rest.take_front(kNamesInLine);
    rest = rest.drop_front(line.size());
    return listNames(line);
  };
  InFlightDiagnostic error =
      emitError(fileLocation(*model.getContext(), path), "the model never reads " + takeLine());
  while (!rest.empty())
    error.attachNote() << "nor " + takeLine();
  error.attachNote() << "read each with an snn.param, or leave it out with --ignore-parameters "
                        "NAME,..., which also takes globs";
  return error;
}

template <typename ArrayFile>
LogicalResult bindAll(snn::ModelOp model, ArrayRef<snn::ParamOp> params, const std::string &path,
                      const ModelSource &source) {
  const ArrayFile file(path);
  bool allBound = true;
  for (const snn::ParamOp param : params)
    allBound &= succeeded(bindOne(param, file, path));
  return allBound ? checkAllRead(model, params, file, path, source) : failure();
}

std::string findParameterFile(snn::ModelOp model, snn::ParamOp needy, const ModelSource &source) {
  if (source.weightsPath)
    return *source.weightsPath;
  if (!model.getWeights())
    throw Error(source.path,
                fmt::format("parameter {} has no value, and the model names no parameter file",
                            quote(needy.getName())),
                "pass --weights FILE, or write weights \"FILE\" before the model's body; to try "
                "the model untrained, pass --random-weights SEED");
  if (model.getWeights()->contains('\0'))
    throw Error(source.path, "the name of the parameter file holds a null character");
  return std::filesystem::path(source.path).parent_path() / model.getWeights()->str();
}

} // namespace

LogicalResult bindParameters(snn::ModelOp model, const ModelSource &source) {
  if (failed(checkSizes(model)) || failed(checkValuesInPlace(model)))
    return failure();
  const auto unbound = llvm::filter_to_vector(
      model.getOps<snn::ParamOp>(), [](snn::ParamOp param) { return !param.getValueAttr(); });
  if (source.randomSeed) {
    drawParameters(model, *source.randomSeed);
    emitWarning(
        fileLocation(*model.getContext(), source.path),
        unbound.empty()
            ? "--random-weights has no effect: no parameter lacks a value"
            : fmt::format(
                  "the weights are random (--random-weights {}), so the outputs mean nothing",
                  *source.randomSeed));
    return success();
  }
  if (unbound.empty()) {
    if (source.weightsPath)
      throw Error(source.path, "--weights would have no effect: no parameter lacks a value",
                  "take a parameter's value out of the model to have it read from the file");
    return success();
  }

  const bool needsFile = !source.mayLackValues || source.weightsPath;
  if (!needsFile && !model.getWeights())
    return success();
  const std::string path = findParameterFile(model, unbound.front(), source);
  if (std::error_code ignored; !needsFile && !std::filesystem::exists(path, ignored))
    return success();
  if (hasExtension(path, ".npz"))
    return bindAll<formats::Npz>(model, unbound, path, source);
  if (hasExtension(path, ".safetensors"))
    return bindAll<Safetensors>(model, unbound, path, source);
  throw Error(path, "a parameter file must be .npz or .safetensors",
              "save the arrays with numpy.savez, each under its parameter's name");
}

} // namespace snncc
