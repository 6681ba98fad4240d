// Every gradient rule, on the reference back end, against central differences.

#include <gtest/gtest.h>

#include <functional>
#include <utility>

#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "graph/ops/attention.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/detection.h"
#include "graph/ops/loss.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/passes/differentiate.h"
#include "graph/passes/prune.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

using Function = std::function<Value(const Values&)>;

// Differentiates the dot product of the function's result with a random probe, by each of `varied`.
// The function also gets `fixed`, after those.
void expect_gradients_match_differences(const Function& function, const Tensors& varied,
                                        const Tensors& fixed = {}) {
  Graph graph;
  NamedTensors given;
  Values inputs;
  for (const Tensors& tensors : {varied, fixed}) {
    for (const Tensor& tensor : tensors) {
      const std::string name = std::to_string(inputs.size());
      inputs.push_back(graph.input(name, (given[name] = tensor).type()));
    }
  }
  const Value result = function(inputs);
  graph.output("result", result);
  const Graph forward = prune(graph);

  const Tensor probe = given["probe"] = random_floats(result.shape(), 99, 0.5, 1.5);
  inputs.resize(varied.size());
  const Values gradients = differentiate(result, graph.input("probe", probe.type()), inputs);
  for (size_t k = 0; k < varied.size(); ++k) graph.output(fmt::format("d{}", k), gradients[k]);

  ReferenceDevice device;
  const NamedTensors computed = interpret(graph, device, given);
  const auto objective = [&] {
    const std::vector<float> values = floats_of(interpret(forward, device, given).at("result"));
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i) sum += double{values[i]} * probe.values<float>()[i];
    return sum;
  };
  for (size_t k = 0; k < varied.size(); ++k) {
    constexpr float kStep = 1.0F / 512;  // Below the gaps of distinct_floats.
    std::vector<float> differences;
    for (float& value : varied[k].values<float>()) {
      const float centre = std::exchange(value, value + kStep);
      const double above = objective();
      value = centre - kStep;
      differences.push_back((above - objective()) / (2 * kStep));
      value = centre;
    }
    SCOPED_TRACE(fmt::format("input {}", k));
    expect_close(computed.at(fmt::format("d{}", k)).values<float>(), differences, {2e-3, 2e-3});
  }
}

Function applying(const Op& op, int output = 0) {
  return [=](const Values& inputs) { return emit_all(op, inputs)[output]; };
}

// Uneven padding, a stride that skips the last column, and a window that is not square.
constexpr Window kWindows[] = {{{3, 3}, 1, kSame},  {{3, 3}, 2, kSame}, {{3, 3}, 2, kCentred},
                               {{2, 2}, 2, kValid}, {{1, 4}, 1, kSame}, {{3, 2}, 3, kValid}};

class WindowGradient : public testing::TestWithParam<Window> {
 protected:
  const Window window = GetParam();
  const Tensor x = distinct_floats({2, 6, 5, 3}, 1);
};

INSTANTIATE_TEST_SUITE_P(Windows, WindowGradient, testing::ValuesIn(kWindows));

TEST_P(WindowGradient, Conv) {
  const Tensor weights = random_floats({window.size.height, window.size.width, 3, 2}, 2);
  expect_gradients_match_differences(applying(Conv{window}), {x, weights});
}

TEST_P(WindowGradient, Depthwise) {
  const Tensor weights = random_floats({window.size.height, window.size.width, 3, 1}, 2);
  expect_gradients_match_differences(applying(Depthwise{window}), {x, weights});
}

TEST_P(WindowGradient, MaxPool) {
  expect_gradients_match_differences(applying(MaxPool{window}), {x});
}

TEST_P(WindowGradient, AvgPool) {
  expect_gradients_match_differences(applying(AvgPool{window}), {x});
}

TEST(Gradient, SsdLoss) {
  using enum formulas::SsdLossRule::Kind;
  const Tensors targets = {Tensor::of<int32_t>({2, 3}, {0, 2, 1, 1, 0, 0}),
                           random_floats({2, 3, 4}, 2),
                           Tensor::of<float>({2, 3}, {0.5, 0.5, 0, 1, 0, 1})};
  for (const formulas::SsdLossRule rule :
       {formulas::SsdLossRule{.huber_delta = 0.5F, .background_is_zeros = true},
        {.kind = kSoftmax, .huber_delta = INFINITY, .weights = {2, 0.5F}},
        {.kind = kFocal, .focal_gamma = 1.5F, .focal_alphas = {0.75F, 0.25F}}}) {
    const auto total = [&](const Values& in) {
      const Values parts = emit_all(SsdLoss{rule}, in);
      return parts[0] + emit(Scale{0.7F}, {parts[1]});
    };
    expect_gradients_match_differences(total, {random_floats({2, 1, 1, 21}, 1)}, targets);
  }
}

TEST(Gradient, Dense) {
  expect_gradients_match_differences(applying(Dense{}),
                                     {random_floats({3, 2, 2, 3}, 1), random_floats({12, 5}, 2)});
}

TEST(Gradient, Add) {
  expect_gradients_match_differences(applying(Add{}),
                                     {random_floats({2, 3}, 1), random_floats({2, 3}, 2)});
}

TEST(Gradient, AddWithAnActivation) {
  const Tensor a = Tensor::of<float>({2, 3}, {-2, -2, 1, 1, 4, 4});
  const Tensor b = Tensor::of<float>({2, 3}, {1, 3, -2, 2, 1, 3});
  for (const Activation activation : {kRelu, kRelu6}) {
    expect_gradients_match_differences(applying(Add{activation}), {a, b});
  }
}

TEST(Gradient, Scale) {
  expect_gradients_match_differences(applying(Scale{0.17F}), {random_floats({2, 3}, 1)});
}

TEST(Gradient, Multiply) {
  expect_gradients_match_differences(
      applying(Multiply{}), {random_floats({2, 3, 2, 3}, 1), random_floats({2, 3, 2, 3}, 2)});
}

TEST(Gradient, Gate) {
  expect_gradients_match_differences(
      applying(Gate{}), {random_floats({2, 3, 2, 3}, 1), random_floats({2, 1, 1, 3}, 2)});
}

TEST(Gradient, DepthwiseWithAChannelMultiplier) {
  const auto multiplied = [](const Values& in) {
    return emit(Depthwise{{.size = {3, 3}}}, {emit(RepeatChannels{4}, {in[1]}), in[0]});
  };
  expect_gradients_match_differences(multiplied, {random_floats({3, 3, 2, 4}, 1)},
                                     {random_floats({2, 4, 3, 2}, 2)});
}

TEST(Gradient, Concat) {
  expect_gradients_match_differences(
      applying(Concat{}), {random_floats({2, 2, 1, 3}, 1), random_floats({2, 2, 1, 1}, 2),
                           random_floats({2, 2, 1, 4}, 3)});
}

TEST(Gradient, Dropout) {
  expect_gradients_match_differences(applying(Dropout{0.6F, 7}), {random_floats({2, 1, 1, 20}, 1)},
                                     {Tensor::of<int64_t>({2}, {11, 12})});
}

TEST(Gradient, Moments) {
  for (const int output : {0, 1}) {
    expect_gradients_match_differences(applying(Moments{}, output),
                                       {random_floats({2, 2, 3, 3}, 1)});
  }
}

TEST(Gradient, BatchNormCoefficients) {
  for (const int output : {0, 1}) {
    expect_gradients_match_differences(applying(BatchNormCoefficients{0.1F}, output),
                                       {random_floats({5}, 1), random_floats({5}, 2, 0.5, 2),
                                        random_floats({5}, 3), random_floats({5}, 4)});
  }
}

TEST(Gradient, AffineOnEitherSideOfEachBound) {
  const Tensor z = Tensor::of<float>({4, 2}, {-1, 0.9F, 0.1F, -0.3F, 0.5F, 0.2F, 0.95F, -0.9F});
  for (const Activation activation : {kLinear, kRelu, kRelu6, kHardSwish, kSigmoid, kSilu, kGelu}) {
    expect_gradients_match_differences(
        applying(Affine{activation}),
        {z, Tensor::of<float>({2}, {7, -8}), Tensor::of<float>({2}, {0.5, 0.25})});
  }
}

TEST(Gradient, HardSwishOnBothHalvesOfItsRamp) {
  const Tensor z = Tensor::of<float>({6, 1}, {-3.1F, -2.9F, -1, 0.5F, 2.9F, 3.1F});
  expect_gradients_match_differences(applying(Affine{kHardSwish}),
                                     {z, Tensor::of<float>({1}, {1}), Tensor::of<float>({1}, {0})});
}

TEST(Gradient, WholeBatchNorm) {
  const auto batch_norm = [](const Values& in) {
    const Values moments = emit_all(Moments{}, {in[0]});
    const Values line =
        emit_all(BatchNormCoefficients{1e-3F}, {moments[0], moments[1], in[1], in[2]});
    return emit(Affine{}, {in[0], line[0], line[1]});
  };
  expect_gradients_match_differences(
      batch_norm, {random_floats({2, 2, 3, 3}, 1), random_floats({3}, 2), random_floats({3}, 3)});
}

TEST(Gradient, LayerNorm) {
  expect_gradients_match_differences(applying(LayerNorm{}), {random_floats({2, 1, 3, 5}, 1)},
                                     {Tensor::of<float>({1}, {0.01F})});
}

TEST(Gradient, Attention) {
  expect_gradients_match_differences(applying(Attention{2}),
                                     {random_floats({2, 1, 5, 18}, 1, -2, 2)});
}

TEST(Gradient, SlicingPaddingAndReshaping) {
  for (const Op& op :
       {Op(SliceChannels{1, 2}), Op(PadChannels{3, 1}), Op(Reshape{{2, 1, 1, 12}})}) {
    expect_gradients_match_differences(applying(op), {random_floats({2, 1, 3, 4}, 1)});
  }
}

TEST(Gradient, LocalResponseNorm) {
  expect_gradients_match_differences(applying(LocalResponseNorm{{2, 1.5F, 0.7F, 0.75F}}),
                                     {random_floats({2, 1, 2, 7}, 1)});
}

TEST(Gradient, CrossEntropy) {
  const auto loss = [](const Values& in) {
    return emit(CrossEntropy{0.4F}, {in[0], emit(SmoothTargets{5, 0.1F}, {in[1]})});
  };
  expect_gradients_match_differences(loss, {random_floats({3, 1, 1, 5}, 1, -3, 3)},
                                     {Tensor::of<int32_t>({3}, {4, 0, 2})});
}

TEST(Gradient, LossesWithClassWeights) {
  const Tensors fixed = {random_floats({3, 5}, 2, 0, 1), random_floats({5}, 3, 0, 3)};
  for (const Op& loss : {Op(CrossEntropy{0.4F}), Op(SigmoidLoss{4}), Op(SigmoidLoss{4, 0.5F})}) {
    expect_gradients_match_differences(applying(loss), {random_floats({3, 1, 1, 5}, 1, -3, 3)},
                                       fixed);
  }
}

TEST(Gradient, SumsOverEveryUseOfAValue) {
  const auto twice_and_pooled = [](const Values& in) {
    return in[0] + in[0] + emit(AvgPool{{.size = {3, 3}}}, {in[0]});
  };
  expect_gradients_match_differences(twice_and_pooled, {random_floats({1, 3, 3, 2}, 1)});
}

}  // namespace
}  // namespace tic
