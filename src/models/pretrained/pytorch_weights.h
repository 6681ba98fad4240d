#pragma once

#include <string>
#include <vector>

#include "io/checkpoints/checkpoint.h"

namespace tic {

struct ImportedWeights {
  CheckpointReader network;  // Under our names, and in our layouts.
  // What a wrapper keeps beside the network and may apply to pictures or logits, by stored name.
  std::vector<std::string> wrappers_tensors;
};

// The network may lie under any prefix, such as "model.". Every tensor under that must have its
// place in the model, so that a ResNet-34 is not taken for the ResNet-18 that it contains. The head
// may be absent. `architecture` is config.json's, or empty.
ImportedWeights import_pytorch_weights(const CheckpointReader& state_dict,
                                       const std::string& architecture);

}  // namespace tic
