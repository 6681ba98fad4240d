#include "tasks/detection/precision_curve.h"

#include <algorithm>

namespace tic {

PrecisionCurve::PrecisionCurve(std::vector<Judged> detections, int64_t objects) {
  std::ranges::stable_sort(detections, std::greater(), &Judged::score);
  for (size_t k = 0; k < detections.size(); ++k) {
    if (!detections[k].is_right) continue;
    const auto found = static_cast<double>(points_.size() + 1);
    points_.push_back({detections[k].score, found / (k + 1), found / objects});
  }
  envelope_.resize(points_.size());
  double best = 0;
  for (size_t k = points_.size(); k-- > 0;) {
    best = envelope_[k] = std::max(best, points_[k].precision);
  }
}

double PrecisionCurve::precision_at(double recall) const {
  const auto point = std::ranges::lower_bound(points_, recall, {}, &Point::recall);
  return point == points_.end() ? 0 : envelope_[point - points_.begin()];
}

double PrecisionCurve::area() const {
  double sum = 0;
  for (const double precision : envelope_) sum += precision;
  return points_.empty() ? 0 : sum * points_.front().recall;
}

std::optional<PrecisionCurve::Point> PrecisionCurve::best_point() const {
  if (points_.empty()) return std::nullopt;
  return std::ranges::max(points_, {}, [](const Point& point) {
    return point.precision * point.recall / (point.precision + point.recall);
  });
}

}  // namespace tic
