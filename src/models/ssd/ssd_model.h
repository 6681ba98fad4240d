#pragma once

#include <string>

#include "models/model.h"

namespace tic {

// The SSD of a pipeline config, with the Object Detection API's names for its variables. Its one
// head gives a picture's predictions, as a formulas::AnchorBatch has them.
Model parse_ssd_model(const std::string& contents, const std::string& file_name);

constexpr std::string_view kExtractorScope = "FeatureExtractor/";
constexpr const char* kPredictorScope = "BoxPredictor_";
// Every such checkpoint has this variable.
constexpr const char* kFirstClassBiases = "BoxPredictor_0/ClassPredictor/biases";

}  // namespace tic
