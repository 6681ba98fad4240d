#pragma once

#include <string_view>
#include <vector>

#include "models/model.h"

namespace tic {

const std::vector<Model>& all_models();

// By --model_name.
const Model& find_model(std::string_view name);

}  // namespace tic
