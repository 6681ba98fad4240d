// Dense convolutions against the reference, by each method and however the work is split.

#include "graph/ops/convolution.h"
#include "kernels/cpu/convolution/plan.h"
#include "tests/backends/cpu/cpu_test.h"

namespace tic {
namespace {

namespace winograd = kernels::cpu::winograd;
using kernels::cpu::Arithmetic;
using kernels::cpu::choose_plan;
using kernels::cpu::forward_pass;
using kernels::cpu::Plan;

void expect_conv_matches_reference(const WindowCase& test, int64_t depth,
                                   const std::vector<int>& threads = {1, 3}) {
  SCOPED_TRACE(fmt::format("{} to depth {}", test.describe(), depth));
  const auto& [window, images] = test;
  const Tensor x = random_floats(images, 1);
  const Tensor weights =
      random_floats({window.size.height, window.size.width, images[3], depth}, 2);
  const Tensor dy = expect_matches_reference(Conv{window}, {x, weights}, threads);
  expect_matches_reference(ConvInputGrad{window, images}, {dy, weights}, threads);
  expect_matches_reference(ConvWeightGrad{window}, {dy, x}, threads);
}

Plan forward_plan(const WindowCase& test, int64_t depth, int workers) {
  return choose_plan(forward_pass(test.window.sweep(test.images), depth), {.results = true},
                     Arithmetic::kFloats, workers);
}

class CpuConvolution : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Simd, CpuConvolution, OnEachTarget::targets(), OnEachTarget::name);

TEST_P(CpuConvolution, OddShapes) {
  for (int seed = 0; seed < 60; ++seed) {
    expect_conv_matches_reference(random_window_case(seed, 20), 1 + seed * 7 % 75);
  }
}

TEST_P(CpuConvolution, TheModelsAtTheirSmallestSizes) {
  for (const Size kernel : {Size{1, 1}, {3, 3}, {5, 5}, {1, 7}, {7, 1}, {1, 3}, {3, 1}}) {
    for (const int side : {1, 2, 5}) {
      expect_conv_matches_reference({{.size = kernel}, {2, side, side, 32}}, 48);
      expect_conv_matches_reference({{.size = kernel, .stride = 2}, {2, side, side, 3}}, 8);
    }
  }
}

TEST_P(CpuConvolution, WeightsOfSeveralPanelsEachWay) {
  expect_conv_matches_reference({{.size = {1, 1}}, {2, 9, 13, 601}}, 83);
}

TEST_P(CpuConvolution, LargeEnoughForEachWinogradAlgorithm) {
  for (const winograd::Algorithm& algorithm : winograd::kAlgorithms) {
    if (algorithm.taps == 1) continue;
    // With channels that fill no vector, and one pixel short of whole tiles. The smallest tile wins
    // only on the smallest images.
    const int64_t side = algorithm.outputs == 2 ? 2 : 3 * algorithm.outputs - 1;
    const Size window{algorithm.taps == 7 ? 3 : algorithm.taps, algorithm.taps};
    const WindowCase test{{.size = window}, {side == 2 ? 50 : 5, side, side, 43}};
    const Plan plan = forward_plan(test, 53, 1);
    ASSERT_TRUE(plan.tiling && plan.tiling->across == &algorithm) << test.describe();
    expect_conv_matches_reference(test, 53);
  }
}

TEST(CpuConvolutionPlan, SevenTapsBothWaysAreTooInexactForWinograd) {
  const WindowCase test{{.size = {7, 7}}, {7, 8, 8, 67}};
  EXPECT_FALSE(forward_plan(test, 77, 1).tiling);
  expect_conv_matches_reference(test, 77, {3});
}

TEST(CpuConvolutionPlan, WinogradAlongOneAxisWithoutPaddingOrBehindAStride) {
  for (const Window window : {Window{{1, 7}}, Window{{7, 1}}, Window{{3, 3}, 1, kValid}}) {
    const WindowCase test{window, {3, 17, 17, 70}};
    ASSERT_TRUE(forward_plan(test, 90, 1).tiling) << test.describe();
    expect_conv_matches_reference(test, 90);
  }
  const WindowCase halving{{{3, 3}, 2, kValid}, {8, 23, 23, 70}};
  const auto phases = kernels::cpu::backward_passes(halving.window.sweep(halving.images), 90);
  ASSERT_TRUE(choose_plan(phases[0], {.results = true}, Arithmetic::kFloats, 1).tiling);
  expect_conv_matches_reference(halving, 90);
}

TEST(CpuConvolutionPlan, SplitsBothCellsAndChannelsOverManyThreads) {
  for (const Size kernel : {Size{1, 1}, Size{3, 3}}) {
    const WindowCase test{{.size = kernel}, {8, 7, 7, 100}};
    const Plan plan = forward_plan(test, 70, 16);
    ASSERT_TRUE(plan.cell_groups > 1 && plan.channel_groups > 1) << test.describe();
    expect_conv_matches_reference(test, 70, {16});
  }
}

// Jobs that all took every channel would each pack and sum the whole of the weights.
TEST(CpuConvolutionPlan, SharesOutTheLastLayersAmong64Workers) {
  for (const auto& [side, depth] : {std::pair{1, 1024}, {3, 512}}) {
    const Plan plan = forward_plan({{.size = {side, side}}, {32, 7, 7, depth}}, depth, 64);
    EXPECT_EQ(plan.jobs(), 64);
    EXPECT_LE(plan.max_channels(), depth / 8);
    EXPECT_GE(length(plan.cells_of(0)), 32);
  }
}

}  // namespace
}  // namespace tic
