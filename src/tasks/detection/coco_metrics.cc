#include "tasks/detection/coco_metrics.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <map>

#include "base/process/activity.h"
#include "base/statistics.h"
#include "tasks/detection/precision_curve.h"

namespace tic {
namespace {

constexpr int kThresholds = 10;  // Of the IoU, from 0.5 to 0.95.
constexpr int kRecallPoints = 101;
constexpr size_t kMostDetections = 100;  // Of one class in one picture.

double iou_threshold(int index) { return 0.5 + index * (0.45 / (kThresholds - 1)); }

struct AreaRange {
  double low;
  double high;

  bool has(double area) const { return area >= low && area <= high; }
};
enum ObjectSize { kAny, kSmall, kMedium, kLarge, kSizes };
constexpr AreaRange kAreaRanges[kSizes] = {
    {0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}};

// One class's part of one picture.
struct Scene {
  LabelledBoxes objects;
  Detections detections;
};

// A detection's fate at each threshold.
struct Outcome {
  float score = 0;
  size_t rank = 0;  // In its scene.
  std::bitset<kThresholds> is_right{};
  std::bitset<kThresholds> is_ignored{};
};

// One class's, among objects of one size.
struct Tally {
  int64_t objects = 0;
  std::vector<Outcome> outcomes;

  PrecisionCurve curve(int threshold, size_t most_detections) const {
    std::vector<Judged> judged;
    for (const Outcome& outcome : outcomes) {
      if (outcome.rank >= most_detections || outcome.is_ignored[threshold]) continue;
      judged.push_back({outcome.score, outcome.is_right[threshold]});
    }
    return {std::move(judged), objects};
  }
};

// Any part of a crowd counts as in it.
double overlap_of(const Detection& detection, const LabelledBox& object) {
  if (object.is_crowd == 0) return exact_iou(detection.box, object.box);
  return exact_shared_area(detection.box, object.box) / exact_area(detection.box);
}

// A detection takes the free object that it overlaps most, and one that is ignored only if there is
// no other. A crowd stays free.
void tally_scene(Scene scene, AreaRange range, Tally& tally) {
  const auto counts = [&](const LabelledBox& object) {
    return object.is_crowd == 0 &&
           range.has(object.area > 0 ? object.area : exact_area(object.box));
  };
  const size_t counted =
      std::ranges::stable_partition(scene.objects, counts).begin() - scene.objects.begin();
  tally.objects += static_cast<int64_t>(counted);

  std::vector<std::bitset<kThresholds>> is_taken(scene.objects.size());
  std::vector<double> overlaps(scene.objects.size());
  for (size_t rank = 0; rank < std::min(scene.detections.size(), kMostDetections); ++rank) {
    const Detection& detection = scene.detections[rank];
    for (size_t k = 0; k < overlaps.size(); ++k)
      overlaps[k] = overlap_of(detection, scene.objects[k]);
    Outcome& outcome = tally.outcomes.emplace_back(Outcome{detection.score, rank});
    for (int t = 0; t < kThresholds; ++t) {
      std::optional<size_t> match;
      double best = iou_threshold(t);
      for (size_t k = 0; k < overlaps.size() && (!match || k != counted); ++k) {
        if (overlaps[k] < best || (is_taken[k][t] && scene.objects[k].is_crowd == 0)) continue;
        best = overlaps[k];
        match = k;
      }
      if (match) is_taken[*match][t] = true;
      outcome.is_right[t] = match.has_value();
      outcome.is_ignored[t] = match ? *match >= counted : !range.has(exact_area(detection.box));
    }
  }
}

using Tallies = std::vector<std::array<Tally, kSizes>>;  // By class.

Tallies tally_pictures(std::span<const ScoredPicture> pictures, int classes) {
  Tallies tallies(classes);
  for (const ScoredPicture& picture : pictures) {
    const Activity activity("scoring the boxes of example", picture.index);
    std::map<int32_t, Scene> scenes;
    for (const LabelledBox& object : picture.truth) scenes[object.label].objects.push_back(object);
    for (const Detection& found : picture.detections)
      scenes[found.label].detections.push_back(found);
    for (const auto& [label, scene] : scenes) {
      for (int size = 0; size < kSizes; ++size)
        tally_scene(scene, kAreaRanges[size], tallies[label][size]);
    }
  }
  return tallies;
}

double interpolated_precision(const PrecisionCurve& curve) {
  double sum = 0;
  for (int k = 0; k < kRecallPoints; ++k)
    sum += curve.precision_at(k * (1.0 / (kRecallPoints - 1)));
  return sum / kRecallPoints;
}

double reached_recall(const PrecisionCurve& curve) { return curve.final_recall(); }

struct FigureRule {
  std::string_view name;
  double (*measure)(const PrecisionCurve&);
  ObjectSize size = kAny;
  size_t most_detections = kMostDetections;
  std::optional<int> threshold{};  // Unset: the mean over all.

  std::optional<double> of_class(const std::array<Tally, kSizes>& tallies) const {
    if (tallies[size].objects == 0) return std::nullopt;
    mark_progress();
    std::vector<double> values;
    for (int t = 0; t < kThresholds; ++t) {
      if (threshold.value_or(t) == t)
        values.push_back(measure(tallies[size].curve(t, most_detections)));
    }
    return mean_of(values);
  }
};

constexpr FigureRule kFigureRules[] = {
    {"DetectionBoxes_Precision/mAP", interpolated_precision},
    {"DetectionBoxes_Precision/mAP@.50IOU", interpolated_precision, kAny, kMostDetections, 0},
    {"DetectionBoxes_Precision/mAP@.75IOU", interpolated_precision, kAny, kMostDetections, 5},
    {"DetectionBoxes_Precision/mAP (small)", interpolated_precision, kSmall},
    {"DetectionBoxes_Precision/mAP (medium)", interpolated_precision, kMedium},
    {"DetectionBoxes_Precision/mAP (large)", interpolated_precision, kLarge},
    {"DetectionBoxes_Recall/AR@1", reached_recall, kAny, 1},
    {"DetectionBoxes_Recall/AR@10", reached_recall, kAny, 10},
    {"DetectionBoxes_Recall/AR@100", reached_recall},
    {"DetectionBoxes_Recall/AR@100 (small)", reached_recall, kSmall},
    {"DetectionBoxes_Recall/AR@100 (medium)", reached_recall, kMedium},
    {"DetectionBoxes_Recall/AR@100 (large)", reached_recall, kLarge}};

}  // namespace

CocoScores score_as_coco(std::span<const ScoredPicture> pictures, int classes) {
  const Tallies tallies = tally_pictures(pictures, classes);
  CocoScores scores;
  for (const FigureRule& rule : kFigureRules) {
    std::vector<double> defined;
    for (const auto& of_class : tallies) {
      const std::optional<double> value = rule.of_class(of_class);
      if (value) defined.push_back(*value);
      if (scores.figures.empty()) scores.average_precisions.push_back(value);
    }
    scores.figures.push_back({rule.name, mean_of(defined)});
  }
  return scores;
}

}  // namespace tic
