#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tic {

// A detection that counts.
struct Judged {
  float score = 0;
  bool is_right = false;
};

// Precision against recall, as the threshold on the score falls.
class PrecisionCurve {
 public:
  struct Point {
    float score = 0;
    double precision = 0;
    double recall = 0;
  };

  // There are objects to find. Detections of equal score keep their order.
  PrecisionCurve(std::vector<Judged> detections, int64_t objects);

  // Both take the best precision at a recall or beyond.
  double precision_at(double recall) const;
  double area() const;

  double final_recall() const { return points_.empty() ? 0 : points_.back().recall; }
  // Where F1 is greatest. Nothing if no detection is right.
  std::optional<Point> best_point() const;

 private:
  std::vector<Point> points_;  // One for each right detection.
  std::vector<double> envelope_;
};

}  // namespace tic
