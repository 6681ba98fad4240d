#include "tasks/detection/pascal_metrics.h"

#include <algorithm>

#include "base/statistics.h"

namespace tic {

std::vector<PascalMatch> match_as_pascal(const ScoredPicture& picture) {
  using enum PascalMatch::Verdict;
  std::vector<bool> is_found(picture.truth.size());
  std::vector<PascalMatch> matches;
  matches.reserve(picture.detections.size());
  for (const Detection& detection : picture.detections) {
    PascalMatch& match = matches.emplace_back();
    double best = 0;
    for (size_t k = 0; k < picture.truth.size(); ++k) {
      if (picture.truth[k].label != detection.label) continue;
      if (const double overlap = exact_iou(detection.box, picture.truth[k].box); overlap > best) {
        best = overlap;
        match.object = k;
      }
    }
    if (best < kPascalIou) continue;
    match.verdict = is_found[match.object] ? kDuplicate : kRight;
    if (picture.truth[match.object].is_difficult != 0) match.verdict = kOfDifficult;
    is_found[match.object] = true;
  }
  return matches;
}

std::optional<double> PascalScores::average_precision(size_t label) const {
  return curves[label] ? std::optional(curves[label]->area()) : std::nullopt;
}

std::optional<double> PascalScores::mean_average_precision() const {
  std::vector<double> areas;
  for (const std::optional<PrecisionCurve>& curve : curves) {
    if (curve) areas.push_back(curve->area());
  }
  return mean_of(areas);
}

PascalScores score_as_pascal(std::span<const ScoredPicture> pictures, int classes) {
  using enum PascalMatch::Verdict;
  PascalScores scores{std::vector<int64_t>(classes)};
  std::vector<std::vector<Judged>> of_classes(classes);
  for (const ScoredPicture& picture : pictures) {
    for (const LabelledBox& object : picture.truth) {
      scores.objects[object.label] += object.is_difficult != 0 ? 0 : 1;
    }
    for (size_t k = 0; const PascalMatch match : match_as_pascal(picture)) {
      const Detection& detection = picture.detections[k++];
      if (match.verdict == kOfDifficult) continue;
      of_classes[detection.label].push_back({detection.score, match.verdict == kRight});
    }
  }

  scores.curves.resize(classes);
  std::vector<Judged> all;
  int64_t all_objects = 0;
  for (int label = 0; label < classes; ++label) {
    if (scores.objects[label] == 0) continue;
    scores.curves[label].emplace(of_classes[label], scores.objects[label]);
    std::ranges::copy(of_classes[label], std::back_inserter(all));
    all_objects += scores.objects[label];
  }
  if (all_objects > 0) scores.pooled.emplace(std::move(all), all_objects);
  return scores;
}

}  // namespace tic
