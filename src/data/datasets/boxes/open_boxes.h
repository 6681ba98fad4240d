#pragma once

#include <memory>
#include <string>

#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"

namespace tic {

// A stored split of the Object Detection API's TFRecords, or of Pascal VOC, COCO or YOLO.
std::unique_ptr<Dataset> open_boxes(const DatasetOptions& options);

// A quick guess, for when no model says what is wanted. It never fails.
bool seems_to_hold_boxes(const std::string& dataset_dir);

}  // namespace tic
