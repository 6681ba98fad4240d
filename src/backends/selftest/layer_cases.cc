#include "backends/selftest/layer_cases.h"

#include "graph/ops/attention.h"
#include "graph/ops/basic.h"
#include "graph/ops/convolution.h"
#include "graph/ops/pooling.h"
#include "graph/passes/differentiate.h"

namespace tic {
namespace {

constexpr Activation kActivations[] = {kLinear, kRelu, kRelu6, kHardSwish, kSigmoid, kSilu, kGelu};

}  // namespace

void add_conv(CaseList& cases, const Window& window, const Shape& images, int64_t depth) {
  const Tensor x = cases.values(images);
  const Tensor weights = cases.weights({window.size.height, window.size.width, images[3], depth});
  const Tensor dy = cases.values(cases.add(Conv{window}, {x, weights}));
  cases.add(ConvInputGrad{window, images}, {dy, weights});
  cases.add(ConvWeightGrad{window}, {dy, x});
}

void add_depthwise(CaseList& cases, const Window& window, const Shape& images) {
  const Tensor x = cases.values(images);
  const Tensor weights = cases.weights({window.size.height, window.size.width, images[3], 1});
  const Tensor dy = cases.values(cases.add(Depthwise{window}, {x, weights}));
  cases.add(DepthwiseGrad{window}, {dy, x, weights});
}

void add_dense(CaseList& cases, const Shape& images, int64_t depth) {
  const Tensor x = cases.values(images);
  const Tensor weights = cases.values({element_count(images) / images[0], depth});
  const Tensor dy = cases.values(cases.add(Dense{}, {x, weights}));
  cases.add(DenseInputGrad{images}, {dy, weights});
  cases.add(DenseWeightGrad{}, {dy, x});
}

void add_pooling(CaseList& cases, const Window& window, const Shape& images) {
  const Tensor x = cases.eighths(images, -1, 0.5F);
  cases.add(MaxPool{window}, {x});
  const Tensor dy = cases.values(cases.add(AvgPool{window}, {x}));
  cases.add(MaxPoolGrad{window}, {dy, x});
  cases.add(fmt::format("max pool and its gradient on {}", to_string(images)), {dy, x},
            [&](Graph& /*graph*/, const Values& in) {
              return Values{emit(MaxPool{window}, {in[1]}), emit(MaxPoolGrad{window}, in)};
            });
  cases.add(AvgPoolGrad{window, images}, {dy});
  cases.add(AvgPool{{{images[1], images[2]}, 1, kValid}}, {x});
}

// As in an Inception block.
void add_pooled_conv(CaseList& cases, const Shape& images, int64_t depth) {
  const Tensors inputs = {cases.values(images), cases.weights({1, 1, images[3], depth}),
                          cases.values({images[0], images[1], images[2], depth})};
  cases.add(fmt::format("pool and convolution on {}", to_string(images)), inputs,
            [](Graph& /*graph*/, const Values& in) {
              const Value y = emit(Conv{{{1, 1}}}, {emit(AvgPool{{{3, 3}}}, {in[0]}), in[1]});
              const Values gradients = differentiate(y, in[2], {in[0], in[1]});
              return Values{y, gradients[0], gradients[1]};
            });
}

void add_normalization(CaseList& cases, const Shape& shape) {
  const auto any = [&] { return cases.values({shape[3]}); };
  const auto positive = [&] { return cases.values({shape[3]}, 0.1F, 2); };
  const Tensors affine = cases.affine_inputs(shape);
  const Tensor dy = cases.values(shape);

  cases.add(Moments{}, {dy});
  cases.add(MomentsGrad{3}, {any(), any(), any()});
  cases.add(BatchNormCoefficients{0.01F}, {any(), positive(), any(), any()});
  cases.add(BatchNormCoefficientsGrad{0.01F}, {any(), any(), any(), positive(), any()});
  for (const Activation activation : kActivations) {
    cases.add(Affine{activation}, affine);
    cases.add(AffineInputGrad{activation}, Tensors{dy} + affine);
    cases.add(AffineCoefficientsGrad{activation}, Tensors{dy} + affine);
  }
}

void add_layer_norm(CaseList& cases, const Shape& shape) {
  const Tensor epsilon = Tensor::of<float>({1}, {0.01F});
  cases.add(LayerNorm{}, {cases.values(shape), epsilon});
  const Tensor factors = cases.values({element_count(shape) / shape[3]}, 0.5F, 2);
  cases.add(LayerNormGrad{}, {cases.values(shape), cases.values(shape), factors});
}

void add_attention(CaseList& cases, int64_t batch, int64_t tokens, int64_t heads,
                   int64_t head_depth) {
  const Tensor qkv = cases.values({batch, 1, tokens, 3 * heads * head_depth});
  const Tensor dy = cases.values(cases.add(Attention{heads}, {qkv}));
  cases.add(AttentionGrad{{heads}}, {dy, qkv});
}

void add_fused_block(CaseList& cases, const Window& window, const Shape& images,
                     BlockOptions options) {
  const Shape result = window.output_type(floats(images), images[3]).shape;
  const Activation before = options.before;
  const Activation after =
      options.after.value_or(kActivations[cases.from_one_to(std::size(kActivations)) - 1]);
  Tensors inputs =
      cases.affine_inputs(images) + cases.affine_inputs(result) +
      Tensors{cases.weights({window.size.height, window.size.width, images[3], 1}),
              cases.values(result), cases.values({images[3]}), cases.values({images[3]})};
  if (options.adds) inputs.push_back(cases.values(images));

  const std::string name =
      fmt::format("fused block of {} x {} at stride {} on {}", window.size.height,
                  window.size.width, window.stride, to_string(images));
  cases.add(name, inputs, [&](Graph& /*graph*/, const Values& in) {
    const Value weights = in[6];
    const Value dy = in[7];
    const Value x = emit(Affine{before}, {in[0], in[1], in[2]});
    const Value y = emit(Depthwise{window}, {x, weights});
    const Values moments = emit_all(Moments{}, {y});
    const Value with_residual = emit(Add{kRelu}, {emit(Affine{after}, {in[3], in[4], in[5]}), dy});

    const Value direct = emit(AffineInputGrad{after}, {dy, in[3], in[4], in[5]});
    const Value dz = direct + emit(Affine{}, {in[3], in[8], in[9]});
    const Values back = emit_all(DepthwiseGrad{window}, {dz, x, weights});
    const Value dx = options.adds ? in[10] + back[0] : back[0];
    const Values sums = emit_all(AffineCoefficientsGrad{before}, {dx, in[0], in[1], in[2]});
    return Values{y, moments[0], moments[1], with_residual, dz, dx, back[1], sums[0], sums[1]};
  });
}

void add_fused_conv(CaseList& cases, const Window& window, const Shape& images, int64_t depth,
                    ConvInput source, BlockOptions options) {
  const Shape result = window.output_type(floats(images), depth).shape;
  const Activation before = options.before;
  const Activation after = options.after.value_or(kRelu6);
  const Tensors inputs =
      cases.affine_inputs(images) + cases.affine_inputs(result) +
      Tensors{cases.weights({window.size.height, window.size.width, images[3], depth}),
              cases.values(result),
              cases.values({depth}),
              cases.values({depth}),
              cases.values(images),
              cases.eighths(images, -2, 7)};

  const std::string name =
      fmt::format("fused convolution of {} x {} at stride {} on {} to {}", window.size.height,
                  window.size.width, window.stride, to_string(images), depth);
  cases.add(name, inputs, [&](Graph& graph, const Values& in) {
    const Value weights = in[6];
    const Value x =
        source == ConvInput::kBatchNorm ? emit(Affine{before}, {in[0], in[1], in[2]}) : in[11];
    const Value y = emit(Conv{window}, {x, weights});
    const Values moments = emit_all(Moments{}, {y});

    const Value direct = emit(AffineInputGrad{after}, {in[7], in[3], in[4], in[5]});
    const Value dz = direct + emit(Affine{}, {in[3], in[8], in[9]});
    const Value dweights = emit(ConvWeightGrad{window}, {dz, x});
    if (source == ConvInput::kPicture) return Values{y, moments[0], moments[1], dweights};

    Value dx = emit(ConvInputGrad{window, images}, {dz, weights});
    if (options.adds) dx = in[10] + dx;
    if (source == ConvInput::kResidualSum && before != kLinear) {
      const auto filled = [&](float value) { return graph.add(Fill{{images[3]}, value}, {})[0]; };
      dx = emit(AffineInputGrad{before}, {dx, x, filled(1), filled(0)});
    }
    const Activation of_norm = source == ConvInput::kBatchNorm ? before : kLinear;
    const Values sums = emit_all(AffineCoefficientsGrad{of_norm}, {dx, in[0], in[1], in[2]});
    return Values{y, moments[0], moments[1], dweights, dx, sums[0], sums[1]};
  });
}

void add_fused_residual(CaseList& cases, const Shape& shape, Activation clamp, bool is_read_twice) {
  const Tensors inputs =
      cases.affine_inputs(shape) + Tensors{cases.eighths(shape, -2, 2), cases.values(shape)};
  cases.add("fused residual on " + to_string(shape), inputs,
            [=](Graph& /*graph*/, const Values& in) {
              const Value sum = emit(Add{clamp}, {in[3], emit(Affine{}, {in[0], in[1], in[2]})});
              const Value y = is_read_twice ? sum + emit(Scale{2}, {sum}) : sum;
              return differentiate(y, in[4], {in[0], in[1], in[2], in[3]});
            });
}

}  // namespace tic
