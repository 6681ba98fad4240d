#include "run/plan/run_settings.h"

#include <algorithm>

#include "base/text.h"
#include "run/options/config_settings.h"
#include "run/options/shared_flags.h"

namespace tic {
namespace {

// These flags only choose a run's first weights.
constexpr std::string_view kFlagsOfTheStart[] = {"checkpoint_path", "checkpoint_exclude_scopes",
                                                 "ignore_missing_vars"};

bool has_value(const Setting* setting) {
  return setting != nullptr && !trim(setting->value).empty() && to_lower(setting->value) != "none";
}

void erase_weaker(Settings& settings, std::string_view name, Source than) {
  settings.erase_if([&](const Setting& one) { return one.name == name && one.source < than; });
}

// A length replaces that of a weaker source. Fewer steps than its epochs leave their schedule
// alone, and more stretch it.
void settle_length(Settings& settings) {
  const auto source_of = [&](std::string_view name) {
    const Setting* setting = settings.find(name);
    return has_value(setting) ? std::optional(setting->source) : std::nullopt;
  };
  const std::optional<Source> of_epochs = source_of("num_epochs");
  const std::optional<Source> of_steps = source_of("max_number_of_steps");
  if (!of_epochs) return;
  erase_weaker(settings, "max_number_of_steps", *of_epochs);
  erase_weaker(settings, "min_number_of_steps", *of_epochs);
  if (of_steps <= of_epochs) return;
  const auto steps_in = [&](std::string_view name) {
    return parse_number<int64_t>(trim(settings.value_of(name))).value_or(0);
  };
  const int64_t min_steps =
      std::max(steps_in("min_number_of_steps"), steps_in("max_number_of_steps"));
  settings.add({"min_number_of_steps", std::to_string(min_steps), "", *of_steps});
}

// The count of steps would win over that of epochs, whoever gave it.
void settle_validation_period(Settings& settings) {
  const Setting* epochs = settings.find("eval_every_n_epochs");
  if (has_value(epochs)) erase_weaker(settings, "eval_every_n_steps", epochs->source);
}

// Each of these ways to say one thing replaces the others of a weaker source.
void settle_alternatives(Settings& settings, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (!has_value(settings.find(name))) continue;
    const Source source = settings.find(name)->source;
    for (const std::string_view other : names) {
      if (other != name) erase_weaker(settings, other, source);
    }
  }
}

void refuse_another_recipe(const Settings& given, const RunRecord& record) {
  const std::string recipe = given.value_of("recipe");
  const bool may_be_any = record.has_unknown_recipe || record.format_version == 0;
  if (recipe.empty() || recipe == record.recipe || may_be_any) return;
  fail_usage(
      "--recipe={} cannot resume the run in {}, which began with {}. Leave the flag out to go on "
      "with that run, or choose a new --train_dir",
      recipe, record.folder.string(), record.recipe.empty() ? "none" : "--recipe=" + record.recipe);
}

// Slim's scripts train the last layer, and then name the model again to train them all.
bool asks_to_train_all_layers(const Settings& given) {
  const auto is_named = [&](std::string_view flag) {
    return has_value(given.find(flag)) && given.find(flag)->source != Source::kRecipe;
  };
  return (is_named("model_name") || is_named("model_file")) && !given.has("trainable_scopes");
}

Settings inherited_from(const RunRecord& record, const Settings& given) {
  TrainOptions unused;
  const Flags flags = train_flags(unused);
  Settings inherited = record.set;
  inherited.erase_if([&](const Setting& one) { return find_flag(flags, one.name)->is_per_job; });
  if (asks_to_train_all_layers(given)) inherited.erase("trainable_scopes");
  return inherited;
}

}  // namespace

Settings resolve_settings(const Settings& given, const EarlierRun& earlier) {
  Settings resolved;
  Settings wanted = given;
  if (earlier.record) {
    refuse_another_recipe(given, *earlier.record);
    resolved = inherited_from(*earlier.record, given);
    if (earlier.record->format_version > 0) {
      wanted.erase_if([](const Setting& setting) { return setting.source == Source::kRecipe; });
    }
  }
  if (earlier.has_resume_point) {
    for (const std::string_view flag : kFlagsOfTheStart) wanted.erase(flag);
  }
  resolved.add(wanted);
  settle_length(resolved);
  settle_validation_period(resolved);
  settle_alternatives(resolved, {"warmup_epochs", "warmup_steps", "warmup_staircase"});
  settle_alternatives(resolved, {"num_epochs_per_decay", "steps_per_decay"});
  follow_dataset_dir(resolved);
  return resolved;
}

Settings kept_settings(const Settings& resolved, const Settings& given) {
  TrainOptions unset;
  const Settings defaults = Settings::of(train_flags(unset), Source::kRecord);
  Settings kept = resolved;
  kept.erase_if([&](const Setting& setting) {
    const Setting* repeated = given.find(setting.name);
    return setting.source != Source::kRecord || setting.value == defaults.value_of(setting.name) ||
           (repeated != nullptr && repeated->source != Source::kRecipe);
  });
  return kept;
}

Settings changed_settings(const RunRecord& before, const RunRecord& after) {
  TrainOptions unused;
  Settings changed;
  for (const FlagGroup& group : train_flags(unused)) {
    for (const Flag& flag : group.flags) {
      const bool is_set = before.set.has(flag.name) || after.set.has(flag.name);
      const std::string was = before.value_of(flag.name);
      if (is_set && !flag.is_per_job && was != after.value_of(flag.name)) {
        changed.add({flag.name, was});
      }
    }
  }
  return changed;
}

}  // namespace tic
