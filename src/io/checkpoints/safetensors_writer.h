#pragma once

#include <string>
#include <string_view>

#include "base/tensor.h"

namespace tic {

// A whole safetensors file of float tensors, marked as PyTorch's.
std::string to_safetensors(const NamedTensors& tensors);

// Whether a file that starts so was made by that function.
bool is_our_safetensors(std::string_view start);

}  // namespace tic
