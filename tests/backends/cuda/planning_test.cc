#include <set>

#include "backends/cuda/diagnosis.h"
#include "graph/ops/convolution.h"
#include "graph/ops/lowered.h"
#include "models/zoo/catalogue.h"
#include "tests/backends/cuda/on_double.h"

namespace tic {
namespace {

// Returns how many of the model's convolutions were not among those planned before.
int plan_convolutions(const Model& model, Device& gpu, std::set<std::string>& planned) {
  constexpr int kBatch = 32;
  constexpr int kClasses = 1001;
  Graph graph;
  Network network{graph,
                  TrainingMode{.example_keys = graph.input("keys", {DType::kInt64, {kBatch}})}};
  const int side = model.default_image_size;
  const TensorType images{image_type_of(gpu.precision()), {kBatch, side, side, 3}};
  model.build(Scope(network), graph.input("images", images), kClasses);

  int count = 0;
  for (const Node& node : graph.nodes()) {
    const auto* conv = node.op.as<Conv>();
    if (conv == nullptr) continue;
    const Signature forward{graph.types(node.inputs), node.outputs};
    const int padding = static_cast<int>(conv->window.padding);
    if (!planned
             .insert(fmt::format("{} {} {}", describe(node.op.name(), forward), conv->window.stride,
                                 padding))
             .second)
      continue;
    TensorType x = forward.in[0];
    if (x.dtype == DType::kBfloat16)
      x.shape[3] = std::max(x.shape[3], PadForTensorCores::kChannels);
    const TensorType& y = forward.out[0];
    const TensorType weights = PackedConvWeightGrad{conv->window}.infer({y, x})[0];
    gpu.prepare(PackedConv{conv->window}, {{x, weights}, {y}});
    gpu.prepare(PackedConvInputGrad{conv->window, x.shape}, {{y, weights}, {x}});
    gpu.prepare(AddConvInputGrad{conv->window}, {{x, y, weights}, {x}});
    gpu.prepare(PackedConvWeightGrad{conv->window}, {{y, x}, {weights}});
    ++count;
  }
  return count;
}

class RealCudnn : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(LargeCards, RealCudnn, testing::Values("H100"),
                         [](const auto& info) { return info.param; });
INSTANTIATE_TEST_SUITE_P(SlowCards, RealCudnn,
                         testing::Values("A100", "RTX4090", "T4", "GTX1080Ti"),
                         [](const auto& info) { return info.param; });

TEST_P(RealCudnn, PlansEveryConvolutionOfEveryModel) {
  start_double("card=" + GetParam());
  if (GetParam() == "GTX1080Ti" && !cuda::cudnn_runs_on(6, 1)) GTEST_SKIP() << "needs cuDNN 9.10";
  std::vector<Precision> precisions = {Precision::kFloat32};
  if (cuda::platform().visible_gpus()[0].has_tf32_and_bfloat16)
    precisions.push_back(Precision::kBfloat16);
  int shapes = 0;
  for (const Precision precision : precisions) {
    const std::unique_ptr<Device> gpu =
        open_gpu(0, {.precision = precision, .deterministic = true});
    std::set<std::string> planned;
    for (const Model& model : all_models()) {
      EXPECT_NO_THROW(shapes += plan_convolutions(model, *gpu, planned)) << model.name;
    }
  }
  // Four for each, but paddings of different names can come to the same, and share their plans.
  EXPECT_GT(cuda_double::counts().plans, 3.5 * shapes);
  fmt::print("{} shapes, {} plans\n", shapes, cuda_double::counts().plans);
}

}  // namespace
}  // namespace tic
