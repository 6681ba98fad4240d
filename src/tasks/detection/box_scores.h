#pragma once

#include <string>
#include <vector>

#include "tasks/detection/coco_metrics.h"
#include "tasks/detection/pascal_metrics.h"
#include "tasks/task.h"

// A detector's results on a split, in the forms that people and programs read.
namespace tic {

struct BoxScores {
  BoxScores(std::vector<ScoredPicture> scored, std::vector<std::string> names);

  std::vector<ScoredPicture> pictures;  // In the split's order.
  std::vector<std::string> class_names;
  PascalScores pascal;
  CocoScores coco;
};

// Under the Object Detection API's names.
std::vector<std::pair<std::string, std::optional<double>>> named_figures(const BoxScores& scores);

// For `eval --json`.
ReportJson per_class_json(const BoxScores& scores);

std::string box_classes_table(const BoxScores& scores);
std::string detections_table(const BoxScores& scores, const Dataset& split);

}  // namespace tic
