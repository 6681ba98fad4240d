#pragma once

#include <string>
#include <vector>

#include "io/downloads/locate.h"
#include "models/pretrained/published_input.h"
#include "models/pretrained/pytorch_weights.h"

namespace tic {

// What config.json and preprocessor_config.json say about the weights beside them. Whatever they
// leave out is empty.
struct HubConfig {
  NetworkConfig network;
  PublishedInput input;
  std::vector<std::string> class_names;
  bool is_multi_label = false;
  bool is_regression = false;
};

// Fails for an architecture that is not ours, which saves downloading it, and for settings that
// make another network of the same tensors. `source` is for messages.
HubConfig read_hub_config(const CheckpointLocation& location, const std::string& source,
                          bool may_pad_otherwise = false);

}  // namespace tic
