#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tasks/detection/precision_curve.h"
#include "tasks/detection/scored_picture.h"

// Pascal VOC's average precision, in its form since 2010: the area under the whole curve.
namespace tic {

constexpr double kPascalIou = 0.5;

// A detection looks only at the object of its class that it overlaps most.
struct PascalMatch {
  enum class Verdict { kRight, kWrong, kDuplicate, kOfDifficult };

  Verdict verdict = Verdict::kWrong;
  size_t object = 0;  // Unless it is plainly wrong.
};
std::vector<PascalMatch> match_as_pascal(const ScoredPicture& picture);

struct PascalScores {
  std::vector<int64_t> objects;  // Of each class, without the difficult ones.
  // A class with no objects has no curve, and is left out of the mean and of the pool.
  std::vector<std::optional<PrecisionCurve>> curves;
  std::optional<PrecisionCurve> pooled;

  std::optional<double> average_precision(size_t label) const;
  std::optional<double> mean_average_precision() const;
};
PascalScores score_as_pascal(std::span<const ScoredPicture> pictures, int classes);

}  // namespace tic
