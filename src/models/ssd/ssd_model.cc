// SSD (arXiv:1512.02325) on a MobileNet, and SSDLite (arXiv:1801.04381).

#include "models/ssd/ssd_model.h"

#include <algorithm>
#include <cmath>

#include "graph/ops/basic.h"
#include "models/ssd/read_detector.h"
#include "models/zoo/families.h"

namespace tic {
namespace {

constexpr int kMapsOfTheTrunk = 2;
constexpr int kExtraDepths[kFeatureMaps - kMapsOfTheTrunk] = {512, 256, 256, 128};

struct Backbone {
  std::string_view type;
  Architecture (*build)(double depth_multiplier, int min_depth);
  const char* maps[kMapsOfTheTrunk];  // End points. The extra layers are named after the last.
  bool decays_depthwise;
};

const Backbone& backbone_of(const pipeline::FeatureExtractor& extractor, const std::string& file) {
  static constexpr Backbone kBackbones[] = {
      {"ssd_mobilenet_v1", mobilenet_v1, {"Conv2d_11_pointwise", "Conv2d_13_pointwise"}, true},
      {"ssd_mobilenet_v2", mobilenet_v2_for_ssd, {"layer_15/expansion_output", "layer_19"}, false}};
  const auto* found = std::ranges::find(kBackbones, extractor.type(), &Backbone::type);
  if (found != std::end(kBackbones)) return *found;
  fail(
      "{}: the feature_extractor's type \"{:.200}\" is not supported. Make it ssd_mobilenet_v1 or "
      "ssd_mobilenet_v2",
      file, extractor.type());
}

Activation activation_of(const pipeline::Hyperparams& hyperparams) {
  constexpr Activation kByNumber[] = {kLinear, kRelu, kRelu6, kSilu};
  return kByNumber[hyperparams.activation()];
}

Initializer initializer_of(const pipeline::Hyperparams::Initializer& given) {
  if (given.has_random_normal_initializer())
    return normal(given.random_normal_initializer().stddev());
  if (!given.has_truncated_normal_initializer()) return kXavier;
  return truncated_normal(given.truncated_normal_initializer().stddev());
}

LayerDefaults defaults_of(const pipeline::Hyperparams& hyperparams, const pipeline::Ssd& ssd,
                          float decay) {
  LayerDefaults defaults{.activation = activation_of(hyperparams),
                         .weights = initializer_of(hyperparams.initializer()),
                         .depthwise_role = VariableRole::kDecayed,
                         .decay_factor = weight_decays_of(ssd).share_of(decay)};
  if (hyperparams.has_batch_norm()) {
    const pipeline::Hyperparams::BatchNorm& given = hyperparams.batch_norm();
    defaults.batch_norm = {given.decay(), given.epsilon(), given.scale(),
                           /*keeps_statistics=*/ssd.freeze_batchnorm() || !given.train()};
  }
  return defaults;
}

LayerDefaults defaults_of_trunk(const Backbone& backbone, LayerDefaults own,
                                const pipeline::Ssd& ssd) {
  const WeightDecays decays = weight_decays_of(ssd);
  if (ssd.feature_extractor().override_base_feature_extractor_hyperparams()) {
    return defaults_of(ssd.feature_extractor().conv_hyperparams(), ssd, decays.trunk);
  }
  own.batch_norm->decay = 0.9997;
  own.batch_norm->keeps_statistics = ssd.freeze_batchnorm();
  own.decay_factor = decays.share_of(decays.trunk);
  if (backbone.decays_depthwise) own.depthwise_role = VariableRole::kDecayed;
  return own;
}

// Halves the last map's sides.
Layers extra_layers(const pipeline::FeatureExtractor& extractor, const std::string& prefix,
                    int map) {
  const auto scaled = [&](int depth) {
    return std::max(static_cast<int>(depth * double{extractor.depth_multiplier()}),
                    extractor.min_depth());
  };
  const int depth = scaled(kExtraDepths[map - kMapsOfTheTrunk]);
  const int narrow = scaled(kExtraDepths[map - kMapsOfTheTrunk] / 2);
  const Layer reduce =
      conv(fmt::format("{}_1_Conv2d_{}_1x1_{}", prefix, map, narrow), narrow, {1, 1});
  const std::string name = fmt::format("{}_2_Conv2d_{}_3x3_s2_{}", prefix, map, depth);
  if (!extractor.use_depthwise()) return {reduce, conv(name, depth, {3, 3}, {.stride = 2})};
  return {reduce, depthwise(name + "_depthwise", {3, 3}, {.stride = 2}), conv(name, depth, {1, 1})};
}

// The two small networks on each feature map.
class Predictors {
 public:
  Predictors(const pipeline::Ssd& ssd, std::vector<std::string> maps, AnchorShapes shapes)
      : options_(ssd.box_predictor().convolutional_box_predictor()),
        defaults_(defaults_of(options_.conv_hyperparams(), ssd, weight_decays_of(ssd).predictors)),
        maps_(std::move(maps)),
        shapes_(std::move(shapes)) {}

  Value operator()(const Scope& root, const EndPoints& end_points, int classes) const {
    LayerDefaults of_logits = defaults_;
    of_logits.biases = constant(options_.class_prediction_bias_init());
    Values codes;
    Values logits;
    for (size_t k = 0; k < maps_.size(); ++k) {
      const Scope s = (root / fmt::format("{}{}", kPredictorScope, k)).with(defaults_);
      const int64_t anchors = std::ssize(shapes_[k]);
      Value x = add_hidden_layers(s, end_points.by_name.at(maps_[k]));
      codes.push_back(predict(s, "BoxEncodingPredictor", x, anchors * formulas::kCodeSize));
      if (options_.use_dropout()) x = dropout("Dropout", options_.dropout_keep_probability())(s, x);
      logits.push_back(predict(s.with(of_logits), "ClassPredictor", x, anchors * (classes + 1)));
    }
    codes.insert(codes.end(), logits.begin(), logits.end());
    return emit(Concat{}, codes);
  }

 private:
  Value add_hidden_layers(const Scope& s, Value x) const {
    const int64_t depth =
        std::max<int64_t>(std::min<int64_t>(x.depth(), options_.max_depth()), options_.min_depth());
    for (int k = 0; depth > 0 && k < options_.num_layers_before_predictor(); ++k) {
      x = conv(fmt::format("Conv2d_{}_1x1_{}", k, depth), depth, {1, 1})(s, x);
    }
    return x;
  }

  // As one long pixel, so that maps of all sizes can be joined.
  Value predict(const Scope& s, const std::string& name, Value x, int64_t depth) const {
    Size kernel{options_.kernel_size(), options_.kernel_size()};
    if (options_.use_depthwise()) {
      x = depthwise(name + "_depthwise", std::exchange(kernel, {1, 1}))(s, x);
    }
    x = conv(name, depth, kernel, kLinearWithBias)(s, x);
    const int64_t batch = x.shape()[0];
    return emit(Reshape{{batch, 1, 1, x.type().elements() / batch}}, {x});
  }

  pipeline::BoxPredictor::Convolutional options_;
  LayerDefaults defaults_;
  std::vector<std::string> maps_;
  AnchorShapes shapes_;
};

Architecture ssd_architecture(const pipeline::Ssd& ssd, const Backbone& backbone,
                              const AnchorShapes& shapes) {
  const pipeline::FeatureExtractor& extractor = ssd.feature_extractor();
  Architecture architecture = backbone.build(extractor.depth_multiplier(), extractor.min_depth());
  architecture.scope = std::string(kExtractorScope) + architecture.scope;
  architecture.defaults = defaults_of_trunk(backbone, architecture.defaults, ssd);

  const LayerDefaults of_extra_layers =
      defaults_of(extractor.conv_hyperparams(), ssd, weight_decays_of(ssd).extra_layers);
  std::vector<std::string> maps(std::begin(backbone.maps), std::end(backbone.maps));
  const std::string prefix = maps.back();
  for (int k = kMapsOfTheTrunk; k < kFeatureMaps; ++k) {
    architecture.trunk.stages.emplace_back(
        maps.emplace_back(fmt::format("feature_map_{}", k)),
        Layers{with_defaults(of_extra_layers, extra_layers(extractor, prefix, k))});
  }
  architecture.heads = {{.on_end_points = Predictors(ssd, maps, shapes),
                         .logits_bias = {kFirstClassBiases, std::ssize(shapes.front()),
                                         /*has_background=*/true}}};
  return architecture;
}

}  // namespace

Model parse_ssd_model(const std::string& contents, const std::string& file_name) {
  const pipeline::Pipeline config = parse_pipeline_config(contents, file_name);
  const pipeline::Ssd& ssd = config.model().ssd();
  const Backbone& backbone = backbone_of(ssd.feature_extractor(), file_name);
  const auto detector = std::make_shared<const Detector>(read_detector(ssd, file_name));
  Architecture architecture = ssd_architecture(ssd, backbone, detector->anchor_shapes);

  std::string name(backbone.type);
  if (ssd.box_predictor().convolutional_box_predictor().use_depthwise()) name.insert(3, "lite");
  const std::string of_extra_layers = architecture.scope + "/" + backbone.maps[kMapsOfTheTrunk - 1];
  const pipeline::ImageResizer::FixedShape& resizer = ssd.image_resizer().fixed_shape_resizer();
  const auto file = std::make_shared<const ModelFile>(
      ModelFile{.kind = &kPipelineConfig,
                .path = file_name,
                .text = contents,
                .identity = identity_of(config),
                .name = name,
                .image_size = ImageSize(resizer.height(), resizer.width()),
                .own_scopes = {kPredictorScope, of_extra_layers + "_1_", of_extra_layers + "_2_"},
                .trunk_prefix = std::string(kExtractorScope),
                .classes = ssd.num_classes(),
                .label_map_path = config.train_input_reader().label_map_path(),
                .augmentation = read_augmentation(config.train_config(), file_name),
                .scores_averages = config.eval_config().use_moving_averages()});
  return {.name = file->name,
          .architecture = std::move(architecture),
          .preprocessing = "ssd",
          .default_image_size = resizer.height(),
          .min_image_size = shortest_input_side(),
          .file = file,
          .detector = detector};
}

}  // namespace tic
