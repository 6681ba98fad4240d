#pragma once

#include <string_view>
#include <vector>

namespace tic {

// The flag file configs/<name>.flags.
struct Recipe {
  std::string_view name;
  std::string_view text;
};

const std::vector<Recipe>& all_recipes();

// The files in configs/finetune.
const std::vector<Recipe>& fine_tuning_families();

}  // namespace tic
