#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/pretrained/pytorch_names.h"
#include "models/variable_specs.h"

// Our variables as the entries of a PyTorch state dict: their names and their layouts.
namespace tic {

// A variable of ours, and the names of its values in a state dict.
struct Counterpart {
  VariableSpec ours;
  // None for a setting. Several are joined along their first axis. A transformer's two kinds of
  // positions share one.
  std::vector<std::string> theirs;
  bool is_of_head = false;

  bool is(std::string_view last_names) const { return ours.name.ends_with(last_names); }
};

std::vector<Counterpart> counterparts_in(const Model& model, const Naming& naming);

// From [out, in, height, width], or a linear layer's [out, in], to [height, width, in, out]. A
// depthwise kernel has its channels first there, and third here. Positions lie on `grid` if they
// fit it, and else on a square. A shape that makes no sense gives one that does not fit.
Shape in_our_layout(Shape joined, const Counterpart& counterpart, Size grid);
Tensor in_our_layout(const Tensors& theirs, const Counterpart& counterpart, const Shape& ours);

// For one of timm's namings.
NamedTensors state_dict_of(const Model& model, const Naming& naming, const NamedTensors& variables);

}  // namespace tic
