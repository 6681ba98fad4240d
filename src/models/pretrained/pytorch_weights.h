#pragma once

#include <string>

#include "io/checkpoints/checkpoint.h"

namespace tic {

// A state dict's tensors, under our names and in our layouts. Every one of them must have its place
// in the model, so that a ResNet-34 is not taken for the ResNet-18 that it contains. The head may
// be absent. `architecture` is config.json's, or empty.
CheckpointReader import_pytorch_weights(const CheckpointReader& state_dict,
                                        const std::string& architecture);

}  // namespace tic
