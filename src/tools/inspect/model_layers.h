#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/model_spec.h"

namespace tic {

// An op on pictures, with the batch norm or bias that follows it.
struct LayerInfo {
  std::string name;  // The scope of its variables. Empty if it has none.
  std::string_view op;
  Shape output;                // Of one picture.
  int64_t parameters = 0;      // Trainable ones, and so no moving statistics.
  int64_t multiply_adds = 0;   // Of convolutions and dense products, for one picture.
  bool training_only = false;  // In an auxiliary head.
};

// Read off the graph, in its order, starting with the preprocessing.
std::vector<LayerInfo> layers_of(const ModelSpec& spec);

int64_t total_parameters(const std::vector<LayerInfo>& layers);
int64_t inference_multiply_adds(const std::vector<LayerInfo>& layers);

}  // namespace tic
