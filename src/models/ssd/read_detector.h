#pragma once

#include <string>

#include "data/image/augmentation.h"
#include "io/detection/pipeline_config.h"
#include "models/ssd/detector.h"

// The parts of a pipeline config that are no layers, as plain values. `file` is for messages.
namespace tic {

Detector read_detector(const pipeline::Ssd& ssd, const std::string& file);

// Without the mirror, which is a flag.
BoxAugmentation read_augmentation(const pipeline::TrainConfig& training, const std::string& file);

}  // namespace tic
