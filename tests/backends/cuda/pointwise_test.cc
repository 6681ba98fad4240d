#include <cmath>

#include "backends/selftest/interpreter.h"
#include "backends/selftest/layer_cases.h"
#include "backends/selftest/op_check.h"
#include "graph/ops/fused.h"
#include "runtime/prepared_graph.h"
#include "tests/backends/cuda/on_double.h"

namespace tic {
namespace {

const Window kPixel{.size = {1, 1}};

int count_fused(const Device& gpu, const OpCase& test) {
  const Graph fused = fuse_for(gpu, test.graph);
  return static_cast<int>(std::ranges::count_if(fused.nodes(), [](const Node& node) {
    return node.op.is_any_of<FusedConv, FusedConvGrad>();
  }));
}

void expect_fused_and_right(const std::vector<OpCase>& cases, const std::string& machine) {
  start_double(machine);
  const std::unique_ptr<Device> gpu = open_gpu();
  for (const OpCase& test : cases) {
    EXPECT_EQ(count_fused(*gpu, test), 2) << test.name;
    EXPECT_LE(error_against_reference(test, *gpu), kBfloat16Tolerance) << test.name;
  }
}

TEST(Pointwise, MatchesTheReference) { expect_fused_and_right(pointwise_cases(), ""); }

// Blocks then have several tiles each, and a missing barrier shows in one order or the other.
TEST(Pointwise, LargeMatchesTheReferenceOnOneMultiprocessor) {
  CaseList list(1, DType::kBfloat16);
  add_fused_conv(list, kPixel, {3, 29, 23, 40}, 24, ConvInput::kBatchNorm, {});
  add_fused_conv(list, kPixel, {3, 29, 23, 16}, 72, ConvInput::kResidualSum, {kRelu, kRelu, true});
  add_fused_conv(list, {{3, 3}, 2}, {3, 73, 61, 3}, 16, ConvInput::kPicture, {});
  const std::vector<OpCase> cases = std::move(list).finish();
  expect_fused_and_right(cases, "multiprocessors=1");
  expect_fused_and_right(cases, "multiprocessors=1,reverse=1");
}

TEST(Pointwise, LargeMatchesTheReferenceOnRandomLayers) {
  CaseList cases(2, DType::kBfloat16);
  for (int k = 0; k < 20; ++k) {
    const Shape images = {cases.from_one_to(3), 1 + cases.from_one_to(9), cases.from_one_to(9),
                          8 * cases.from_one_to(12)};
    add_fused_conv(cases, kPixel, images, 8 * cases.from_one_to(12),
                   k % 2 == 0 ? ConvInput::kBatchNorm : ConvInput::kResidualSum,
                   {kRelu6, kRelu, k % 3 == 0});
    auto [window, pictures] = cases.window(/*max_channels=*/8);
    pictures = {pictures[0], pictures[1] + 3, pictures[2] + 3, cases.from_one_to(4)};
    add_fused_conv(cases, window, pictures, 8 * cases.from_one_to(6), ConvInput::kPicture, {});
  }
  expect_fused_and_right(std::move(cases).finish(), "");
}

// The double refuses a launch with more shared memory than its card has.
TEST(Pointwise, LargeKeepsWithinASmallerGpusSharedMemory) {
  start_double("card=RTX4090");
  const std::unique_ptr<Device> gpu = open_gpu();
  int fused = 0;
  for (const OpCase& test : pointwise_cases()) {
    fused += count_fused(*gpu, test);
    EXPECT_LE(error_against_reference(test, *gpu), kBfloat16Tolerance) << test.name;
  }
  EXPECT_GT(fused, pointwise_cases().size());
}

TEST(Pointwise, LeavesOtherLayersToCudnn) {
  CaseList in_floats(0);
  add_fused_conv(in_floats, kPixel, {1, 4, 4, 16}, 16, ConvInput::kBatchNorm, {});
  CaseList cases(0, DType::kBfloat16);
  add_fused_conv(cases, {{3, 3}}, {1, 4, 4, 16}, 16, ConvInput::kBatchNorm, {});
  add_fused_conv(cases, {{1, 1}, 2}, {1, 4, 4, 16}, 16, ConvInput::kBatchNorm, {});
  add_fused_conv(cases, kPixel, {1, 4, 4, 12}, 16, ConvInput::kBatchNorm, {});
  add_fused_conv(cases, kPixel, {1, 4, 4, 16}, 12, ConvInput::kBatchNorm, {});
  add_fused_conv(cases, kPixel, {1, 4, 4, 16}, 16, ConvInput::kBatchNorm, {kGelu});
  add_fused_conv(cases, kPixel, {1, 2, 2, 1024}, 1024, ConvInput::kBatchNorm, {});
  add_fused_conv(cases, {{3, 3}}, {1, 4, 4, 3}, 16, ConvInput::kBatchNorm, {});

  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  EXPECT_EQ(count_fused(*gpu, std::move(in_floats).finish().front()), 0);
  for (const OpCase& test : std::move(cases).finish())
    EXPECT_EQ(count_fused(*gpu, test), 0) << test.name;
}

TEST(Pointwise, KeepsNanInItsPixel) {
  CaseList cases(0, DType::kBfloat16);
  add_fused_conv(cases, kPixel, {1, 5, 7, 24}, 40, ConvInput::kBatchNorm, {});
  const OpCase test = std::move(cases).finish().front();
  test.given.at("input 0").values<float>()[34 * 24 + 23] = NAN;

  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  const Tensor y = interpret(fuse_for(*gpu, test.graph), *gpu, test.given).at("output 0");
  EXPECT_EQ(std::ranges::count_if(y.values<float>(), [](float v) { return std::isnan(v); }), 40);
}

}  // namespace
}  // namespace tic
