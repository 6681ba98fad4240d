#pragma once

#include <optional>
#include <vector>

#include "base/image_size.h"
#include "io/checkpoints/stored_tensors.h"
#include "models/model.h"

namespace tic {

struct Recognition {
  const Model* model = nullptr;  // Null, if no model has any of the names.
  bool is_exact = false;         // Whether all its variables are there, in their shapes.
};

// The model that has the largest share of its variables among these tensors.
Recognition recognise_model(const StoredTypes& types);

// Zero, where the checkpoint does not say.
struct StoredSizes {
  int channels = 0;
  std::vector<int> classes;  // For each main head.
};

// A model file's channels are found only at a given image size.
StoredSizes stored_sizes(const Model& model, const StoredTypes& types,
                         std::optional<ImageSize> image_size = {});

}  // namespace tic
