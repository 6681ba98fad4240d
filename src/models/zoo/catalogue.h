#pragma once

#include <string_view>
#include <vector>

#include "data/image/preprocessing.h"
#include "models/model.h"

namespace tic {

const std::vector<Model>& all_models();

// By --model_name.
const Model& find_model(std::string_view name);

// By --preprocessing_name. As in Slim, a model's name stands for its preprocessing.
const Preprocessing& preprocessing_named(std::string_view name);

}  // namespace tic
