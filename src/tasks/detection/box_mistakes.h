#pragma once

#include "tasks/detection/box_scores.h"

// Where a detector goes wrong. Only detections above the threshold with the best F1 count here.
namespace tic {

// What the report shows besides the metrics: each class's curve, and the worst pictures.
void add_box_report(const BoxScores& scores, const Dataset& split, ReportJson& entry);

// Confident detections where the dataset has no object of that class, as Evaluation::suspects.
ReportJson unlabelled_objects(const BoxScores& scores, const Dataset& split, size_t thumbnails);

}  // namespace tic
