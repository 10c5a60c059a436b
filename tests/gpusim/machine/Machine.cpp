#include "tests/gpusim/machine/Machine.h"

#include "tests/gpusim/Error.h"
#include "tests/gpusim/machine/Block.h"
#include "tests/gpusim/machine/FloatEnvironment.h"
#include "tests/gpusim/machine/Interpreter.h"

#include <cstring>

namespace gpusim {
namespace {

bool fitsIn(Dim3 size, Dim3 limit) {
  return std::ranges::equal(size, limit, [](uint32_t n, uint32_t max) { return n && n <= max; });
}

/// Steps to the next index, x fastest. Returns false after the last.
bool advance(Dim3 &index, Dim3 size) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (++index[axis] < size[axis])
      return true;
    index[axis] = 0;
  }
  return false;
}

void addParams(Block &block, const Launch &launch) {
  for (size_t index = 0; const Variable &param : block.kernel.params) {
    Segment &segment = block.params.add(param);
    std::memcpy(segment.data(), launch.arguments[index++], param.size);
    segment.markWritten(0, param.size);
  }
}

/// Returns how many bytes the race detector must watch.
size_t addSharedVariables(Block &block, const Launch &launch) {
  size_t bytes = 0;
  for (Variable variable : block.kernel.shared) {
    if (block.sharedOffsets.empty())
      variable.size = launch.dynamicSharedBytes;
    block.shared.add(variable);
    // The offset has the same alignment within a word as the address.
    block.sharedOffsets.push_back(alignUp(bytes, 4) + variable.alignment % 4);
    bytes = block.sharedOffsets.back() + variable.size;
  }
  return bytes;
}

void addWarps(Block &block, std::vector<Row> &rows) {
  auto threads = int(volume(block.size));
  size_t rowsPerWarp = block.kernel.initialRows.size();
  block.warps.resize((threads + kWarpSize - 1) / kWarpSize);
  rows.resize(std::max(rows.size(), block.warps.size() * rowsPerWarp));
  for (int index = 0; Warp &warp : block.warps) {
    warp.rows = rows.data() + index * rowsPerWarp;
    warp.block = &block;
    warp.present = lanesWhere([&](int lane) { return index * kWarpSize + lane < threads; });
    warp.index = index++;
  }
}

void startWarp(Warp &warp, const Launch &launch) {
  const Block &block = *warp.block;
  std::ranges::copy(block.kernel.initialRows, warp.rows);
  ThreadPlace place = {.thread = block.threadIndex(warp.index, 0),
                       .blockSize = block.size,
                       .block = block.index,
                       .gridSize = launch.gridSize,
                       .warp = uint32_t(warp.index),
                       .dynamicSharedBytes = launch.dynamicSharedBytes};
  for (place.lane = 0; place.lane < kWarpSize; ++place.lane) {
    for (auto [row, valueAt] : block.kernel.specialRegisters)
      warp.rows[row][place.lane] = valueAt(place);
    advance(place.thread, block.size);
  }
  warp.paths.park({0, warp.present});
}

} // namespace

void Machine::check(const Kernel &kernel, const Launch &launch) const {
  auto refuse = [&](const auto &...why) {
    throw Error(Result::InvalidValue, "kernel ", kernel.name, ": ", why...);
  };
  const auto &[grid, block, dynamicShared, arguments] = launch;
  if (!fitsIn(grid, kMaxGridSize))
    refuse("the grid ", toString(grid), " is empty or beyond ", toString(kMaxGridSize));
  if (!fitsIn(block, kMaxBlockSize) || volume(block) > kMaxThreadsPerBlock)
    refuse("the block ", toString(block), " is empty, beyond ", toString(kMaxBlockSize),
           " or has more than ", kMaxThreadsPerBlock, " threads");
  if (kernel.maxBlockSize && volume(block) > volume(*kernel.maxBlockSize))
    refuse("the block ", toString(block), " has more threads than .maxntid ",
           toString(*kernel.maxBlockSize));
  if (kernel.requiredBlockSize && block != *kernel.requiredBlockSize)
    refuse("the block ", toString(block), " is not .reqntid ", toString(*kernel.requiredBlockSize));

  uint32_t allowed =
      kernel.maxDynamicSharedBytes.value_or(kSharedBytesWithoutOptIn - kernel.staticSharedBytes);
  if (dynamicShared > allowed)
    refuse(dynamicShared, " bytes of dynamic shared memory are more than the ", allowed,
           " allowed beside ", kernel.staticSharedBytes,
           " static ones; cuFuncSetAttribute can opt "
           "into ",
           device.sharedKibPerBlock, " KiB in all on ", device.sm);

  for (size_t index = 0; index < kernel.params.size(); ++index)
    if (!arguments || !arguments[index])
      refuse("no value is given for ", kernel.params[index].name);
}

void Machine::run(const Kernel &kernel, const Launch &launch, const AddressSpace &global,
                  Effort &effort) {
  DefaultFloatEnvironment environment;
  Block block = {.kernel = kernel,
                 .global = global,
                 .races = races,
                 .effort = effort,
                 .size = launch.blockSize,
                 .watchdog = watchdog};
  if (findsGlobalRaces)
    block.globalRaces.emplace();
  addParams(block, launch);
  size_t sharedBytes = addSharedVariables(block, launch);
  for (const Variable &variable : kernel.locals)
    block.local.add(variable, volume(block.size));
  addWarps(block, rows);

  do {
    races.startBlock(sharedBytes);
    if (block.globalRaces)
      block.globalRaces->startBlock();
    block.iterations = 0;
    block.shared.forgetContents();
    block.local.forgetContents();
    std::ranges::for_each(block.barriers, &Barrier::reset);
    for (Warp &warp : block.warps)
      startWarp(warp, launch);
    runBlock(block);
  } while (advance(block.index, launch.gridSize));
}

} // namespace gpusim
