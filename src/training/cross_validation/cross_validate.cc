#include "training/cross_validation/cross_validate.h"

#include <algorithm>

#include "base/folders.h"
#include "base/log.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/options/shared_flags.h"
#include "run/train_dir/fold_folders.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_lock.h"
#include "run/train_dir/train_dir_names.h"
#include "training/cross_validation/fold_results.h"
#include "training/run_folder.h"
#include "training/train.h"

namespace tic {
namespace {

constexpr int kUsualFolds = 5;

// These change no fold's weights or score.
constexpr std::string_view kFlagsFreeToChange[] = {
    "dataset_dir",        "max_bad_examples",    "log_every_n_steps", "save_summaries_secs",
    "save_interval_secs", "save_interval_steps", "max_to_keep"};

int choose_fold_count(std::optional<int> asked, const fs::path& train_dir) {
  const std::optional<RunRecord> begun = record_of_a_fold(train_dir);
  if (!begun) return asked.value_or(kUsualFolds);
  if (asked.value_or(begun->folds) != begun->folds) {
    fail_usage(
        "the cross-validation in {} has {} folds. Leave --folds out, or choose a new --train_dir",
        train_dir.string(), begun->folds);
  }
  const fs::path first = folder_of({0, begun->folds}, train_dir);
  if (begun->folder != first) {
    fail("{} has gone, and the other folds take their flags from it. Choose a new --train_dir",
         first.string());
  }
  return begun->folds;
}

// A fold that is finished would keep the score of the old flags or data.
void refuse_changes(const RunPlan& plan, const fs::path& train_dir) {
  CommonOptions unused;
  const Flags of_devices = {device_flags(unused)};
  for (const Setting& before : plan.changed) {
    if (find_flag(of_devices, before.name) != nullptr ||
        std::ranges::count(kFlagsFreeToChange, before.name) > 0) {
      continue;
    }
    fail_usage("the cross-validation in {} began {}. Keep that, or choose a new --train_dir",
               train_dir.string(),
               before.value.empty() ? "without --" + before.name
                                    : fmt::format("with --{}={}", before.name, before.value));
  }
  if (plan.examples_before || plan.has_new_validation) {
    fail(
        "the pictures or their labels have changed since the cross-validation in {} began. Choose "
        "a new --train_dir",
        train_dir.string());
  }
}

void check_plan(const RunPlan& plan, const fs::path& train_dir) {
  refuse_changes(plan, train_dir);
  if (plan.data.trained_in_fold > 0) {
    fail(
        "the weights that fold {} starts from were trained on {} of it, so its score would be too "
        "high. Start from weights that have not seen this data, in a new --train_dir",
        plan.options.fold->index + 1, count_of(plan.data.trained_in_fold, "picture"));
  }
  if (!plan.options.max_number_of_steps) {
    fail_usage("each fold needs an end. Give --num_epochs, --max_number_of_steps or a --recipe");
  }
}

// Later folds take the first one's flags, so that a resume needs none of them repeated.
Settings settings_of_first_fold(const fs::path& folder, const Settings& given) {
  TrainOptions unused;
  const Flags flags = train_flags(unused);
  const auto is_of_this_job = [&](const Setting& setting) {
    const Flag* flag = find_flag(flags, setting.name);
    return flag != nullptr && flag->is_per_job;
  };
  const std::optional<RunRecord> record = record_in(folder);
  if (!record) fail("{} is missing. Choose a new --train_dir", (folder / kFlagsFile).string());
  Settings settings = record->set;
  settings.erase_if(is_of_this_job);
  for (const ModelFileKind& kind : {kYamlModel, kPipelineConfig}) {
    const fs::path copy = fs::absolute(folder / kind.copy_name);
    if (is_file(copy)) settings.add({std::string(kind.flag), copy, "", Source::kRecord});
  }

  // All that the user gave has been checked against those.
  Settings own = given;
  own.erase_if([](const Setting& setting) {
    return setting.source != Source::kUser || setting.name == "recipe" ||
           setting.name == "checkpoint_path" || setting.name == kYamlModel.flag ||
           setting.name == kPipelineConfig.flag || setting.name == "model_name";
  });
  settings.add(own);
  return settings;
}

void log_idle_flags(const TrainOptions& options) {
  const ValidationOptions& validation = options.validation;
  if (options.common.dataset.validation_fraction.value_or(0) > 0 || validation.every_n_steps ||
      validation.every_n_epochs || validation.patience || !validation.split.empty()) {
    log_info("Ignoring the flags of validation. Each fold is scored once, with its last weights");
  }
}

// Returns whether all folds are done.
bool run_folds(const Settings& given, const CrossValidationOptions& options,
               const fs::path& train_dir) {
  const Stopwatch since_launch;
  const TrainDirLock lock(train_dir);
  if (latest_checkpoint(train_dir)) {
    fail("{} holds a run's checkpoints. Give cross_validate a --train_dir of its own",
         train_dir.string());
  }
  check_result_files(train_dir);
  const TrainOptions asked = options_from(given, train_flags);
  log_idle_flags(asked);
  const int count = choose_fold_count(options.folds, train_dir);

  FoldResults results;
  for (Fold fold{0, count}; fold.index < count; ++fold.index) {
    Settings settings =
        fold.index == 0 ? given : settings_of_first_fold(folder_of({0, count}, train_dir), given);
    settings.add({"train_dir", folder_of(fold, train_dir)});
    if (asked.max_train_secs) {
      // Even with no time left a run takes a step, and then says how to resume.
      const double left = std::max(*asked.max_train_secs - since_launch.seconds(), 1e-3);
      settings.add({"max_train_secs", std::to_string(left)});
    }
    log_info("Fold {} of {}, in {}", fold.index + 1, count, folder_of(fold, train_dir).string());
    train(settings, Cluster(),
          FoldJob{fold, [&](const RunPlan& plan) { check_plan(plan, train_dir); },
                  [&](const RunPlan& plan, Trainer& trainer) { results.add(plan, trainer); }});
    if (results.folds() <= fold.index) return false;
  }
  results.finish(train_dir, options.json);
  return true;
}

}  // namespace

std::optional<std::string> cross_validate(const Settings& given,
                                          const CrossValidationOptions& options) {
  fs::path train_dir = options_from(given, train_flags).train_dir;
  const bool is_new = !is_folder(train_dir);
  if (train_dir.empty()) {
    train_dir = make_run_folder("cross_validation");
    log_info("Saving to {}. To resume: cross_validate {}", train_dir.string(),
             flags_to_resume(train_dir));
  }
  try {
    if (!run_folds(given, options, train_dir)) return std::nullopt;
  } catch (...) {
    std::error_code unless_empty;
    if (is_new) fs::remove(train_dir, unless_empty);  // A mistaken command leaves no trace.
    throw;
  }
  return train_dir;
}

}  // namespace tic
