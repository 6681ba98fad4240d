#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/model.h"
#include "models/ssd/detector.h"

namespace tic {

// What an exported detector does with its predictions.
struct BoxDecoding {
  Detector detector;
  std::vector<formulas::Box> anchors;
  int64_t classes = 0;
};
constexpr const char* kDetectionClasses = "detection_classes";  // The output that has labels.

// What an exported file gives. Each list has an entry for each head.
struct ExportedOutputs {
  std::vector<std::string> names;
  ClassNames class_names;
  std::vector<std::string_view> activations;  // The functions that turn them into probabilities.
  std::optional<BoxDecoding> decoding{};
};

}  // namespace tic
