#include "models/ssd/read_detector.h"

#include <cmath>

#include "base/error.h"

namespace tic {
namespace {

// One more than there are maps, as a cell also has a square between its scale and the next.
std::vector<double> anchor_scales(const pipeline::AnchorGenerator::OfSsd& anchors,
                                  const std::string& file) {
  std::vector<double> scales(anchors.scales().begin(), anchors.scales().end());
  if (!scales.empty() && scales.size() != kFeatureMaps) {
    fail("{}: ssd_anchor_generator has {} scales. Give {}, or none", file, scales.size(),
         kFeatureMaps);
  }
  for (size_t k = scales.size(); k < kFeatureMaps; ++k) {
    scales.push_back(std::lerp(anchors.min_scale(), anchors.max_scale(), k / (kFeatureMaps - 1.0)));
  }
  scales.push_back(1);
  return scales;
}

AnchorShapes read_anchor_shapes(const pipeline::AnchorGenerator::OfSsd& anchors,
                                const std::string& file) {
  constexpr int kMostAspectRatios = 64;
  if (anchors.aspect_ratios().empty() || anchors.aspect_ratios_size() > kMostAspectRatios) {
    fail("{}: ssd_anchor_generator has {} aspect_ratios. Give from 1 to {}, such as 1, 2 and 0.5",
         file, anchors.aspect_ratios_size(), kMostAspectRatios);
  }
  const std::vector<double> scales = anchor_scales(anchors, file);
  AnchorShapes shapes(kFeatureMaps);
  for (int k = 0; k < kFeatureMaps; ++k) {
    for (const float ratio : anchors.aspect_ratios()) shapes[k].push_back({scales[k], ratio});
    if (const float ratio = anchors.interpolated_scale_aspect_ratio(); ratio > 0) {
      shapes[k].push_back({std::sqrt(scales[k] * scales[k + 1]), ratio});
    }
  }
  if (anchors.reduce_boxes_in_lowest_layer())
    shapes[0] = {{0.1, 1}, {scales[0], 2}, {scales[0], 0.5}};
  return shapes;
}

Matcher read_matcher(const pipeline::Matcher::Argmax& matcher, const std::string& file) {
  if (matcher.unmatched_threshold() > matcher.matched_threshold()) {
    fail("{}: unmatched_threshold is {}, and matched_threshold only {}. Lower the first", file,
         matcher.unmatched_threshold(), matcher.matched_threshold());
  }
  return {matcher.matched_threshold(), matcher.unmatched_threshold(),
          matcher.force_match_for_each_row()};
}

formulas::SsdLossRule read_loss(const pipeline::Ssd& ssd, const std::string& file) {
  using enum formulas::SsdLossRule::Kind;
  const pipeline::Loss& loss = ssd.loss();
  const float per_code = ssd.normalize_loc_loss_by_codesize() ? 1.0F / formulas::kCodeSize : 1;
  formulas::SsdLossRule rule{
      .huber_delta = loss.localization_loss().has_weighted_l2()
                         ? INFINITY
                         : loss.localization_loss().weighted_smooth_l1().delta(),
      .background_is_zeros = ssd.encode_background_as_zeros(),
      .weights = {per_code * loss.localization_weight(), loss.classification_weight()}};

  if (loss.classification_loss().has_weighted_softmax()) {
    if (rule.background_is_zeros) {
      fail("{}: encode_background_as_zeros is not supported with weighted_softmax. Remove it",
           file);
    }
    rule.kind = kSoftmax;
  } else if (loss.classification_loss().has_weighted_sigmoid_focal()) {
    const auto& focal = loss.classification_loss().weighted_sigmoid_focal();
    rule.kind = kFocal;
    rule.focal_gamma = focal.gamma();
    if (focal.has_alpha()) rule.focal_alphas = {focal.alpha(), 1 - focal.alpha()};
  }
  return rule;
}

std::optional<formulas::Miner> read_miner(const pipeline::Loss& loss, formulas::BoxCoder coder) {
  if (!loss.has_hard_example_miner()) return std::nullopt;
  const pipeline::Loss::Miner& miner = loss.hard_example_miner();
  formulas::AnchorLoss hardness{loss.localization_weight(), loss.classification_weight()};
  if (miner.loss_type() == pipeline::Loss::Miner::CLASSIFICATION) hardness = {0, 1};
  if (miner.loss_type() == pipeline::Loss::Miner::LOCALIZATION) hardness = {1, 0};
  return formulas::Miner{coder,
                         hardness,
                         miner.iou_threshold(),
                         miner.num_hard_examples(),
                         miner.max_negatives_per_positive(),
                         miner.min_negatives_per_image()};
}

PostProcessing read_post_processing(const pipeline::PostProcessing& given) {
  const pipeline::PostProcessing::Suppression& suppression = given.batch_non_max_suppression();
  ScoreConverter converter = ScoreConverter::kIdentity;
  if (given.score_converter() == pipeline::PostProcessing::SIGMOID)
    converter = ScoreConverter::kSigmoid;
  if (given.score_converter() == pipeline::PostProcessing::SOFTMAX)
    converter = ScoreConverter::kSoftmax;
  return {converter, suppression.score_threshold(), suppression.iou_threshold(),
          suppression.max_detections_per_class(), suppression.max_total_detections()};
}

BoxCropRule read_crop(const pipeline::Augmentation::Crop& crop, const std::string& file) {
  if (crop.min_aspect_ratio() > crop.max_aspect_ratio() || crop.min_area() > crop.max_area()) {
    fail("{}: a crop's min_aspect_ratio or min_area is above its maximum. Swap them", file);
  }
  return {crop.min_object_covered(), crop.overlap_thresh(), crop.min_aspect_ratio(),
          crop.max_aspect_ratio(),   crop.min_area(),       crop.max_area(),
          crop.random_coef()};
}

BoxCropRules read_ssd_crop(const pipeline::Augmentation::SsdCrop& crop, const std::string& file) {
  BoxCropRules rules;
  for (const pipeline::Augmentation::Crop& operation : crop.operations()) {
    BoxCropRule& rule = rules.emplace_back(read_crop(operation, file));
    // Here these two have no defaults in the API.
    if (!operation.has_min_object_covered()) rule.min_object_covered = 0;
    if (!operation.has_overlap_thresh()) rule.min_overlap = 0;
  }
  if (!rules.empty()) return rules;
  for (const float share : {0.0F, 0.1F, 0.3F, 0.5F, 0.7F, 0.9F, 1.0F}) {
    rules.push_back({.min_object_covered = share, .min_overlap = share});
  }
  return rules;
}

std::optional<Retouch> read_retouch(const pipeline::Augmentation& step) {
  using enum Retouch::Kind;
  const auto either_way = [](Retouch::Kind kind, const auto& given) {
    return Retouch{.kind = kind, .low = -given.max_delta(), .high = given.max_delta()};
  };
  const auto by_factor = [](Retouch::Kind kind, const pipeline::Augmentation::Factor& given) {
    return Retouch{.kind = kind, .low = given.min_delta(), .high = given.max_delta()};
  };
  switch (step.kind_case()) {
    case pipeline::Augmentation::kRandomVerticalFlip:
      return Retouch{kFlipVertically, step.random_vertical_flip().probability()};
    case pipeline::Augmentation::kRandomRotation90:
      return Retouch{kTurnLeft, step.random_rotation90().probability()};
    case pipeline::Augmentation::kRandomRgbToGray:
      return Retouch{kGray, step.random_rgb_to_gray().probability()};
    case pipeline::Augmentation::kRandomAdjustBrightness:
      return either_way(kBrightness, step.random_adjust_brightness());
    case pipeline::Augmentation::kRandomAdjustHue:
      return either_way(kHue, step.random_adjust_hue());
    case pipeline::Augmentation::kRandomAdjustContrast:
      return by_factor(kContrast, step.random_adjust_contrast());
    case pipeline::Augmentation::kRandomAdjustSaturation:
      return by_factor(kSaturation, step.random_adjust_saturation());
    default:
      return std::nullopt;
  }
}

}  // namespace

Detector read_detector(const pipeline::Ssd& ssd, const std::string& file) {
  const pipeline::BoxCoder::FasterRcnn& scales = ssd.box_coder().faster_rcnn_box_coder();
  const formulas::BoxCoder coder{scales.y_scale(), scales.x_scale(), scales.height_scale(),
                                 scales.width_scale()};
  return {.anchor_shapes = read_anchor_shapes(ssd.anchor_generator().ssd_anchor_generator(), file),
          .coder = coder,
          .matcher = read_matcher(ssd.matcher().argmax_matcher(), file),
          .loss = read_loss(ssd, file),
          .miner = read_miner(ssd.loss(), coder),
          .divides_loss_by_matches = ssd.normalize_loss_by_num_matches(),
          .post_processing = read_post_processing(ssd.post_processing())};
}

BoxAugmentation read_augmentation(const pipeline::TrainConfig& training, const std::string& file) {
  BoxAugmentation augmentation;
  for (const pipeline::Augmentation& step : training.data_augmentation_options()) {
    if (step.has_ssd_random_crop()) {
      augmentation.crops.push_back(read_ssd_crop(step.ssd_random_crop(), file));
    } else if (step.has_random_crop_image()) {
      augmentation.crops.push_back({read_crop(step.random_crop_image(), file)});
    } else if (const std::optional<Retouch> retouch = read_retouch(step)) {
      augmentation.retouches.push_back(*retouch);
    }
  }
  return augmentation;
}

}  // namespace tic
