#include "run/plan/model_recipes.h"

#include "models/pretrained/published_models.h"
#include "run/flags/parser.h"
#include "run/flags/recipes.h"
#include "run/options/shared_flags.h"
#include "run/plan/model_choice.h"

namespace tic {
namespace {

// Empty if no model is named yet, or if a model file has no built-in trunk.
std::string_view trunk_named_by(const CommonOptions& options) {
  return options.model_name.empty() ? "" : model_of(options).name_of_trunk();
}

void add_to_recipe(const Settings& more, Settings& given) {
  Settings stronger = given;
  stronger.erase_if([](const Setting& setting) { return setting.source == Source::kRecipe; });
  given.erase_if([](const Setting& setting) { return setting.source != Source::kRecipe; });
  given.add(more);
  given.add(stronger);
}

Settings settings_of(const Recipe& family) {
  Arguments arguments =
      parse_flag_file(family.text, fmt::format("recipe finetune, for {}", family.name));
  for (Argument& argument : arguments) argument.source = Source::kRecipe;
  TrainOptions unused;
  return parse_arguments(arguments, train_flags(unused));
}

}  // namespace

void take_weights_of_named_model(const Settings& resolved, TrainOptions& options, Settings& given) {
  const Setting* weights = resolved.find("checkpoint_path");
  if (weights == nullptr || weights->source != Source::kRecipe) return;
  use_given_model_file(options.common);
  const std::string_view trunk = trunk_named_by(options.common);
  if (trunk.empty()) return;

  const std::optional<std::string> published = published_weights_of(trunk);
  if (!published) {
    fail_usage(
        "--recipe={} starts from pretrained weights, and knows none for {}. Give a "
        "--checkpoint_path, or choose a model such as convnext_tiny",
        resolved.value_of("recipe"), trunk);
  }
  options.fine_tuning.checkpoint_path = *published;
  add_to_recipe({{"checkpoint_path", *published, weights->origin, Source::kRecipe}}, given);
}

void add_flags_of_family(const CommonOptions& options, Settings& given) {
  if (given.value_of("recipe") != "finetune") return;
  for (const Recipe& family : fine_tuning_families()) {
    if (trunk_named_by(options).find(family.name) != std::string_view::npos) {
      add_to_recipe(settings_of(family), given);
    }
  }
}

}  // namespace tic
