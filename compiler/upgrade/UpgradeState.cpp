#include "compiler/emit/weights/Structure.h"
#include "compiler/upgrade/OldSignature.h"
#include "compiler/upgrade/Upgrade.h"
#include "runtime/abi/StateFormat.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"

using namespace mlir;

namespace snncc::upgrade {
namespace {

using abi::StateChecksum;
using abi::StateHeader;

Error damaged(const std::string &path) {
  return {path, "the saved state is damaged", "use another copy of it, or start afresh"};
}

StateChecksum checksumOf(std::span<const uint8_t> state) {
  return crcOf(state.first(state.size() - sizeof(StateChecksum)));
}

StateHeader checkedHeader(const std::string &path, std::span<const uint8_t> state) {
  if (state.size() < sizeof(StateHeader) + sizeof(StateChecksum))
    throw damaged(path);
  StateHeader header{};
  StateChecksum checksum = 0;
  std::memcpy(&header, state.data(), sizeof(header));
  std::memcpy(&checksum, state.last(sizeof(checksum)).data(), sizeof(checksum));
  if (header.version > abi::kStateFormatVersion)
    throw Error(path, "the saved state is damaged, or is of a newer format than this snncc's",
                "use the snncc whose program saved it");
  if (header.version == 0 || header.bytes != state.size() || checksum != checksumOf(state))
    throw damaged(path);
  return header;
}

uint64_t signatureFor(snn::ModelOp source, const Layout &layout, Precision precision) {
  NumberFormats formats{.precision = precision};
  for (const Product &product : layout.products)
    formats.limbs[product.key] = NumberFormats::usualLimbs(precision);
  return stateSignatureOf(structureOf(source), formats);
}

std::optional<Precision> precisionOfCurrent(const StateHeader &header, snn::ModelOp source,
                                            const Layout &layout) {
  for (const Precision precision : {Precision::Exact, Precision::Int8, Precision::F16})
    if (header.signature == signatureFor(source, layout, precision))
      return precision;
  return std::nullopt;
}

/// Puts each frame of each sample into row-major order.
void reorderValues(const std::string &path, std::span<const uint8_t> old, uint64_t samples,
                   snn::ModelOp source, const Layout &layout, std::span<uint8_t> upgraded) {
  const size_t stepsAndSummary =
      2 * sizeof(uint64_t) + source.getOutputType().getFrameType().getSize() * sizeof(double);
  size_t sampleBytes = stepsAndSummary;
  for (const StatePart &part : layout.state)
    sampleBytes += part.rows * part.elements * sizeof(float);
  if (samples > (old.size() - sizeof(StateHeader) - sizeof(StateChecksum)) / sampleBytes)
    throw damaged(path);

  size_t row = sizeof(StateHeader);
  for (uint64_t sample = 0; sample < samples; ++sample) {
    row += stepsAndSummary;
    for (const auto &[rows, elements, order] : layout.state)
      for (int64_t age = 0; age < rows; ++age, row += elements * sizeof(float))
        for (int64_t index = 0; index < elements; ++index)
          std::memcpy(&upgraded[row + index * sizeof(float)],
                      &old[row + order[index] * sizeof(float)], sizeof(float));
  }
}

} // namespace

bool isSavedState(const Bytes &bytes) {
  return bytes.text().starts_with(
      std::string_view(abi::kStateMagic.data(), abi::kStateMagic.size()));
}

UpgradedState upgradeState(const std::string &path, std::span<const uint8_t> old,
                           snn::ModelOp source, ArrayRef<std::string> likelyWide) {
  StateHeader header = checkedHeader(path, old);
  const Layout layout = Layout::of(source);
  UpgradedState state{.bytes = {old.begin(), old.end()},
                      .wasCurrent = header.version == abi::kStateFormatVersion};
  const std::optional<Precision> precision =
      state.wasCurrent ? precisionOfCurrent(header, source, layout)
                       : findPrecision(header.signature, source, layout, likelyWide);
  if (!precision)
    throw Error(path, "the saved state belongs to another model, with a different structure",
                kNameItsModel);
  if (!layout.products.empty())
    state.precision = precision;
  if (state.wasCurrent)
    return state;

  reorderValues(path, old, header.samples, source, layout, state.bytes);
  header.version = abi::kStateFormatVersion;
  header.signature = signatureFor(source, layout, *precision);
  std::memcpy(state.bytes.data(), &header, sizeof(header));
  const StateChecksum checksum = checksumOf(state.bytes);
  std::memcpy(&state.bytes[state.bytes.size() - sizeof(checksum)], &checksum, sizeof(checksum));
  return state;
}

} // namespace snncc::upgrade
