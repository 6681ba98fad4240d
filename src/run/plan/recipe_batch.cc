#include "run/plan/recipe_batch.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace tic {
namespace {

// Empty if the batch size is the user's.
std::string recipe_of_batch(const Settings& settings, const std::optional<RunRecord>& record) {
  const Setting* batch = settings.find("batch_size");
  if (batch == nullptr || batch->source == Source::kUser) return "";
  return record && batch->source == Source::kRecord ? record->recipe : settings.value_of("recipe");
}

// The rules of Slim and of timm: in proportion, or by the root for Adam and its kin.
double rate_for_batch(const TrainOptions& options, int64_t global_batch) {
  const double growth = static_cast<double>(global_batch) / *options.global_batch_size;
  const bool is_like_adam = !make_optimizer(options.optimizer).powers.empty();
  return options.schedule.learning_rate * (is_like_adam ? std::sqrt(growth) : growth);
}

}  // namespace

void require_recipes_batch(const Settings& settings, const std::optional<RunRecord>& record,
                           const TrainOptions& options) {
  const std::string recipe = recipe_of_batch(settings, record);
  if (!recipe.starts_with("imagenet_") || !options.global_batch_size) return;
  const int64_t global = *options.global_batch_size;
  const int64_t group = options.common.batch_size;
  const int64_t of_all_clones = options.common.total_batch();
  // One that a single clone could not keep either is the user's own choice of batch.
  if (global % of_all_clones == 0 || global % group != 0) return;

  const int64_t wider = (global + of_all_clones - 1) / of_all_clones * of_all_clones;
  const int64_t groups = global / group;
  fail_usage(
      "--recipe={} normalizes {} examples at a time, and a step of {} is {}, which {} cannot "
      "share. Keep the recipe with {}, or keep its groups with --global_batch_size={} "
      "--learning_rate={:.4g}. To normalize over fewer examples, give a --batch_size",
      recipe, group, global, count_of(groups, "such group"),
      count_of(of_all_clones / group, "clone"),
      groups == 1 ? "one clone" : fmt::format("a number of clones that divides {}", groups), wider,
      rate_for_batch(options, wider));
}

}  // namespace tic
