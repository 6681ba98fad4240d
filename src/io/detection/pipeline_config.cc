#include "io/detection/pipeline_config.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>

#include "base/error.h"
#include "base/text.h"
#include "io/detection/limits.pb.h"
#include "io/detection/text_proto.h"

namespace tic {
namespace {

using google::protobuf::TextFormat;
using google::protobuf::util::MessageDifferencer;
using FixedShape = pipeline::ImageResizer::FixedShape;

// `eval` prints all of these, whichever are asked for. The later names are those of 2018.
constexpr std::string_view kMetricsSets[] = {
    "pascal_voc_detection_metrics", "weighted_pascal_voc_detection_metrics",
    "coco_detection_metrics", "pascal_voc_metrics", "weighted_pascal_voc_metrics"};

FixedShape& input_shape_in(pipeline::Pipeline& config) {
  pipeline::Ssd& ssd = *config.mutable_model()->mutable_ssd();
  return *ssd.mutable_image_resizer()->mutable_fixed_shape_resizer();
}

pipeline::Pipeline identifying_part(const pipeline::Pipeline& config) {
  pipeline::Pipeline part;
  *part.mutable_model() = config.model();
  input_shape_in(part).clear_height();
  input_shape_in(part).clear_width();
  pipeline::TrainConfig& training = *part.mutable_train_config();
  for (const pipeline::Augmentation& step : config.train_config().data_augmentation_options()) {
    if (!step.has_random_horizontal_flip()) *training.add_data_augmentation_options() = step;
  }
  return part;
}

float weight_decay_in(const pipeline::Hyperparams& hyperparams) {
  const pipeline::Hyperparams::Regularizer& regularizer = hyperparams.regularizer();
  return regularizer.has_l2_regularizer() ? regularizer.l2_regularizer().weight() : 0;
}

}  // namespace

pipeline::Pipeline parse_pipeline_config(std::string_view contents, const std::string& file_name) {
  pipeline::Pipeline config;
  parse_text_proto(contents, file_name, config);
  if (!config.model().has_ssd()) {
    fail("{} has no model {{ ssd {{ ... }} }}. Give the pipeline config of an SSD", file_name);
  }
  for (const std::string& metrics : config.eval_config().metrics_set()) {
    if (std::ranges::count(kMetricsSets, metrics) > 0) continue;
    fail("{}: metrics_set: \"{}\" is not supported. Remove it, to get Pascal's and COCO's metrics",
         file_name, metrics);
  }
  return config;
}

std::string identity_of(const pipeline::Pipeline& config) {
  TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string line;
  printer.PrintToString(identifying_part(config), &line);
  return std::string(trim(line));
}

std::vector<std::string> changes_of_identity(const pipeline::Pipeline& before,
                                             const pipeline::Pipeline& after) {
  std::string report;
  MessageDifferencer differencer;  // By equality, as equivalence overlooks an empty message.
  differencer.ReportDifferencesToString(&report);
  differencer.Compare(identifying_part(before), identifying_part(after));
  std::vector<std::string> lines = split_lines(report);
  std::erase(lines, "");
  return lines;
}

bool have_same_box_coding(const pipeline::Pipeline& one, const pipeline::Pipeline& other) {
  const pipeline::Ssd& a = one.model().ssd();
  const pipeline::Ssd& b = other.model().ssd();
  return MessageDifferencer::Equivalent(a.anchor_generator(), b.anchor_generator()) &&
         MessageDifferencer::Equivalent(a.box_coder(), b.box_coder());
}

int shortest_input_side() {
  const auto* height = FixedShape::descriptor()->FindFieldByName("height");
  return static_cast<int>(height->options().GetExtension(proto::at_least));
}

std::string with_input_size(const std::string& contents, const std::string& file_name,
                            const ImageSize& size) {
  pipeline::Pipeline config = parse_pipeline_config(contents, file_name);
  FixedShape& shape = input_shape_in(config);
  if (size == ImageSize(shape.height(), shape.width())) return contents;
  shape.set_height(static_cast<int>(size.height));
  shape.set_width(static_cast<int>(size.width));
  std::string text;
  TextFormat::PrintToString(config, &text);
  return text;
}

WeightDecays weight_decays_of(const pipeline::Ssd& ssd) {
  constexpr float kOfMobileNets = 0.00004F;
  const pipeline::FeatureExtractor& extractor = ssd.feature_extractor();
  const float of_extra_layers = weight_decay_in(extractor.conv_hyperparams());
  return {extractor.override_base_feature_extractor_hyperparams() ? of_extra_layers : kOfMobileNets,
          of_extra_layers,
          weight_decay_in(ssd.box_predictor().convolutional_box_predictor().conv_hyperparams())};
}

}  // namespace tic
