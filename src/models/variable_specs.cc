#include "models/variable_specs.h"

#include <algorithm>

#include "base/error.h"

namespace tic {

std::vector<ModelVariable> variables_for(const Model& model, ImageSize size, int channels,
                                         int classes) {
  Graph graph;
  Network network{graph};
  model.build(Scope(network), graph.input("images", floats(size.of_batch(1, channels))), classes);
  if (model.file != nullptr) return network.variables;
  std::erase_if(network.variables,
                [](const auto& variable) { return is_auxiliary(variable.name); });
  return network.variables;
}

bool VariableSpec::fits(const Shape& stored) const {
  return std::ranges::equal(shape, stored, [](int64_t wanted, int64_t size) {
    return wanted == kAnySize ? size > 0 : size == wanted;
  });
}

// The axes that are open are those that differ between two uses of the model.
std::vector<VariableSpec> variable_specs_of(const Model& model) {
  const auto one = variables_for(model, model.default_image_size, 3, 2);
  const auto other = variables_for(model, model.default_image_size + 32, 1, 3);
  ensure(one.size() == other.size(), "a model has the same variables for any data");

  std::vector<VariableSpec> specs;
  for (size_t k = 0; k < one.size(); ++k) {
    Shape shape = one[k].shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != other[k].shape[axis]) shape[axis] = kAnySize;
    }
    specs.push_back({one[k].name, shape, one[k].role == VariableRole::kSetting});
  }
  return specs;
}

bool is_auxiliary(const std::string& name) {
  return name.find("AuxLogits") != std::string::npos ||
         name.find("/aux_logits") != std::string::npos;
}

}  // namespace tic
