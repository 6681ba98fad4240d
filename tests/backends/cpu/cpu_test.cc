// Each tuned kernel against the reference.

#include "tests/backends/cpu/cpu_test.h"

#include <cmath>

#include "backends/selftest/interpreter.h"
#include "graph/ops/attention.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/ops/update.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

// Channel counts around each vector width and tile length, with enough pixels to share out.
const std::vector<Shape> kPixelShapes = {{1, 1, 1, 1},   {3, 41, 77, 3}, {2, 33, 51, 8},
                                         {3, 9, 31, 24}, {5, 7, 9, 67},  {2, 3, 19, 255},
                                         {1, 5, 7, 1001}};

class CpuKernel : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Simd, CpuKernel, OnEachTarget::targets(), OnEachTarget::name);

TEST_P(CpuKernel, Depthwise) {
  for (int seed = 0; seed < 40; ++seed) {
    const WindowCase test = random_window_case(seed, 90);
    SCOPED_TRACE(test.describe());
    const auto& [window, images] = test;
    const Tensor x = random_floats(images, 1);
    const Tensor weights = random_floats({window.size.height, window.size.width, images[3], 1}, 2);
    const Tensor dy = expect_matches_reference(Depthwise{window}, {x, weights});
    expect_matches_reference(DepthwiseGrad{window}, {dy, x, weights});
  }
}

// Too few rows for the threads, so that the channels are shared out too.
TEST_P(CpuKernel, DepthwiseOnManyCores) {
  for (const Window& window : {Window{.size = {3, 3}}, Window{.size = {5, 5}, .stride = 2}}) {
    const Tensor x = random_floats({2, 5, 23, 333}, 1);
    const Tensor weights = random_floats({window.size.height, window.size.width, 333, 1}, 2);
    const Tensor dy = expect_matches_reference(Depthwise{window}, {x, weights}, {7, 64});
    expect_matches_reference(DepthwiseGrad{window}, {dy, x, weights}, {7, 64});
  }
}

TEST_P(CpuKernel, Pools) {
  for (int seed = 0; seed < 40; ++seed) {
    const WindowCase test = random_window_case(seed, 90);
    SCOPED_TRACE(test.describe());
    const Tensor x = random_floats(test.images, 1, -4, 2);
    for (float& value : x.values<float>()) value = std::round(value);  // Many ties.
    expect_matches_reference(MaxPool{test.window}, {x});
    const Tensor dy = expect_matches_reference(AvgPool{test.window}, {x});
    expect_matches_reference(MaxPoolGrad{test.window}, {dy, x});
    expect_matches_reference(AvgPoolGrad{test.window, test.images}, {dy});
  }
}

TEST_P(CpuKernel, GlobalAveragePool) {
  for (const Shape& shape : kPixelShapes) {
    expect_matches_reference(AvgPool{{{shape[1], shape[2]}, 1, kValid}}, {random_floats(shape, 1)});
  }
}

TEST_P(CpuKernel, BatchNorm) {
  for (const Shape& shape : kPixelShapes) {
    SCOPED_TRACE(to_string(shape));
    // Eighths, so that the activation's mask is the same with and without fused multiply-adds.
    const auto eighths = [](const Tensor& tensor) {
      for (float& value : tensor.values<float>()) value = std::round(8 * value) / 8;
      return tensor;
    };
    const Tensor z = eighths(random_floats(shape, 1, -3, 4));
    const Tensor scale = eighths(random_floats({shape[3]}, 2, -3, 3));
    const Tensor shift = eighths(random_floats({shape[3]}, 3));
    const Tensor dy = random_floats(shape, 4, -1, 2);
    expect_matches_reference(Moments{}, {z});
    for (const Activation activation :
         {kLinear, kRelu, kRelu6, kHardSwish, kSigmoid, kSilu, kGelu}) {
      expect_matches_reference(Affine{activation}, {z, scale, shift});
      expect_matches_reference(AffineInputGrad{activation}, {dy, z, scale, shift});
      expect_matches_reference(AffineCoefficientsGrad{activation}, {dy, z, scale, shift});
    }
  }
}

TEST_P(CpuKernel, MomentsOfAMillionValuesFarFromZero) {
  CpuDevice cpu(2);
  const Tensors moments = run_op(cpu, Moments{}, {random_floats({1, 1000, 1000, 1}, 1, 9, 11)});
  EXPECT_NEAR(moments[0].values<float>()[0], 10, 3e-3);
  EXPECT_NEAR(moments[1].values<float>()[0], 1.0 / 3, 2e-3);
}

TEST_P(CpuKernel, ActivationsLetNanThrough) {
  CpuDevice cpu(1);
  const Tensor z = random_floats({19, 1}, 1, NAN, NAN);
  const Tensor one = Tensor::of<float>({1}, {1});
  for (const Tensors& outputs :
       {run_op(cpu, Affine{kRelu6}, {z, one, one}), run_op(cpu, Affine{kHardSwish}, {z, one, one}),
        run_op(cpu, Affine{kSilu}, {z, one, one}), run_op(cpu, Affine{kGelu}, {z, one, one}),
        run_op(cpu, Add{kRelu}, {z, z})}) {
    for (const float y : floats_of(outputs[0])) EXPECT_TRUE(std::isnan(y));
  }
}

// Their exponentials must not overflow into NaN.
TEST_P(CpuKernel, SmoothActivationsFarFromZero) {
  const Tensor one = Tensor::of<float>({1}, {1});
  for (const Activation activation : {kSigmoid, kSilu, kGelu}) {
    for (const float reach : {12.0F, 300.0F, 1e20F}) {
      const Tensor z = random_floats({999, 1}, 1, -reach, reach);
      z.values<float>()[0] = 0;  // Errors are shares of the largest result, which must not be zero.
      expect_matches_reference(Affine{activation}, {z, one, one});
      expect_matches_reference(AffineInputGrad{activation},
                               {random_floats(z.shape(), 2), z, one, one});
    }
  }
}

TEST_P(CpuKernel, LayerNorm) {
  for (const Shape& shape : kPixelShapes) {
    SCOPED_TRACE(to_string(shape));
    const Tensor y = expect_matches_reference(
        LayerNorm{}, {random_floats(shape, 1, 3, 7), Tensor::of<float>({1}, {1e-3F})});
    const Tensor factors = random_floats({element_count(shape) / shape[3]}, 2, 0.5F, 2);
    expect_matches_reference(LayerNormGrad{}, {random_floats(shape, 3), y, factors});
  }
}

TEST_P(CpuKernel, Attention) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const int64_t heads = 1 + random.below(3);
    const int64_t tokens = 2 + random.below(140);
    const Shape shape = {1 + seed % 3, 1, tokens, 3 * heads * (1 + random.below(70))};
    SCOPED_TRACE(fmt::format("{} heads on {}", heads, to_string(shape)));
    const Tensor qkv = random_floats(shape, 1, -2, 2);
    const Tensor y = expect_matches_reference(Attention{heads}, {qkv});
    expect_matches_reference(AttentionGrad{{heads}}, {random_floats(y.shape(), 2), qkv});
  }
}

TEST_P(CpuKernel, Gate) {
  for (const Shape& shape : kPixelShapes) {
    const Tensor x = random_floats(shape, 1);
    expect_matches_reference(Gate{}, {x, random_floats({shape[0], 1, 1, shape[3]}, 2)});
    expect_matches_reference(GateGrad{}, {random_floats(shape, 3), x});
  }
}

TEST_P(CpuKernel, LocalResponseNorm) {
  constexpr formulas::ResponseNorm kNorm{.radius = 4, .bias = 1, .alpha = 0.3F, .beta = 0.75F};
  for (const Shape& shape : kPixelShapes) {
    const Tensor x = random_floats(shape, 1, -2, 2);
    expect_matches_reference(LocalResponseNorm{kNorm}, {x});
    expect_matches_reference(LocalResponseNormGrad{kNorm}, {random_floats(shape, 2), x});
  }
}

TEST_P(CpuKernel, Elementwise) {
  for (const Shape& shape : kPixelShapes) {
    const Tensor a = random_floats(shape, 1);
    const Tensor b = random_floats(shape, 2);
    expect_matches_reference(Add{}, {a, b});
    expect_matches_reference(Add{kRelu}, {a, b});
    for (const int times : {1, 8, 19}) expect_matches_reference(RepeatChannels{times}, {a});
    expect_matches_reference(WeightPenalty{0.1F}, {a});
    for (const float min_rate : {0.0F, 0.5F}) {
      expect_matches_reference(MovingAverage{0.25F, 1.5F}, {a, b, Tensor::scalar(min_rate)});
    }
    const Tensor narrow = random_floats({shape[0], shape[1], shape[2], 2}, 3);
    const Tensor joined = expect_matches_reference(Concat{}, {a, narrow, b});
    expect_matches_reference(SliceChannels{1, shape[3] + 1}, {joined});
    expect_matches_reference(PadChannels{5, 2}, {a});
  }
}

TEST_P(CpuKernel, EveryUpdateRule) {
  using namespace formulas;
  const Shape shape = {30011};
  for (const UpdateRule& rule : std::vector<UpdateRule>{
           Sgd{}, Momentum{0.9F}, RmsProp{0.9F, 0.8F, 0.1F}, Adam{0.9F, 0.99F, 1e-3F}, Adagrad{},
           Adadelta{0.9F, 0.1F}, Ftrl{-0.5F, 0.3F, 0.1F}, Ftrl{-0.7F, 0, 0}}) {
    const ApplyUpdate op{rule, 0.01F};
    Tensors inputs = {random_floats(shape, 1)};
    for (int k = 0; k < op.slots(); ++k) inputs.push_back(random_floats(shape, 2 + k, 0.1F, 1));
    inputs.push_back(random_floats(shape, 4));
    for (int k = 0; k <= op.powers(); ++k) inputs.push_back(Tensor::scalar(0.5F + 0.1F * k));
    expect_matches_reference(op, inputs);
  }
}

TEST_P(CpuKernel, ConvertPixels) {
  constexpr formulas::PixelScaling kScaling{.mean = {120, 110, 100}, .deviation = {90, 100, 110}};
  const Tensor jitter = Tensor::of<float>({3, 3}, {0, 1, 1, 30, 1.5F, 1, -30, 0.5F, 1});
  for (const auto& [in, out] : {std::pair{1, 1}, {3, 1}, {3, 3}}) {
    const Tensor levels = random_floats({3, 97, 101, in}, 1, 0, 255.9F);
    const Tensor bytes = Tensor::zeros({DType::kUint8, levels.shape()});
    std::ranges::copy(levels.values<float>(), bytes.values<uint8_t>().begin());
    expect_matches_reference(ConvertPixels{kScaling, out}, {levels, jitter});
    expect_matches_reference(ConvertPixels{kScaling, out}, {bytes, jitter});
  }
}

TEST(OneDnn, Dense) {
  for (const auto& [batch, depth] : {std::pair{1, 1}, {3, 10}, {17, 131}}) {
    const Tensor x = random_floats({batch, 3, 5, 7}, 1);
    const Tensor weights = random_floats({105, depth}, 2);
    const Tensor dy = expect_matches_reference(Dense{}, {x, weights});
    expect_matches_reference(DenseInputGrad{x.shape()}, {dy, weights});
    expect_matches_reference(DenseWeightGrad{}, {dy, x});
  }
}

}  // namespace
}  // namespace tic
