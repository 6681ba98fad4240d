#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/image/levels.h"
#include "data/image/preprocessing.h"
#include "inference/onnx/onnx_model.h"

namespace tic {

// What a program needs besides the graph, to get from a picture to a class's name.
struct ModelMetadata {
  const Preprocessing& preprocessing;
  bool exif_rotation = true;
  LevelMapping levels;
  std::vector<std::vector<std::string>> class_names;  // For each output.
  std::vector<std::string_view> activations;          // Likewise.
  int64_t global_step = 0;
  bool has_averaged_weights = false;
};

// Under the keys that docs/export.md lists. The model has its name, input and outputs.
void add_metadata(OnnxModel& model, const ModelMetadata& metadata);

}  // namespace tic
