#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "run/flags/parser.h"
#include "run/flags/recipes.h"
#include "run/options/shared_flags.h"
#include "run/plan/choices.h"
#include "run/plan/run_length.h"
#include "run/plan/run_settings.h"
#include "tests/support/recorded.h"

// A shipped ImageNet recipe beside what scripts/recorders/record_*_twins.py recorded of its source.
namespace tic {

constexpr int64_t kImageNetExamples = 1'281'167;

struct Twin {
  // `changes` are flags that depart from the recipe.
  explicit Twin(const std::string& recipe, const std::vector<std::string>& changes = {})
      : source(recorded("recipes/" + recipe + ".json")), arguments{{"--recipe=" + recipe}} {
    for (const std::string& flag : changes) arguments.push_back({flag});
  }

  // As `train` would choose them, with these flags too.
  TrainOptions options(const std::vector<std::string>& flags = {}) const {
    Arguments all = arguments;
    for (const std::string& flag : flags) all.push_back({flag});
    TrainOptions unused;
    TrainOptions chosen =
        options_from(resolve_settings(parse_arguments(all, train_flags(unused)), {}), train_flags);
    chosen.common = with_choices_made(chosen.common, "train_image_size");
    divide_global_batch(chosen);
    return chosen;
  }

  Json source;
  Arguments arguments;
};

inline std::vector<std::string> imagenet_recipes() {
  std::vector<std::string> names;
  for (const Recipe& recipe : all_recipes()) {
    if (recipe.name.starts_with("imagenet_")) names.emplace_back(recipe.name);
  }
  return names;
}

// A flag that undoes something that a recipe takes from its source.
struct Departure {
  std::string recipe;
  std::string flag;
};

inline void PrintTo(const Departure& departure, std::ostream* out) {  // NOLINT(*-identifier-naming)
  *out << departure.recipe << " " << departure.flag;
}

inline std::string name_of_recipe(const testing::TestParamInfo<std::string>& test) {
  return test.param;
}

}  // namespace tic
