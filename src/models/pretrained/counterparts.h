#pragma once

#include <string>
#include <vector>

#include "models/pretrained/pytorch_names.h"
#include "models/pretrained/variable_specs.h"

// Our variables as the entries of a PyTorch state dict: their names and their layouts.
namespace tic {

// A variable of ours, and the name of its values in a state dict.
struct Counterpart {
  VariableSpec ours;
  std::string theirs;
  bool is_of_head = false;
};

std::vector<Counterpart> counterparts_in(const Model& model, const Naming& naming);

// From [out, in, height, width], or a linear layer's [out, in], to [height, width, in, out]. A
// depthwise kernel has its channels first there, and third here.
Shape in_our_layout(Shape shape, const std::string& our_name);
Tensor in_our_layout(const Tensor& theirs, const TensorType& type);

// The head is a linear layer.
Tensor in_their_layout(const Tensor& ours, const Counterpart& counterpart);

}  // namespace tic
