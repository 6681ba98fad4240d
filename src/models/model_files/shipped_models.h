#pragma once

#include <string_view>
#include <vector>

namespace tic {

// --model_file=configs://NAME.yaml is configs/models/NAME.yaml, as it was built into the program.
constexpr std::string_view kShippedScheme = "configs://";

struct ShippedModel {
  std::string_view name;
  std::string_view text;
};

const std::vector<ShippedModel>& shipped_models();

}  // namespace tic
