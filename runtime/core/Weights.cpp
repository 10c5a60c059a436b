#include "runtime/core/Weights.h"

#include "runtime/abi/WeightFormat.h"
#include "runtime/core/Error.h"
#include "runtime/core/FloatMode.h"
#include "runtime/core/OwnPath.h"
#include "runtime/io/Text.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstring>

namespace snncc::core {
namespace {

using io::concat;

constexpr std::string_view kUseOwnFile = "use the weight file that snncc wrote with this program";

Error refusal(const std::string &path, std::string_view cause, std::string_view note) {
  return {SNNCC_ERROR_WEIGHTS, path, cause, note};
}

Error damaged(const std::string &path, std::string_view detail) {
  return refusal(path, concat("the weight file is damaged: ", detail),
                 "copy it again, or compile the model again");
}

const abi::WeightFile &parse(const std::string &path, std::span<const uint8_t> bytes) {
  if (bytes.size() < FLATBUFFERS_MIN_BUFFER_SIZE)
    throw damaged(path, "it is cut short");
  if (!abi::WeightFileBufferHasIdentifier(bytes.data()) ||
      bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    throw refusal(path, "this is not a weight file",
                  concat(kUseOwnFile, "; for other parameters, compile again with --weights"));
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!abi::VerifyWeightFileBuffer(verifier))
    throw damaged(path, "it is cut short, or its structure is broken");
  return *abi::GetWeightFile(bytes.data());
}

void checkVersionAndChecksum(const std::string &path, std::span<const uint8_t> bytes,
                             const abi::WeightFile &file) {
  const size_t checksumOffset = reinterpret_cast<const uint8_t *>(file.checksum()) - bytes.data();
  const bool isIntact = abi::weightFileChecksum(bytes, checksumOffset) == file.checksum()->crc32();
  // The version comes first, because a newer format may have another checksum.
  if (file.format_version() > abi::kWeightFormatVersion)
    throw refusal(path,
                  concat("the weight file ", isIntact ? "" : "is damaged, or ",
                         "has format version ", file.format_version(),
                         ", which is newer than this program's ", abi::kWeightFormatVersion),
                  "compile the program again with the snncc that wrote the file");
  if (!isIntact)
    throw damaged(path, "its checksum does not match");
  if (file.format_version() == 0)
    throw damaged(path, "it has no format version");
}

void checkSignature(const std::string &path, const abi::WeightFile &file,
                    const abi::Descriptor &descriptor) {
  if (file.signature() == descriptor.signature())
    return;
  const std::string theirs = io::quote(file.model_name()->string_view());
  const std::string ours = io::quote(descriptor.model_name()->string_view());
  throw refusal(path,
                concat("the weights belong to another model: a ", theirs,
                       " with a different structure or number formats than this program's ", ours),
                concat(kUseOwnFile, "; for retrained weights, see snncc --emit weights --like"));
}

std::string describeArray(abi::ElementType type, uint64_t bytes) {
  const std::string_view name = abi::EnumNameElementType(type);
  return concat(bytes, " bytes of ", name.empty() ? "an unknown type" : name);
}

uint64_t bytesOf(const abi::ArraySlot &slot) {
  switch (slot.type()) {
  case abi::ElementType::Float32:
  case abi::ElementType::Int32:
    return slot.elements() * 4;
  }
  __builtin_unreachable();
}

std::vector<const void *> findArrays(const std::string &path, const abi::WeightFile &file,
                                     const abi::Descriptor &descriptor) {
  if (file.arrays()->size() != descriptor.arrays()->size())
    throw refusal(path,
                  concat("the weight file has ", io::counted(file.arrays()->size(), "array"),
                         ", but the program takes ", descriptor.arrays()->size()),
                  kUseOwnFile);
  std::vector<const void *> arrays;
  for (const abi::Array *array : *file.arrays()) {
    const abi::ArraySlot &slot = *descriptor.arrays()->Get(arrays.size());
    if (array->type() != slot.type() || array->data()->size() != bytesOf(slot))
      throw refusal(path,
                    concat("array ", io::quote(array->name()->string_view()), " has ",
                           describeArray(array->type(), array->data()->size()),
                           ", but the program takes ", describeArray(slot.type(), bytesOf(slot))),
                    kUseOwnFile);
    arrays.push_back(array->data()->data());
  }
  return arrays;
}

Weights readWeights(const std::string &path, const abi::Descriptor &descriptor) {
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT)
    throw refusal(path, "the weight file is missing",
                  "keep the .snnw file beside the program, or name it with --weights");
  io::Bytes file;
  try {
    file = io::mapFile(path);
  } catch (const io::Error &error) {
    throw Error(SNNCC_ERROR_WEIGHTS, error);
  }
  return verifyWeights(path, std::move(file), descriptor);
}

std::optional<io::Binning> findBinning(const std::string &path, const abi::WeightFile &file,
                                       const abi::Descriptor &descriptor) {
  std::optional<io::Binning> compiled;
  if (descriptor.binning())
    compiled = io::Binning::parse(descriptor.binning()->string_view());
  if (!file.binning())
    return compiled;
  try {
    return io::Binning::parse(file.binning()->string_view(), path)
        .withClockOf(compiled.value_or(io::Binning()));
  } catch (const io::Error &error) {
    throw refusal(path, concat("the weights' binning cannot be read: ", error.cause()),
                  "compile the program again with the snncc that wrote the file");
  }
}

bool isNewer(const std::string &path, const std::string &other) {
  struct stat first{};
  struct stat second{};
  return ::stat(path.c_str(), &first) == 0 && ::stat(other.c_str(), &second) == 0 &&
         S_ISREG(first.st_mode) &&
         std::pair(first.st_mtim.tv_sec, first.st_mtim.tv_nsec) >
             std::pair(second.st_mtim.tv_sec, second.st_mtim.tv_nsec);
}

bool holdsTheSame(const std::string &path, const Weights &embedded,
                  const abi::Descriptor &descriptor) {
  try {
    const Weights beside = readWeights(path, descriptor);
    for (size_t index = 0; index < beside.arrays.size(); ++index)
      if (std::memcmp(beside.arrays[index], embedded.arrays[index],
                      bytesOf(*descriptor.arrays()->Get(index))) != 0)
        return false;
    return beside.binning == embedded.binning;
  } catch (const Error &) {
    return false;
  }
}

/// Whoever copies new weights next to a program expects it to run them.
void refuseNewerBeside(const Weights &embedded, const abi::Descriptor &descriptor) {
  std::string program;
  try {
    program = ownPath();
  } catch (const Error &) {
    return; // A program that lies in no folder has nothing beside it.
  }
  const std::string beside = program + abi::kWeightFileSuffix;
  if (isNewer(beside, program) && !holdsTheSame(beside, embedded, descriptor))
    throw refusal(beside,
                  "this is newer than the program, but the program has other weights embedded",
                  "name the file with --weights to run it, or remove it to run the embedded ones");
}

Weights findWeights(const Program &program, const char *path) {
  if (path)
    return readWeights(path, program.descriptor());
  if (program.embeddedWeights().empty())
    return readWeights(ownPath() + abi::kWeightFileSuffix, program.descriptor());
  Weights embedded =
      verifyWeights("(embedded)", {program.embeddedWeights(), nullptr}, program.descriptor());
  refuseNewerBeside(embedded, program.descriptor());
  return embedded;
}

void amplify(Weights &weights, const abi::Descriptor &descriptor, double gain) {
  const StandardFloatMode floatMode;
  for (size_t index = 0; index < weights.arrays.size(); ++index) {
    const abi::ArraySlot &slot = *descriptor.arrays()->Get(index);
    if (!slot.is_synaptic())
      continue;
    const auto *first = static_cast<const float *>(weights.arrays[index]);
    auto values = std::make_shared<std::vector<float>>(first, first + slot.elements());
    for (float &value : *values)
      value = static_cast<float>(value * (1 + gain));
    weights.arrays[index] = values->data();
    weights.amplified.push_back(std::move(values));
  }
}

} // namespace

Weights loadWeights(const Program &program, const snncc_model_options &options) {
  if (!std::isfinite(options.synaptic_gain))
    throw Error(SNNCC_ERROR_ARGUMENT, program.name(), "the synaptic gain is not finite");
  Weights weights = findWeights(program, options.weights_path);
  if (options.synaptic_gain != 0)
    amplify(weights, program.descriptor(), options.synaptic_gain);
  return weights;
}

Weights verifyWeights(const std::string &path, io::Bytes file, const abi::Descriptor &descriptor) {
  const abi::WeightFile &parsed = parse(path, file.span);
  checkVersionAndChecksum(path, file.span, parsed);
  checkSignature(path, parsed, descriptor);
  return {std::move(file),
          findArrays(path, parsed, descriptor),
          path,
          {},
          findBinning(path, parsed, descriptor)};
}

} // namespace snncc::core
