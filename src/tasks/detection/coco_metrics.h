#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tasks/detection/scored_picture.h"

// COCO's metrics for boxes, as pycocotools computes them. A figure with no objects to rest on is
// undefined.
namespace tic {

struct CocoFigure {
  std::string_view name;  // The Object Detection API's.
  std::optional<double> value;
};

struct CocoScores {
  std::vector<CocoFigure> figures;                        // The usual twelve, the mAP first.
  std::vector<std::optional<double>> average_precisions;  // Of each class.

  std::optional<double> mean_average_precision() const { return figures.front().value; }
};

CocoScores score_as_coco(std::span<const ScoredPicture> pictures, int classes);

}  // namespace tic
