#pragma once

#include <string>
#include <vector>

#include "base/image_size.h"
#include "models/model.h"

namespace tic {

// For an axis that the classes, the channels or the image size decide.
constexpr int64_t kAnySize = -1;

// A model's variable, as any checkpoint of that model has it.
struct VariableSpec {
  std::string name;
  Shape shape;
  bool is_setting = false;

  bool fits(const Shape& stored) const;
};

// In the model's order, and without the auxiliary head, which many checkpoints lack.
std::vector<VariableSpec> variable_specs_of(const Model& model);

// The variables of a model that is built for such data, without the auxiliary head of a built-in
// one.
std::vector<ModelVariable> variables_for(const Model& model, ImageSize size, int channels,
                                         int classes);

// Whether a variable belongs to a head that only helps in training.
bool is_auxiliary(const std::string& name);

}  // namespace tic
