#include "backends/selftest/op_cases.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/selftest/case_list.h"
#include "backends/selftest/detection_cases.h"
#include "backends/selftest/layer_cases.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/ops/quantization.h"
#include "graph/ops/record.h"
#include "graph/ops/update.h"
#include "graph/passes/differentiate.h"
#include "kernels/formulas/averaging.h"
#include "kernels/formulas/norms.h"

namespace tic {
namespace {

void add_basic(CaseList& cases) {
  const Shape shape = cases.images();
  const Tensor a = cases.values(shape);
  const Tensor b = cases.values(shape);
  const Tensor narrow = cases.values({shape[0], shape[1], shape[2], 2});
  const Tensor keys = Tensor::zeros({DType::kInt64, {shape[0]}});
  for (int64_t& key : keys.values<int64_t>()) key = cases.from_one_to(INT64_MAX);

  cases.add(Fill{shape, 1.5F}, {});
  cases.add(Add{}, {a, b});
  cases.add(Add{kRelu}, {a, b});
  cases.add(Multiply{}, {a, b});
  cases.add(Scale{0.9F}, {a});
  cases.add(Gate{}, {a, cases.values(cases.add(GateGrad{}, {a, b}))});
  cases.add(RepeatChannels{3}, {narrow});
  const Shape joined = cases.add(Concat{}, {a, narrow, b});
  cases.add(SliceChannels{1, shape[3] + 1}, {cases.values(joined)});
  cases.add(PadChannels{cases.channels(20), 8}, {a});
  cases.add(Reshape{{shape[0], 1, shape[1] * shape[2], shape[3]}}, {a});
  cases.add(Dropout{.keep_probability = 0.7F, .layer_key = stable_hash("layer")}, {a, keys});
  cases.add(Dropout{.keep_probability = 0.5F, .ramp_steps = 8}, {a, keys, Tensor::scalar(6.0F)});
}

void add_products(CaseList& cases) {
  const auto [conv_window, conv_images] = cases.window(20);
  add_conv(cases, conv_window, conv_images, cases.from_one_to(37));
  const Window whole_input{.size = conv_window.size, .padding = kValid};
  add_conv(cases, whole_input,
           {conv_images[0], whole_input.size.height, whole_input.size.width, conv_images[3]},
           cases.from_one_to(37));
  const auto [window, images] = cases.window(90);
  add_depthwise(cases, window, images);
  add_dense(cases, {cases.from_one_to(9), 2, 3, cases.from_one_to(20)}, cases.from_one_to(70));
}

void add_response_norm(CaseList& cases) {
  constexpr formulas::ResponseNorm kNorm{.radius = 4, .bias = 1, .alpha = 0.3F, .beta = 0.75F};
  const Tensor x = cases.values(cases.images());
  cases.add(LocalResponseNorm{kNorm}, {x});
  cases.add(LocalResponseNormGrad{kNorm}, {cases.values(x.shape()), x});
}

// The scales are powers of two, so that no device's rounding tips a value to another level.
void add_quantization(CaseList& cases) {
  const Tensor x = cases.eighths(cases.images(), -15, 15);
  const Tensor range = Tensor::of<float>({2}, {-10, 53.75F});
  const int64_t channels = cases.channels(90);
  const int64_t depth = cases.from_one_to(20);
  const Tensor weights = cases.weights({3, depth, depth, channels});
  std::ranges::copy(cases.eighths(weights.shape(), -15, 15).values<float>(),
                    weights.values<float>().begin());
  for (int64_t c = 0; c < channels; ++c)
    weights.values<float>()[c] = std::ldexp(c % 2 == 0 ? 127.0F : -127.0F, -(c % 3));

  cases.add(Extremes{}, {x});
  cases.add(Extremes{}, {cases.values({2, 70, 90, 3}, 1, 2)});
  for (const float is_on : {0, 1}) {
    const Tensor on = Tensor::scalar(is_on);
    cases.add(FakeQuant{}, {x, range, on});
    cases.add(FakeQuantGrad{}, {cases.values(x.shape()), x, range, on});
    const auto add_weights = [&](const Op& layer, int64_t input_channels) {
      const FakeQuantWeights op{weight_matrix_of(layer, {1, 4, 5, input_channels}, {channels})};
      cases.add(op, {weights, cases.values({input_channels}), on});
    };
    add_weights(Conv{{{3, depth}, 2}}, depth);
    add_weights(Depthwise{{{3 * depth, depth}}}, channels);
    cases.add(LearnAverage{.holds_peaks = true}, {Tensor::of<float>({3}, {-20, 2, 5}), range, on});
    cases.add(LearnAverage{},
              {cases.values({9 * channels + 1}, 0, 9), cases.values({9 * channels}), on});
  }
}

// Batch norm with ops that the differentiation and the layers put around it.
Value normalize(Value z, Value gamma, Value beta, Activation activation, Values& results) {
  const Values moments = emit_all(Moments{}, {z});
  const Value min_rate = fill(*z.graph, {}, 0.2F);
  results.push_back(emit(MovingAverage{0.1F}, {gamma, moments[0], min_rate}));
  results.push_back(emit(MovingAverage{0.3F, 1.5F}, {beta, moments[1], min_rate}));
  const Values coefficients =
      emit_all(BatchNormCoefficients{0.01F}, {moments[0], moments[1], gamma, beta});
  return emit(Affine{activation}, {z, coefficients[0], coefficients[1]});
}

// Branches that join in a concatenation, and their gradients.
void add_fused_branches(CaseList& cases) {
  const Shape shape = {2, 1 + cases.from_one_to(5), 1 + cases.from_one_to(5), cases.channels(40)};
  const Tensors inputs =
      cases.affine_inputs(shape) +
      Tensors{cases.values(shape), cases.values({2, shape[1], shape[2], 5 * shape[3]})};
  cases.add(
      "fused branches on " + to_string(shape), inputs, [](Graph& /*graph*/, const Values& in) {
        Values results;
        const Value z = in[0];
        const Value normalized = normalize(in[3], in[1], in[2], kLinear, results);
        const Value inner = emit(Concat{}, {emit(Affine{kRelu}, {z, in[1], in[2]}), normalized});
        const Value joined = emit(Concat{}, {z, inner, emit(Scale{2}, {z}), emit(Scale{4}, {z})});
        results.push_back(joined);
        for (const Value gradient : differentiate(joined, in[4], {z, in[1], in[2], in[3]}))
          results.push_back(gradient);
        return results;
      });
}

// A batch norm's arithmetic with no sums before it to be fused with.
void add_lone_statistics(CaseList& cases) {
  const Shape shape = {cases.channels(90)};
  const Tensors inputs = {cases.values(shape), cases.values(shape, 0.1F, 2), cases.values(shape),
                          cases.values(shape), cases.values(shape),          cases.values(shape)};
  cases.add("fused statistics on " + to_string(shape), inputs, [](Graph& graph, const Values& in) {
    const Value min_rate = fill(graph, {}, 0.2F);
    const Value mean = emit(MovingAverage{0.1F}, {in[4], in[0], min_rate});
    const Value variance = emit(MovingAverage{0.3F, 1.5F}, {in[5], in[1], min_rate});
    const Values affine = emit_all(BatchNormCoefficients{0.01F}, {in[0], in[1], in[2], in[3]});
    const Values back =
        emit_all(BatchNormCoefficientsGrad{0.01F}, {in[4], in[5], in[0], in[1], in[2]});
    const Values term = emit_all(MomentsGrad{3}, {back[0], back[1], in[0]});
    return Values{mean, variance, affine[0], affine[1], back[2], back[3], term[0], term[1]};
  });
}

// A depthwise convolution between a frozen batch norm and one that keeps no moving statistics, and
// then a residual sum.
void add_normalized_depthwise(CaseList& cases) {
  const Shape shape = {2, 3, 3 + cases.from_one_to(4), cases.channels(24)};
  const auto positive = [&] { return cases.values({shape[3]}, 0.5F, 1); };
  const Tensors inputs = {cases.values(shape, -2, 2),
                          cases.weights({3, 3, shape[3], 1}),
                          positive(),
                          positive(),
                          positive(),
                          positive(),
                          cases.values(shape)};
  cases.add("normalized depthwise on " + to_string(shape), inputs,
            [](Graph& /*graph*/, const Values& in) {
              const auto normalized = [&](Value z, const Values& moments) {
                const Values affine =
                    emit_all(BatchNormCoefficients{0.01F}, {moments[0], moments[1], in[2], in[3]});
                return emit(Affine{}, {z, affine[0], affine[1]});
              };
              const Value x = normalized(in[0], {in[4], in[5]});
              const Value z = emit(Depthwise{{.size = {3, 3}}}, {x, in[1]});
              const Value sum = in[0] + normalized(z, emit_all(Moments{}, {z}));
              const Value y = sum + emit(Scale{2}, {sum});
              Values results = differentiate(y, in[6], {in[0], in[1], in[2], in[3]});
              results.push_back(y);
              return results;
            });
}

void add_fusions(CaseList& cases) {
  const auto [window, images] = cases.window(70);
  add_fused_block(cases, window, images);
  add_fused_branches(cases);
  add_fused_residual(cases, cases.images(), kRelu, /*is_read_twice=*/true);
  add_fused_residual(cases, cases.images(), kRelu, /*is_read_twice=*/false);
  add_fused_residual(cases, cases.images(), kLinear, /*is_read_twice=*/true);
}

void add_records(CaseList& cases) {
  const int64_t peaks = cases.from_one_to(300);
  const auto record = [](float faulty_steps) {
    return Tensor::of<float>({3}, {2, 0.5F, faulty_steps});
  };
  for (const float faulty_steps : {0, 1, 2}) {
    cases.add(RecordStep{}, {record(faulty_steps), Tensor::scalar(3.0F), Tensor::scalar(0.25F)});
    cases.add(KeepPeaks{},
              {cases.values({peaks}), cases.values({peaks * formulas::kValuesPerPeak}, -3, 2),
               record(faulty_steps)});
  }
}

void add_loss(CaseList& cases) {
  const int64_t batch = cases.from_one_to(9);
  const int64_t classes = 1 + cases.from_one_to(1100);
  const Tensor labels = Tensor::zeros({DType::kInt32, {batch}});
  const Tensor targets = cases.values({batch, classes}, 0.1F / classes, 0.1F / classes);
  for (int64_t example = 0; example < batch; ++example) {
    const int64_t label = cases.from_one_to(classes) - 1;
    labels.values<int32_t>()[example] = static_cast<int32_t>(label);
    targets.values<float>()[example * classes + label] += 0.9F;
  }
  // Large enough to overflow a softmax that does not subtract the largest.
  const Tensor logits = cases.values({batch, 1, 1, classes}, 90, 100);

  cases.add(SmoothTargets{classes, 0.1F}, {labels});
  cases.add(CrossEntropy{0.4F}, {logits, targets});
  cases.add(CrossEntropyGrad{0.4F}, {Tensor::scalar(3.0F * batch), logits, targets});
  const Tensor class_weights = cases.values({classes}, 0, 3);
  const Tensors dloss = {Tensor::scalar(3.0F * batch)};
  cases.add(CrossEntropy{0.4F}, {logits, targets, class_weights});
  cases.add(CrossEntropyGrad{0.4F}, dloss + Tensors{logits, targets, class_weights});

  const auto add_sigmoid = [&](SigmoidLoss loss, const Tensors& inputs) {
    cases.add(loss, inputs);
    cases.add(SigmoidLossGrad{loss}, dloss + inputs);
  };
  add_sigmoid({0.4F}, {cases.values(logits.shape(), -100, 100), targets});
  add_sigmoid({0.4F * classes, 0.2F},
              {cases.values(logits.shape(), -4, 4), targets, class_weights});
  cases.add(WeightPenalty{0.1F}, {cases.values({cases.channels(50000)})});
}

void add_updates(CaseList& cases) {
  using namespace formulas;
  const Shape shape = {cases.channels(3000)};
  for (const UpdateRule& rule : std::vector<UpdateRule>{
           Sgd{}, Momentum{0.9F}, RmsProp{0.9F, 0.8F, 0.1F}, Adam{0.9F, 0.99F, 1e-3F}, Adagrad{},
           Adadelta{0.9F, 0.1F}, Ftrl{-0.5F, 0.3F, 0.1F}, Ftrl{-0.7F, 0, 0}, Nesterov{0.9F},
           AdamW{{0.9F, 0.99F, 1e-3F}}, Lamb{0.9F, 0.99F, 1e-3F}}) {
    const ApplyUpdate op{rule, 0.01F, /*undecayed=*/shape[0] / 3};
    Tensors inputs = {cases.values(shape)};
    for (int k = 0; k < op.slots(); ++k) inputs.push_back(cases.values(shape, 0.1F, 1));
    inputs.push_back(cases.values(shape));
    for (int k = 0; k <= op.powers(); ++k) inputs.push_back(Tensor::scalar(0.5F + 0.1F * k));
    cases.add(op, inputs);
  }
  for (const float min_rate : {0.0F, 0.5F, kFrozen}) {
    cases.add(MovingAverage{0.25F, 1.5F},
              {cases.values(shape), cases.values(shape), Tensor::scalar(min_rate)});
  }
}

void add_norms(CaseList& cases) {
  const std::vector<Span> spans = {{cases.from_one_to(300), false},
                                   {formulas::kMaxChunkSize + cases.from_one_to(3000), true},
                                   {cases.from_one_to(300), true}};
  const Shape shape = {spans[0].length + spans[1].length + spans[2].length};
  const Tensor x = cases.values(shape);
  cases.add(TrustedStep{},
            {x, cases.values(shape, -3, 5), Tensor::scalar(0.5F), split_into_chunks(spans)});
  for (const float sum_of_squares : {1.0F, 9.0F})
    cases.add(ClipNorm{2}, {x, Tensor::scalar(sum_of_squares)});
}

// A blend, a box, and an example that is left over.
void add_mixing(CaseList& cases) {
  const Tensor mixes =
      Tensor::of<float>({3, 5}, {0.3F, 0, 0, 0, 0, 1, 1, 2, 3, 7, 0.5F, 0, 0, 2, 2});
  for (const int64_t batch : {5, 6}) {
    const Shape images = {batch, 3 + cases.from_one_to(9), 3 + cases.from_one_to(9),
                          cases.from_one_to(3)};
    cases.add(MixPairs{}, {cases.values(images), mixes});
    cases.add(MixPairs{}, {cases.values({batch, cases.from_one_to(20)}), mixes});
  }
}

Tensor three_jitters() {
  return Tensor::of<float>({3, 3}, {0, 1, 1, 30, 1.5F, 1.7F, -30, 0.5F, 0.3F});
}

void add_conversions(CaseList& cases, DType images) {
  constexpr formulas::PixelScaling kScaling{.mean = {120, 110, 100}, .deviation = {60, 50, 70}};
  const Tensor jitter = three_jitters();
  for (const auto& [in, out] : {std::pair{1, 1}, {3, 1}, {3, 3}}) {
    const Tensor levels =
        cases.values({3, cases.from_one_to(40), 1 + cases.from_one_to(40), in}, 0, 255.9F);
    const Tensor bytes = Tensor::zeros({DType::kUint8, levels.shape()});
    std::ranges::copy(levels.values<float>(), bytes.values<uint8_t>().begin());
    for (const Tensor& pixels : {levels, bytes}) {
      cases.add_source(ConvertPixels{kScaling, out, images}, ConvertPixels{kScaling, out},
                       {pixels, jitter});
    }
  }
}

void add_standardizing(CaseList& cases) {
  for (const int64_t channels : {1, 3}) {
    const Shape shape = {3, cases.from_one_to(40), 1 + cases.from_one_to(40), channels};
    cases.add(Standardize{}, {cases.values(shape, 0, 255.9F), three_jitters()});
  }
  // Flat, with no deviation.
  cases.add(Standardize{}, {cases.values({3, 4, 4, 3}, 7, 7), three_jitters()});
}

CaseList cases_with_images(uint64_t seed, DType images) {
  CaseList cases(seed, images);
  add_basic(cases);
  add_products(cases);
  const auto [window, pooled] = cases.window(90);
  add_pooling(cases, window, pooled);
  add_normalization(cases, cases.images());
  add_response_norm(cases);
  add_fusions(cases);
  add_conversions(cases, images);
  add_mixing(cases);
  add_layer_norm(cases, cases.images());
  const int64_t tokens = cases.from_one_to(70);
  const int64_t head_depth = cases.channels(24);
  add_attention(cases, 2, tokens, 3, head_depth);
  add_quantization(cases);
  return cases;
}

}  // namespace

std::vector<OpCase> op_cases(uint64_t seed) {
  CaseList cases = cases_with_images(seed, DType::kFloat32);
  add_loss(cases);
  add_updates(cases);
  add_norms(cases);
  add_records(cases);
  add_standardizing(cases);
  add_lone_statistics(cases);
  add_normalized_depthwise(cases);
  add_detection_losses(cases);
  return std::move(cases).finish();
}

std::vector<OpCase> bfloat16_cases(uint64_t seed) {
  return cases_with_images(seed, DType::kBfloat16).finish();
}

std::vector<OpCase> model_sized_cases(DType images) {
  CaseList cases(0, images);
  add_conv(cases, {.size = {3, 3}, .stride = 2}, {2, 96, 96, 3}, 32);
  add_conv(cases, {.size = {3, 3}}, {2, 12, 12, 64}, 64);
  add_conv(cases, {.size = {3, 3}, .stride = 2}, {2, 14, 14, 64}, 64);
  add_conv(cases, {.size = {5, 5}}, {2, 9, 9, 32}, 64);
  add_conv(cases, {.size = {1, 7}}, {2, 8, 8, 64}, 96);
  add_conv(cases, {.size = {1, 1}}, {4, 7, 7, 256}, 128);
  add_depthwise(cases, {.size = {3, 3}, .stride = 2}, {4, 56, 56, 32});
  add_fused_block(cases, {.size = {3, 3}}, {2, 14, 14, 328});
  add_fused_block(cases, {.size = {7, 7}, .stride = 2}, {2, 15, 30, 24});
  add_conv(cases, {.size = {1, 1}}, {8, 1, 1, 64}, 1001);
  for (const Padding padding : {kSame, kValid, kCentred})
    add_pooling(cases, {{3, 3}, 2, padding}, {2, 12, 15, 16});
  add_pooled_conv(cases, {2, 8, 8, 48}, 16);
  add_dense(cases, {8, 1, 1, 512}, 1001);
  add_normalization(cases, {8, 56, 56, 16});
  add_layer_norm(cases, {2, 1, 197, 384});
  add_attention(cases, 2, 197, 2, 64);
  return std::move(cases).finish();
}

// No count of pixels fills its last tile, and most channels leave a square partly empty.
std::vector<OpCase> pointwise_cases() {
  using enum ConvInput;
  CaseList cases(0, DType::kBfloat16);
  const Window pixel{.size = {1, 1}};
  add_fused_conv(cases, pixel, {3, 13, 11, 16}, 96, kBatchNorm, {kLinear, kRelu6});
  add_fused_conv(cases, pixel, {2, 9, 15, 144}, 24, kBatchNorm, {kRelu6, kLinear, true});
  add_fused_conv(cases, pixel, {1, 7, 7, 72}, 40, kBatchNorm, {kHardSwish, kSilu});
  add_fused_conv(cases, pixel, {1, 5, 9, 8}, 8, kBatchNorm, {kSilu, kHardSwish});
  add_fused_conv(cases, pixel, {2, 7, 9, 24}, 144, kResidualSum, {kLinear, kRelu6, true});
  add_fused_conv(cases, pixel, {2, 7, 5, 256}, 64, kResidualSum, {kRelu, kRelu, true});
  add_fused_conv(cases, pixel, {1, 7, 5, 64}, 256, kResidualSum, {kRelu6, kRelu});
  add_fused_conv(cases, {{3, 3}, 2}, {3, 30, 25, 3}, 32, kPicture, {});
  add_fused_conv(cases, {{7, 7}, 2, kCentred}, {2, 19, 22, 3}, 64, kPicture, {});
  add_fused_conv(cases, {{5, 3}, 1, kValid}, {2, 12, 9, 1}, 24, kPicture, {});
  return std::move(cases).finish();
}

// Odd and even sides meet the padding differently, and the channels leave a block partly idle.
std::vector<OpCase> tiled_depthwise_cases(DType images) {
  CaseList cases(0, images);
  for (const int64_t side : {3, 5}) {
    for (const int stride : {1, 2}) {
      const auto with = [&](Padding padding) { return Window{{side, side}, stride, padding}; };
      add_fused_block(cases, with(kSame), {2, 7, 14, 12}, {kRelu6, kRelu});
      add_fused_block(cases, with(kCentred), {2, 10, 18, 4}, {kHardSwish, kHardSwish});
      add_fused_block(cases, with(kSame), {1, 6, 13, 132}, {kHardSwish, kRelu6, stride == 1});
      add_fused_block(cases, with(kValid), {3, 8, 15, 8}, {kLinear, kRelu6, stride == 1});
      add_fused_block(cases, with(kCentred), {2, 9, 16, 8},
                      {kSilu, kSilu, stride == 1 && side == 3});
      add_depthwise(cases, with(kCentred), {2, 1, 8, 8});
    }
  }
  return std::move(cases).finish();
}

}  // namespace tic
