// Resize, one axis after another, as picks and blends of whole slices.
#include "compiler/import/Limits.h"
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {
namespace {

struct Stretch {
  int64_t axis;
  int64_t from;
  int64_t to;
  float scale;
};

/// Returns where each index of the result lies in the input. The frameworks use float32 for this.
std::vector<float> sourcesOf(const Call &call, const Stretch &stretch) {
  const std::string mode = call.text("coordinate_transformation_mode", "half_pixel");
  const auto sourceOf = [&](float index) {
    if (mode == "asymmetric")
      return index / stretch.scale;
    if (mode == "half_pixel" || (mode == "pytorch_half_pixel" && stretch.to > 1))
      return (index + 0.5F) / stretch.scale - 0.5F;
    if (mode != "align_corners" && mode != "pytorch_half_pixel")
      refuse(fmt::format("snncc does not take the coordinates {}", quote(mode)));
    return index * static_cast<float>(stretch.from - 1) /
           static_cast<float>(std::max<int64_t>(stretch.to - 1, 1));
  };
  std::vector<float> sources(stretch.to);
  for (const auto [index, source] : llvm::enumerate(sources))
    source =
        std::clamp(sourceOf(static_cast<float>(index)), 0.0F, static_cast<float>(stretch.from - 1));
  return sources;
}

float nearestTo(const std::string &mode, float source) {
  if (mode == "floor")
    return std::floor(source);
  if (mode == "ceil")
    return std::ceil(source);
  if (mode == "round_prefer_ceil")
    return std::floor(source + 0.5F);
  require(mode == "round_prefer_floor", "its way of rounding is unknown");
  return std::ceil(source - 0.5F);
}

Tensor resizeAxis(const Call &call, const Tensor &tensor, const Stretch &stretch) {
  const std::vector<float> sources = sourcesOf(call, stretch);
  const auto picked = [&](const std::string &rounding) {
    Shape indices;
    for (const float source : sources)
      indices.push_back(static_cast<int64_t>(nearestTo(rounding, source)));
    return call.tensors.take(tensor, stretch.axis, indices);
  };
  if (call.text("mode", "nearest") == "nearest")
    return picked(call.text("nearest_mode", "round_prefer_floor"));

  std::vector<double> below;
  std::vector<double> above;
  for (const float source : sources) {
    above.push_back(source - std::floor(source));
    below.push_back(1 - above.back());
  }
  Shape along(tensor.rank() - stretch.axis, 1);
  along.front() = stretch.to;
  Graph &graph = call.graph;
  return call.tensors.map({picked("floor"), Tensor::of(graph.constant(along, std::move(below))),
                           picked("ceil"), Tensor::of(graph.constant(along, std::move(above)))},
                          [&](ArrayRef<Frame> x) {
                            return graph.map(Op::Add, {graph.map(Op::Mul, x.take_front(2)),
                                                       graph.map(Op::Mul, x.take_back(2))});
                          });
}

Results resize(const Call &call) {
  require(llvm::is_contained({"nearest", "linear"}, call.text("mode", "nearest")) &&
              !call.integer("antialias", 0) &&
              call.text("keep_aspect_ratio_policy", "stretch") == "stretch",
          "snncc takes only nearest and linear stretching, without antialiasing");
  Tensor tensor = call.input();
  const Shape axes = call.list("axes", snn::allAxes(tensor.rank()));
  const bool hasSizes = call.has(3) && call.constant(3).size() > 0;
  const Frame wanted = call.constant(hasSizes ? 3 : 2);
  require(wanted.node->values.size() == axes.size(), "it needs a size or a scale for each axis");
  for (const auto [named, number] : llvm::zip_equal(axes, wanted.node->values)) {
    const int64_t axis = fromFront(named, tensor.rank());
    const auto from = static_cast<float>(tensor.shape[axis]);
    const auto given = static_cast<float>(number);
    const float to = std::floor(hasSizes ? given : from * given);
    require(from >= 1 && to >= 1 && to <= kMostValues,
            "its input or result is empty, or too large");
    const Stretch stretch{axis, tensor.shape[axis], static_cast<int64_t>(to),
                          hasSizes ? to / from : given};
    if (stretch.to != stretch.from || stretch.scale != 1)
      tensor = resizeAxis(call, tensor, stretch);
  }
  return tensor;
}

} // namespace

void addResizeRule(Rules &rules) { rules["Resize"] = resize; }

} // namespace snncc::onnx
