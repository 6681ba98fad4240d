#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/image_size.h"
#include "io/checkpoints/checkpoint.h"

namespace tic {

// What a config.json says of a network that its tensors do not show. Each may be empty.
struct NetworkConfig {
  std::string architecture;  // timm's architecture, or transformers' model_type.
  std::optional<float> layer_norm_epsilon;
  std::optional<ImageSize> image_size;  // That a transformer's positions are for.
};

struct ImportedWeights {
  CheckpointReader network;  // Under our names, and in our layouts.
  // What a wrapper keeps beside the network and may apply to pictures or logits, by stored name.
  std::vector<std::string> wrappers_tensors;
};

// The network may lie under any prefix, such as "model.". Every tensor under that must have its
// place in the model, so that a ResNet-34 is not taken for the ResNet-18 that it contains. The head
// may be absent.
ImportedWeights import_pytorch_weights(const CheckpointReader& state_dict,
                                       const NetworkConfig& config);

}  // namespace tic
