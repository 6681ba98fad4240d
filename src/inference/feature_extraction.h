#pragma once

#include <memory>
#include <string>

#include "data/pipeline/feature_table.h"
#include "inference/scoring.h"

namespace tic {

// A frozen trunk, ready to run.
struct FeatureExtractor {
  const CommonOptions& options;  // With their choices made.
  const ModelSpec& spec;
  const NamedTensors& weights;
  std::string device;  // Its description, as another device may round otherwise.
  Infer infer;
};

// Of the pictures as evaluation prepares them. Only those that the cache lacks are computed.
std::shared_ptr<const FeatureTable> extract_features(const Dataset& dataset,
                                                     const FeatureExtractor& trunk);

}  // namespace tic
