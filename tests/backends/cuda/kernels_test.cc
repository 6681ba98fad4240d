#include <set>

#include "backends/cpu/cpu_device.h"
#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "backends/selftest/large_cases.h"
#include "backends/selftest/layer_cases.h"
#include "backends/selftest/op_check.h"
#include "runtime/prepared_graph.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

constexpr double kTolerance = 2e-5;

class Kernels : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, Kernels, testing::Range(0, 8));

TEST_P(Kernels, MatchTheReferenceOnOddShapes) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu(GetParam() % 4);
  for (const OpCase& test : op_cases(GetParam())) {
    EXPECT_LE(error_against_reference(test, *gpu), kTolerance) << test.name;
  }
}

TEST_P(Kernels, MatchTheReferenceWithinBfloat16sRounding) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  double worst = 0;
  for (const OpCase& test : bfloat16_cases(GetParam())) {
    const double error = error_against_reference(test, *gpu);
    EXPECT_LE(error, kBfloat16Tolerance) << test.name;
    worst = std::max(worst, error);
  }
  EXPECT_GT(worst, kBfloat16Tolerance / 16);  // Or nothing was stored in 16 bits.
}

// A race shows as a difference.
TEST(ThreadOrder, ChangesNoBit) {
  const auto results_with = [](std::string_view settings) {
    start_double(settings);
    const std::unique_ptr<Device> gpu = open_gpu();
    NamedTensors all;
    std::vector<OpCase> cases = op_cases(100);
    std::ranges::move(bfloat16_cases(101), std::back_inserter(cases));
    std::ranges::move(tiled_depthwise_cases(DType::kBfloat16), std::back_inserter(cases));
    for (const OpCase& test : cases) {
      for (const auto& [name, tensor] : interpret(fuse_for(*gpu, test.graph), *gpu, test.given)) {
        all[fmt::format("{}: {}, {}", all.size(), test.name, name)] = tensor;
      }
    }
    return all;
  };
  const NamedTensors forwards = results_with("reverse=0");
  expect_close(results_with("reverse=1"), forwards, 0);
}

TEST(ModelSizedShapes, MatchTheReference) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  for (const OpCase& test : model_sized_cases()) {
    EXPECT_LE(error_against_reference(test, *gpu), kTolerance) << test.name;
  }
  for (const OpCase& test : model_sized_cases(DType::kBfloat16)) {
    EXPECT_LE(error_against_reference(test, *gpu), kBfloat16Tolerance) << test.name;
  }
}

// Five examples, in slices of two.
TEST(Attention, OfALargeBatchIsComputedInSlices) {
  constexpr int64_t kTokens = 16;
  constexpr int64_t kHeads = 3;
  start_double();
  GpuOptions options = kExactly;
  options.max_attention_weights = 2 * kHeads * kTokens * kTokens;
  const std::unique_ptr<Device> gpu = open_gpu(0, options);
  CaseList cases(0);
  add_attention(cases, 5, kTokens, kHeads, 8);
  for (const OpCase& test : std::move(cases).finish()) {
    EXPECT_LE(error_against_reference(test, *gpu), kTolerance) << test.name;
  }
}

TEST(LargeGrids, ReachEveryCapOnBlocksAndMatchTheCpu) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  CpuDevice cpu(1);
  for (const auto& make : capped_grid_cases(DType::kBfloat16)) {
    for (const OpCase& test : make()) {
      EXPECT_LE(error_against(cpu, test, *gpu), kBfloat16Tolerance) << test.name;
    }
  }
  // Those of the depthwise weights' gradient, of sums, of strips, and of all other kernels.
  EXPECT_THAT(cuda_double::counts().grid_sizes, testing::IsSupersetOf({512, 1024, 2048, 4096}));
}

// The double rounds the factors wherever the real libraries would be free to.
TEST(Tf32, IsUsedOnlyWhereItIsAskedFor) {
  start_double();
  const auto gpu = open_gpu(0, {.precision = Precision::kTf32, .deterministic = true});
  int products = 0;
  for (const OpCase& test : model_sized_cases()) {
    if (!test.name.starts_with("Conv [2, 12") && !test.name.starts_with("Dense [")) continue;
    const double error = error_against_reference(test, *gpu);
    EXPECT_THAT(error, testing::AllOf(testing::Gt(kTolerance), testing::Lt(1.0 / 512)))
        << test.name;
    ++products;
  }
  EXPECT_EQ(products, 2);
}

TEST(EveryOp, HasACaseAndAKernel) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  std::set<std::string_view> covered;
  for (const OpCase& test : op_cases(0)) {
    const Graph fused = fuse_for(*gpu, test.graph);
    for (const Node& node : fused.nodes()) covered.insert(node.op.name());
    for (const Node& node : test.graph.nodes()) {
      // A convolution has its kernel once it is packed.
      if (gpu->supports(node.op, test.graph.types(node.inputs)) || is_convolution(node.op))
        covered.insert(node.op.name());
    }
  }
  EXPECT_THAT(covered, testing::IsSupersetOf(
                           {"AddAll", "AffineAdd", "AffineAddGrad", "FusedConcat", "FusedConv",
                            "FusedConvGrad", "MaxPoolAndArgmax", "MaxUnpool", "SliceBatchNormGrad",
                            "SliceCoefficientsGrad", "Statistics", "StatisticsGrad",
                            "SumsAndStatistics", "SumsAndStatisticsGrad"}));
  EXPECT_THAT(covered, testing::IsSupersetOf(reference_kernels().op_names()));
}

}  // namespace
}  // namespace tic
