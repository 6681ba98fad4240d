#include "models/layers/layers.h"

#include <algorithm>

#include "base/random.h"
#include "graph/ops/convolution.h"
#include "graph/ops/pooling.h"
#include "graph/ops/update.h"

namespace tic {
namespace {

using enum VariableRole;

Value for_each_channel(Value x, float value) { return fill(*x.graph, {x.depth()}, value); }

// TensorFlow normalizes by the biased variance, but averages the unbiased one.
void update_statistics(const Scope& s, const BatchNorm& options, const Values& moving,
                       const Values& batch, int64_t values_per_channel) {
  const TrainingMode& training = *s.training();
  if (!training.min_statistics_rate) return;
  const auto rate = static_cast<float>(1 - training.batch_norm_decay.value_or(options.decay));
  const auto n = static_cast<double>(values_per_channel);
  const auto unbias = static_cast<float>(n / std::max(n - 1, 1.0));
  const Value min_rate = training.min_statistics_rate;
  s.graph().assign((s / "moving_mean").name(),
                   emit(MovingAverage{rate}, {moving[0], batch[0], min_rate}));
  s.graph().assign((s / "moving_variance").name(),
                   emit(MovingAverage{rate, unbias}, {moving[1], batch[1], min_rate}));
}

// The scale and shift that normalize z.
Values batch_norm_coefficients(const Scope& s, Value z, const BatchNorm& options) {
  const Shape channels = {z.depth()};
  const Value gamma = options.has_gamma ? s.variable("gamma", channels, constant(1), kUndecayed)
                                        : for_each_channel(z, 1);
  const Value beta = s.variable("beta", channels, constant(0), kUndecayed);
  const Values moving = {s.variable("moving_mean", channels, constant(0), kStatistic),
                         s.variable("moving_variance", channels, constant(1), kStatistic)};

  const bool is_training = s.training() && !options.keeps_statistics &&
                           !s.training()->keep_statistics.contains((s / "beta").name());
  const Values moments = is_training ? emit_all(Moments{}, {z}) : moving;
  if (is_training) update_statistics(s, options, moving, moments, values_per_channel(z.type()));
  return emit_all(BatchNormCoefficients{options.epsilon}, {moments[0], moments[1], gamma, beta});
}

// The scale and shift that add a bias to z. A layer scale goes into both, which saves a pass over
// z.
Values bias_coefficients(const Scope& s, Value z, const LayerOptions& options) {
  const Value biases =
      s.variable("biases", {z.depth()}, s.defaults().biases, s.defaults().bias_role);
  if (!options.layer_scale) return {for_each_channel(z, 1), biases};
  const Value scale =
      s.variable("layer_scale", {z.depth()}, constant(*options.layer_scale), kUndecayed);
  return {scale, emit(Affine{}, {biases, scale, for_each_channel(z, 0)})};
}

Value normalize_and_activate(const Scope& s, Value z, const LayerOptions& options) {
  if (options.is_bare) return z;
  const LayerDefaults& defaults = s.defaults();
  const Values coefficients =
      defaults.batch_norm && options.batch_norm
          ? batch_norm_coefficients(s / "BatchNorm", z, *defaults.batch_norm)
          : bias_coefficients(s, z, options);
  return emit(Affine{options.activation.value_or(defaults.activation)},
              {z, coefficients[0], coefficients[1]});
}

Value weights(const Scope& s, const Shape& shape, const LayerOptions& options,
              std::string_view name = "weights") {
  return s.variable(name, shape, options.weights.value_or(s.defaults().weights),
                    s.defaults().weight_role);
}

Value convolve_depthwise(const Scope& s, Value x, Size kernel, int64_t multiplier,
                         const LayerOptions& options) {
  const Value w =
      s.variable("depthwise_weights", {kernel.height, kernel.width, x.depth(), multiplier},
                 options.weights.value_or(s.defaults().weights), s.defaults().depthwise_role);
  if (multiplier > 1) x = emit(RepeatChannels{multiplier}, {x});
  return emit(Depthwise{{kernel, options.stride, options.padding}}, {x, w});
}

// Dropout draws one gate for each example, and all its channels share that.
Value drop_examples(Value x, const Dropout& dropout, Values other_inputs) {
  other_inputs.insert(other_inputs.begin(), fill(*x.graph, {x.shape()[0], 1, 1, 1}, 1));
  const Value gates = emit(RepeatChannels{x.depth()}, {emit(dropout, other_inputs)});
  return emit(Gate{}, {x, cast(gates, x.type().dtype)});
}

Size size_of_image(Value x) { return {x.shape()[1], x.shape()[2]}; }

}  // namespace

Layer conv(const std::string& name, int64_t depth, Size kernel, const LayerOptions& options) {
  return [=](const Scope& outer, Value x) {
    const Scope s = outer / name;
    const Value w = weights(s, {kernel.height, kernel.width, x.depth(), depth}, options);
    const Value z = emit(Conv{{kernel, options.stride, options.padding}}, {x, w});
    return normalize_and_activate(s, z, options);
  };
}

Layer depthwise(const std::string& name, Size kernel, const LayerOptions& options) {
  return [=](const Scope& outer, Value x) {
    const Scope s = outer / name;
    return normalize_and_activate(s, convolve_depthwise(s, x, kernel, 1, options), options);
  };
}

Layer dense(const std::string& name, int64_t depth, const LayerOptions& options) {
  return [=](const Scope& outer, Value x) {
    const Scope s = outer / name;
    const Value w = weights(s, {x.type().elements() / x.shape()[0], depth}, options);
    return normalize_and_activate(s, emit(Dense{}, {x, w}), options);
  };
}

Layer separable(const std::string& name, int64_t depth, Size kernel, int64_t multiplier,
                const LayerOptions& options) {
  return [=](const Scope& outer, Value x) {
    const Scope s = outer / name;
    x = convolve_depthwise(s, x, kernel, multiplier, options);
    const Value w = weights(s, {1, 1, x.depth(), depth}, options, "pointwise_weights");
    return normalize_and_activate(s, emit(Conv{{.size = {1, 1}}}, {x, w}), options);
  };
}

Layer whole_input_conv(const std::string& name, int64_t depth) {
  return [=](const Scope& s, Value x) {
    return conv(name, depth, size_of_image(x), {.padding = kValid})(s, x);
  };
}

Layer logits_conv(const std::string& name, int64_t classes, std::optional<Initializer> weights) {
  return [=](const Scope& s, Value x) {
    const LayerDefaults plain{.activation = kLinear, .weights = s.defaults().weights};
    return conv(name, classes, {1, 1}, {.weights = weights})(s.with(plain), x);
  };
}

Layer batch_norm(const std::string& name) {
  return [=](const Scope& s, Value x) {
    const LayerDefaults& defaults = s.defaults();
    ensure(defaults.batch_norm.has_value(), "the scope of a batch norm has its settings");
    const Values coefficients = batch_norm_coefficients(s / name, x, *defaults.batch_norm);
    return emit(Affine{defaults.activation}, {x, coefficients[0], coefficients[1]});
  };
}

Layer layer_norm(const std::string& name) {
  return [=](const Scope& outer, Value x) {
    const Scope s = outer / name;
    const Value gamma = s.variable("gamma", {x.depth()}, constant(1), kUndecayed);
    const Value beta = s.variable("beta", {x.depth()}, constant(0), kUndecayed);
    const Value epsilon = s.variable(kEpsilonName, {1}, constant(kLayerNormEpsilon), kSetting);
    return emit(Affine{}, {emit_all(LayerNorm{}, {x, epsilon})[0], gamma, beta});
  };
}

Layer activate(Activation activation) {
  return [=](const Scope&, Value x) {
    return emit(Affine{activation}, {x, for_each_channel(x, 1), for_each_channel(x, 0)});
  };
}

// An Affine rather than a Scale, since a sum that follows is then fused with it.
Layer scale_by(float factor) {
  return [=](const Scope&, Value x) {
    return emit(Affine{}, {x, for_each_channel(x, factor), for_each_channel(x, 0)});
  };
}

Layer hard_sigmoid(float sixth) {
  return [=](const Scope&, Value x) {
    const Value ramp = emit(Affine{kRelu6}, {x, for_each_channel(x, 1), for_each_channel(x, 3)});
    return emit(Scale{sixth}, {ramp});
  };
}

Layer max_pool(const Window& window) {
  return [=](const Scope&, Value x) { return emit(MaxPool{window}, {x}); };
}

Layer avg_pool(const Window& window) {
  return [=](const Scope&, Value x) { return emit(AvgPool{window}, {x}); };
}

Layer global_avg_pool() {
  return [](const Scope&, Value x) {
    const Size size = size_of_image(x);
    return size.area() == 1 ? x : emit(AvgPool{{size, 1, kValid}}, {x});
  };
}

Layer final_avg_pool(int64_t side) {
  return [=](const Scope& s, Value x) {
    const Size size = size_of_image(x);
    if (std::max(size.height, size.width) != side + 1) return global_avg_pool()(s, x);
    const Size window{std::min(size.height, side), std::min(size.width, side)};
    return emit(AvgPool{{window, 2, kValid}}, {x});
  };
}

Layer local_response_norm(formulas::ResponseNorm norm) {
  return [=](const Scope&, Value x) { return emit(LocalResponseNorm{norm}, {x}); };
}

Layer dropout(const std::string& name, double keep_probability) {
  return [=](const Scope& s, Value x) {
    if (!s.training()) return x;
    const double keep = s.training()->dropout_keep_prob.value_or(keep_probability);
    if (keep == 1) return x;
    return emit(Dropout{static_cast<float>(keep), stable_hash((s / name).name())},
                {x, s.training()->example_keys});
  };
}

Value drop_path(const Scope& scope, Value branch) {
  const int block = scope.add_residual_block(branch);
  const std::optional<TrainingMode>& training = scope.training();
  if (!training || training->drop_path_rates.empty()) return branch;
  const auto keep = static_cast<float>(1 - training->drop_path_rates.at(block));
  if (keep == 1) return branch;
  return drop_examples(branch, {keep, derive_key(block, "drop path")}, {training->example_keys});
}

Layer scheduled_drop_path(double final_rate, int64_t ramp_steps) {
  return [=](const Scope& s, Value x) {
    if (!s.training() || !s.training()->step || final_rate == 0) return x;
    const Dropout dropout{static_cast<float>(1 - final_rate), stable_hash(s.name()), ramp_steps};
    return drop_examples(x, dropout, {s.training()->example_keys, s.training()->step});
  };
}

Layer with_shortcut(const Layers& branch, int stride) {
  return [=](const Scope& s, Value in) {
    const Value x = chain(s, in, branch);
    return stride == 1 && x.depth() == in.depth() ? drop_path(s, x) + in : x;
  };
}

Layer side_by_side(const Layers& layers) {
  return [=](const Scope& s, Value x) {
    Values results;
    for (const Layer& layer : layers) results.push_back(layer(s, x));
    return emit(Concat{}, results);
  };
}

Layer branches(const std::vector<Layers>& chains) {
  Layers named;
  for (const Layers& layers : chains) {
    named.push_back(in_scope(fmt::format("Branch_{}", named.size()), layers));
  }
  return side_by_side(named);
}

Layer in_scope(const std::string& name, const Layers& layers) {
  return [=](const Scope& s, Value x) { return chain(s / name, x, layers); };
}

Layer with_defaults(const LayerDefaults& defaults, const Layers& layers) {
  return [=](const Scope& s, Value x) { return chain(s.with(defaults), x, layers); };
}

Value chain(const Scope& scope, Value x, const Layers& layers) {
  for (const Layer& layer : layers) x = layer(scope, x);
  return x;
}

}  // namespace tic
