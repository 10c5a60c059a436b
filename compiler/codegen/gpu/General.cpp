// The general schedule. A product outside a loop is one GEMM over all samples and steps, and the
// layer after it is one kernel that takes each neuron through the steps. In a loop, both are
// launched for each step. Joined.h has the layers in which the two share a kernel.
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/gpu/Joined.h"
#include "compiler/codegen/gpu/Schedules.h"
#include "compiler/codegen/gpu/kernels/Convolutions.h"
#include "compiler/codegen/gpu/kernels/Histories.h"
#include "compiler/codegen/gpu/kernels/Neurons.h"
#include "compiler/codegen/gpu/kernels/Ports.h"
#include "compiler/codegen/gpu/kernels/Products.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

using abi::Extent;

constexpr int64_t kThreadsPerBlock = 128;

/// A warp reuses each weight that it loads for this many tiles of rows. A loop has few rows, so
/// more warps serve it better.
constexpr int64_t kRowTilesPerWarp = 4;
constexpr int64_t kRowTilesPerWarpInLoop = 1;

/// A gathering thread computes its addresses once for this many rows.
constexpr int64_t kRowsPerGatherThread = 8;

/// One thread's work: part number `part` of the rows or samples from `first` up to `end`.
struct Share {
  Expr first;
  Expr end;
  Expr part;
};

class GeneralSchedule {
public:
  GeneralSchedule(Code &code, Operation *kernelModule, const Storage &storage)
      : code(code), kernelModule(kernelModule), storage(storage) {}

  void emit(snn::ScanOp scan) {
    emitInput(scan.getInputFrames().front());
    emitCarries("restore",
                [](const Workspace &space, const FrameLayout &layout, Expr sample, Expr index) {
                  storeVector(space.allRowsOf(layout).bytes(sample), index,
                              loadCarried(space, layout, sample, index));
                });

    int64_t loops = 0;
    for (Operation &stage : scan.getBody()->without_terminator()) {
      loop = isa<snn::LoopOp>(stage) ? ++loops : 0;
      stage.walk([&](snn::LayerOp layer) { emitLayer(layer); });
    }
    loop = 0;

    emitOutput(scan.getYield().getOutputs().front());
    emitProbes(scan.getYield().getOutputs());
    emitCarries("keep",
                [](const Workspace &space, const FrameLayout &layout, Expr sample, Expr index) {
                  const Array last = space.allRowsOf(layout).bytes(space.row(space.steps, sample));
                  storeCarried(space, layout, sample, index, loadVector(last, index));
                });
  }

private:
  /// Defines a kernel that gives each `group` of the extent to `parts` threads.
  void kernel(StringRef role, Extent extent, int64_t group, int64_t parts,
              function_ref<void(const Workspace &, const Share &)> body) {
    const std::string name = (role + "_" + Twine(kernels++)).str();
    const Launch launch{.threadsPerBlock = kThreadsPerBlock,
                        .extent = extent,
                        .group = group,
                        .threadsPerGroup = parts,
                        .loop = loop};
    defineKernel(code, kernelModule, name, launch, [&](Arguments call) {
      // In a loop, state goes through memory between the steps of a pass too.
      if (loop)
        call.resumedSamples = select(call.step == 0, call.resumedSamples, call.samples);
      const Workspace space{storage, call, call.scratch, call.samples, call.steps};
      const Expr thread = blockIndex(code) * kThreadsPerBlock + threadIndex(code);
      const Share share{thread / parts * group,
                        extent == Extent::Rows ? call.samples * call.steps : call.samples,
                        thread % parts};
      code.when(share.first < share.end, [&] { body(space, share); });
    });
  }

  /// Defines a kernel over the rows of the pass or, in a loop, of one step.
  void rowKernel(StringRef role, int64_t group, int64_t parts,
                 function_ref<void(const Workspace &, const Share &)> body) {
    if (!loop)
      return kernel(role, Extent::Rows, group, parts, body);
    kernel(role, Extent::Samples, group, parts, [&](const Workspace &space, const Share &share) {
      const Expr step = space.arguments.step;
      body(space, {space.row(step, share.first), space.row(step, share.end), share.part});
    });
  }

  void emitInput(Value input) {
    rowKernel("input", 1, inputGroupsOf(input), [&](const Workspace &space, const Share &share) {
      unpackInput(space, input, share.first % space.samples, share.first / space.samples,
                  share.first, share.part);
    });
  }

  void emitCarries(StringRef role,
                   function_ref<void(const Workspace &, const FrameLayout &, Expr, Expr)> move) {
    const SmallVector<const FrameLayout *> carried = storage.carriedFrames();
    if (carried.empty())
      return;
    int64_t vectors = 0;
    for (const FrameLayout *layout : carried)
      vectors = std::max(vectors, vectorsOf(*layout));
    kernel(role, Extent::Samples, 1, vectors, [&](const Workspace &space, const Share &share) {
      for (const FrameLayout *layout : carried)
        code.when(share.part < vectorsOf(*layout),
                  [&] { move(space, *layout, share.first, share.part); });
    });
  }

  void emitLayer(snn::LayerOp layer) {
    code.setLoc(layer.getLoc());
    Operation *op = layer.getOnlyOp();
    if (layer.getGathering())
      emitGathering(layer);
    else if (auto real = dyn_cast_if_present<snn::RealProductOp>(op))
      real.getWindow() ? emitRealConvolution(real) : emitRealProduct(real);
    else if (auto exact = dyn_cast_if_present<snn::IntProductOp>(op))
      exact.getWindow() ? emitIntConvolution(exact) : emitIntProduct(exact);
    else if (const snn::IntProductOp joined = joinedProductOf(layer))
      emitJoined(joined);
    else
      emitNeurons(layer);
  }

  /// These give the range of steps that a launch covers.
  Expr firstStep(const Workspace &space) const {
    return loop ? space.arguments.step : code.int32(0);
  }
  Expr endStep(const Workspace &space) const {
    return loop ? space.arguments.step + 1 : space.steps;
  }

  Array weightsOf(const Workspace &space, Operation *product) const {
    return storage.weights(product).in(space.arguments.prepared);
  }

  void emitIntProduct(snn::IntProductOp product) {
    const int64_t rowTiles = loop ? kRowTilesPerWarpInLoop : kRowTilesPerWarp;
    rowKernel("product", rowTiles * kTileRows, neuronTilesOf(product) * kWarpSize,
              [&](const Workspace &space, const Share &share) {
                IntProductTile(space, product, weightsOf(space, product), share.part / kWarpSize,
                               share.part % kWarpSize)
                    .compute(frameRows(space, product), share.first, rowTiles, share.end);
              });
  }

  void emitRealProduct(snn::RealProductOp product) {
    rowKernel(
        "product", 1, realThreadsPerRow(product), [&](const Workspace &space, const Share &share) {
          computeRealProduct(space, product, weightsOf(space, product), share.first, share.part);
        });
  }

  /// A warp takes some pixels of one row, and a tile of channels.
  void emitIntConvolution(snn::IntProductOp product) {
    const int64_t pixels = product.getWindow()->outputPixels();
    const int64_t rowTiles =
        std::min<int64_t>(kRowTilesPerWarp, llvm::divideCeil(pixels, kTileRows));
    const int64_t tiles = neuronTilesOf(product);
    const int64_t warps = llvm::divideCeil(pixels, rowTiles * kTileRows) * tiles;
    rowKernel("convolution", 1, warps * kWarpSize, [&](const Workspace &space, const Share &share) {
      const Expr warp = share.part / kWarpSize;
      IntProductTile(space, product, weightsOf(space, product), warp % tiles,
                     share.part % kWarpSize)
          .compute(windowRows(space, product, share.first, warp % tiles),
                   warp / tiles * (rowTiles * kTileRows), rowTiles, code.int32(pixels));
    });
  }

  void emitRealConvolution(snn::RealProductOp product) {
    rowKernel("convolution", 1, product.getType().getSize(),
              [&](const Workspace &space, const Share &share) {
                computeRealConvolution(space, product, weightsOf(space, product), share.first,
                                       share.part);
              });
  }

  void emitGathering(snn::LayerOp layer) {
    auto history = dyn_cast<snn::HistoryOp>(layer.getOnlyOp());
    const int64_t rows = loop ? 1 : kRowsPerGatherThread;
    rowKernel("gather", rows, layer.getType().getSize(),
              [&](const Workspace &space, const Share &share) {
                code.loop(share.first, min(share.first + rows, share.end), [&](Expr row) {
                  if (history)
                    recallValue(space, history, firstStep(space), row, share.part);
                  else
                    gatherValue(space, layer, row, share.part);
                });
              });
    if (history)
      kernel("history", Extent::Samples, 1, history.getInput().getType().getSize(),
             [&](const Workspace &space, const Share &share) {
               pushHistory(space, history, firstStep(space), endStep(space), share.first,
                           share.part);
             });
  }

  void emitNeurons(snn::LayerOp layer) {
    kernel("neurons", Extent::Samples, 1, layer.getType().getSize(),
           [&](const Workspace &space, const Share &share) {
             const Neuron neuron(space, layer, share.first, share.part);
             code.loop(firstStep(space), endStep(space),
                       [&](Expr step) { neuron.step(space.row(step, share.first)); });
             neuron.finish();
           });
  }

  void emitJoined(snn::IntProductOp product) {
    const JoinedShape shape = JoinedShape::of(product);
    kernel("layer", Extent::Samples, shape.samples, shape.warps * kWarpSize,
           [&](const Workspace &space, const Share &share) {
             runJoined(space, product, share.first, share.part, firstStep(space), endStep(space));
           });
  }

  void emitOutput(Value output) {
    kernel("output", Extent::Samples, 1, snn::frameTypeOf(output).getSize(),
           [&](const Workspace &space, const Share &share) {
             const Readout readout(space, output, share.first, share.part);
             readout.take(code.int32(0), space.steps, share.first);
             readout.finish();
           });
  }

  void emitProbes(ValueRange outputs) {
    for (size_t index = 1; index < outputs.size(); ++index)
      rowKernel("probe", 1, snn::frameTypeOf(outputs[index]).getSize(),
                [&](const Workspace &space, const Share &share) {
                  code.when(isRecording(space), [&] {
                    recordProbe(space, index, share.first % space.samples,
                                share.first / space.samples, share.first, share.part);
                  });
                });
  }

  Code &code;
  Operation *kernelModule;
  const Storage &storage;
  int64_t kernels = 0;
  /// The number of the loop whose kernels are being defined, or zero.
  int64_t loop = 0;
};

} // namespace

void emitGeneralKernels(Code &code, Operation *kernelModule, snn::ScanOp scan,
                        const Storage &storage) {
  GeneralSchedule(code, kernelModule, storage).emit(scan);
}

} // namespace snncc::gpu
