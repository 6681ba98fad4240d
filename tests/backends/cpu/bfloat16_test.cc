// The tuned kernels on images in bfloat16, against the reference in float32.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "backends/selftest/op_check.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "kernels/cpu/convolution/onednn_products.h"
#include "kernels/cpu/convolution/product.h"
#include "tests/backends/cpu/cpu_test.h"

namespace tic {
namespace {

class CpuBfloat16 : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Simd, CpuBfloat16, OnEachTarget::targets(), OnEachTarget::name);

void expect_within_rounding(const std::vector<OpCase>& cases, int threads) {
  CpuDevice cpu(threads, Precision::kBfloat16);
  double worst = 0;
  for (const OpCase& test : cases) {
    const double error = error_against_reference(test, cpu);
    EXPECT_LE(error, kBfloat16Tolerance) << test.name << " on " << threads << " threads";
    worst = std::max(worst, error);
  }
  EXPECT_GT(worst, kBfloat16Tolerance / 16);  // Or nothing was stored in 16 bits.
}

TEST_P(CpuBfloat16, MatchesTheReferenceWithinItsRounding) {
  for (const int threads : {1, 3}) expect_within_rounding(bfloat16_cases(threads), threads);
}

TEST(CpuBfloat16AtModelsSizes, LargeMatchesTheReference) {
  expect_within_rounding(model_sized_cases(DType::kBfloat16), 2);
}

Tensor cast_on(Device& device, const Tensor& tensor, DType to) {
  return run_op(device, Cast{to}, {tensor})[0];
}

Tensor rounded_on(Device& device, const Tensor& tensor) {
  return cast_on(device, cast_on(device, tensor, DType::kBfloat16), DType::kFloat32);
}

TEST_P(CpuBfloat16, RoundsToTheNearestAndFromATieToEven) {
  constexpr float kStep = 1.0F / 128;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<std::pair<float, float>> cases = {
      {1 + 0.49F * kStep, 1},
      {1 + 0.5F * kStep, 1},
      {1 + 0.51F * kStep, 1 + kStep},
      {1 + 1.5F * kStep, 1 + 2 * kStep},
      {std::numeric_limits<float>::max(), kInfinity},
      {kInfinity, kInfinity},
      {NAN, NAN}};
  CpuDevice cpu(1);
  for (const auto& [value, nearest] : cases) {
    for (const float sign : {1.0F, -1.0F}) {
      const Tensor same = Tensor::of({37}, std::vector(37, sign * value));  // Every vector width.
      EXPECT_THAT(floats_of(rounded_on(cpu, same)),
                  testing::Each(testing::NanSensitiveFloatEq(sign * nearest)));
    }
  }
}

using kernels::cpu::Arithmetic;

// All three directions of a convolution, which must run in `library`. The factors are exact, so
// without Winograd's transforms only a result that is an image is rounded.
void expect_products_match(CpuDevice cpu, const WindowCase& test, int64_t depth,
                           std::string_view library) {
  SCOPED_TRACE(fmt::format("{} on {}", test.describe(), cpu.description()));
  const bool is_direct = library.find("Winograd") == std::string_view::npos;
  ReferenceDevice reference;
  const auto expect_match = [&](const Op& op, const Tensors& exact, size_t images) {
    Tensors stored = exact;
    for (size_t k = 0; k < images; ++k) stored[k] = cast_on(cpu, exact[k], DType::kBfloat16);
    const Tensor actual = run_op(cpu, op, stored)[0];
    const Signature types{{stored[0].type(), stored[1].type()}, {actual.type()}};
    EXPECT_EQ(cpu.prepare(op, types).library, library) << op.name();
    const Tensor expected = run_op(reference, op, exact)[0];
    const double direct_tolerance = images == 2 ? 1e-5 : kBfloat16Tolerance / 2;
    expect_close({{"result", cast_on(cpu, actual, DType::kFloat32)}}, {{"result", expected}},
                 is_direct ? direct_tolerance : kBfloat16Tolerance);
    return rounded_on(cpu, expected);
  };
  const auto& [window, images] = test;
  const Tensor x = rounded_on(cpu, random_floats(images, 1));
  const Tensor weights =
      rounded_on(cpu, random_floats({window.size.height, window.size.width, images[3], depth}, 2));
  const Tensor dy = expect_match(Conv{window}, {x, weights}, 1);
  expect_match(ConvInputGrad{window, x.shape()}, {dy, weights}, 1);
  expect_match(ConvWeightGrad{window}, {dy, x}, 2);
}

// Odd counts of pixels and of channels leave a last pair half empty.
TEST(ProductsInPairs, MatchTheReferenceOnOddSizes) {
  if (!kernels::cpu::has_fast_pairs()) GTEST_SKIP() << "this processor does not use them";
  for (const Window& window : {Window{.size = {1, 1}}, Window{.size = {3, 3}, .stride = 3}}) {
    expect_products_match(CpuDevice(3, Precision::kBfloat16, Arithmetic::kPairs),
                          {window, {3, 15, 9, 151}}, 163, "own bf16 products");
  }
}

TEST(ProductsInPairs, LargeWinogradLayerStaysWithinTheRounding) {
  if (!kernels::cpu::has_fast_pairs()) GTEST_SKIP() << "this processor does not use them";
  expect_products_match(CpuDevice(1, Precision::kBfloat16, Arithmetic::kPairs),
                        {{.size = {3, 3}}, {4, 8, 14, 295}}, 291, "own bf16 Winograd kernel");
}

// On one thread a last block is short, and on many the jobs differ in their channels.
TEST(OneDnnProducts, MatchTheReferenceOnSizesThatFillNoBlock) {
  if (!kernels::cpu::has_onednn_bfloat16()) GTEST_SKIP() << "this processor has no bfloat16";
  for (const int threads : {1, 16}) {
    for (const Window& window : {Window{.size = {1, 1}}, Window{.size = {3, 3}, .stride = 3}}) {
      expect_products_match(CpuDevice(threads, Precision::kBfloat16, Arithmetic::kOneDnn),
                            {window, {7, 15, 9, 150}}, 166, "oneDNN");
    }
  }
}

}  // namespace
}  // namespace tic
