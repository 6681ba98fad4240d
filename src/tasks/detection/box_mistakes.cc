#include "tasks/detection/box_mistakes.h"

#include <algorithm>
#include <cmath>

#include "tasks/mistakes.h"

namespace tic {
namespace {

using Verdict = PascalMatch::Verdict;

constexpr size_t kWorstPictures = 24;
constexpr size_t kBoxesShown = 50;  // Of each kind, in one picture.
constexpr int kCurveSteps = 50;

std::optional<PrecisionCurve::Point> best_point_of(const BoxScores& scores) {
  return scores.pascal.pooled ? scores.pascal.pooled->best_point() : std::nullopt;
}

std::vector<ScoredPicture> confident_parts(const BoxScores& scores) {
  const float threshold = best_point_of(scores).value_or(PrecisionCurve::Point{INFINITY}).score;
  const auto is_confident = [&](const Detection& found) { return found.score >= threshold; };
  std::vector<ScoredPicture> pictures = scores.pictures;
  for (ScoredPicture& picture : pictures) {
    picture.detections =
        picture.detections.first(std::ranges::count_if(picture.detections, is_confident));
  }
  return pictures;
}

double rounded(double share) { return std::round(share * 1e4) / 1e4; }

ReportJson curve_json(const PrecisionCurve& curve) {
  ReportJson precisions;
  for (int k = 0; k <= kCurveSteps; ++k) {
    precisions.push_back(rounded(curve.precision_at(static_cast<double>(k) / kCurveSteps)));
  }
  return precisions;
}

// A picture's objects and detections, with what became of each.
struct Review {
  explicit Review(const ScoredPicture& reviewed)
      : picture(reviewed), matches(match_as_pascal(reviewed)), is_missed(reviewed.truth.size()) {
    for (size_t k = 0; k < is_missed.size(); ++k) is_missed[k] = picture.truth[k].is_difficult == 0;
    for (const auto& [verdict, object] : matches) {
      if (verdict == Verdict::kRight) is_missed[object] = false;
      wrong += is_wrong(verdict) ? 1 : 0;
    }
    missed = std::ranges::count(is_missed, true);
  }

  static bool is_wrong(Verdict verdict) {
    return verdict == Verdict::kWrong || verdict == Verdict::kDuplicate;
  }

  ReportJson json() const {
    const auto in_fractions = [&](Box box) {
      const auto [height, width] = picture.size;
      return ReportJson::array({rounded(box.ymin / height), rounded(box.xmin / width),
                                rounded(box.ymax / height), rounded(box.xmax / width)});
    };
    ReportJson entry = {{"size", {picture.size.height, picture.size.width}},
                        {"missed", missed},
                        {"wrong", wrong},
                        {"objects", ReportJson::array()},
                        {"detections", ReportJson::array()}};
    for (size_t k = 0; k < std::min(picture.truth.size(), kBoxesShown); ++k) {
      entry["objects"].push_back({{"box", in_fractions(picture.truth[k].box)},
                                  {"label", picture.truth[k].label},
                                  {"is_missed", static_cast<bool>(is_missed[k])}});
    }
    for (size_t k = 0; k < std::min(matches.size(), kBoxesShown); ++k) {
      const auto& [box, label, score] = picture.detections[k];
      entry["detections"].push_back({{"box", in_fractions(box)},
                                     {"label", label},
                                     {"score", rounded(score)},
                                     {"is_wrong", is_wrong(matches[k].verdict)}});
    }
    return entry;
  }

  ScoredPicture picture;
  std::vector<PascalMatch> matches;
  std::vector<bool> is_missed;
  int64_t missed = 0;
  int64_t wrong = 0;
};

ReportJson worst_pictures(const BoxScores& scores, const Dataset& split) {
  std::vector<Review> reviews;
  for (const ScoredPicture& picture : confident_parts(scores)) {
    if (Review review(picture); review.missed + review.wrong > 0)
      reviews.push_back(std::move(review));
  }
  std::ranges::stable_sort(reviews, std::greater(),
                           [](const Review& review) { return review.missed + review.wrong; });
  ReportJson worst = ReportJson::array();
  for (size_t k = 0; k < std::min(reviews.size(), kWorstPictures); ++k) {
    worst.push_back(describe_mistake(split, reviews[k].picture.index, reviews[k].json()));
  }
  return worst;
}

// That of the object which lies there, if any does.
std::string label_at(Box box, const ScoredPicture& picture, const BoxScores& scores) {
  for (const LabelledBox& object : picture.truth) {
    if (exact_iou(box, object.box) >= kPascalIou) return scores.class_names[object.label];
  }
  return "background";
}

}  // namespace

void add_box_report(const BoxScores& scores, const Dataset& split, ReportJson& entry) {
  entry["classes"] = per_class_json(scores);
  for (size_t label = 0; const std::optional<PrecisionCurve>& curve : scores.pascal.curves) {
    if (curve) entry["classes"][label]["precisions"] = curve_json(*curve);
    ++label;
  }
  if (scores.pascal.pooled) entry["precisions"] = curve_json(*scores.pascal.pooled);
  if (const auto best = best_point_of(scores)) {
    entry["best_threshold"] = {
        {"score", best->score}, {"precision", best->precision}, {"recall", best->recall}};
  }
  entry["worst_pictures"] = worst_pictures(scores, split);
}

ReportJson unlabelled_objects(const BoxScores& scores, const Dataset& split, size_t thumbnails) {
  std::vector<Suspect> suspects;
  for (const ScoredPicture& picture : confident_parts(scores)) {
    for (size_t k = 0; const PascalMatch match : match_as_pascal(picture)) {
      const auto& [box, label, score] = picture.detections[k++];
      if (match.verdict != Verdict::kWrong) continue;
      suspects.push_back({picture.index, label_at(box, picture, scores), scores.class_names[label],
                          score, 1.0 - score});
    }
  }
  std::ranges::stable_sort(suspects, {}, &Suspect::label_probability);
  return describe_suspects(suspects, split, thumbnails);
}

}  // namespace tic
