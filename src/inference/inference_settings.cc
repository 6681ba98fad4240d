#include "inference/inference_settings.h"

#include <algorithm>
#include <set>

#include "base/folders.h"
#include "base/log.h"
#include "data/datasets/list_dataset.h"
#include "io/downloads/hub.h"
#include "io/downloads/locate.h"
#include "run/options/config_settings.h"
#include "run/options/shared_flags.h"
#include "run/options/worker_flags.h"
#include "run/train_dir/run_record.h"

namespace tic {
namespace {

// Never the split: nobody wants to score the training set by accident.
constexpr std::string_view kFlagsToInherit[] = {
    "model_name",    "model_file",    "preprocessing_name", "train_image_size", "interpolation",
    "crop",          "crop_mode",     "crop_fraction",      "image_mean",       "image_std",
    "use_grayscale", "dataset_dir",   "dataset_name",       "image_key",        "label_key",
    "exif_rotation", "labels_offset", "label_map_path",     "train_records",    "eval_records"};

// Eval has flags of these names too, but in a run's flags.txt they are about training.
constexpr std::string_view kTrainingsOwn[] = {"checkpoint_path",      "dataset_split_name",
                                              "validation_fraction",  "max_bad_examples",
                                              "moving_average_decay", "precision"};

void stand_in(Settings& settings, std::string_view training_name, std::string_view eval_name) {
  if (!settings.has(eval_name)) settings.rename(training_name, eval_name);
}

// These describe the folder that was trained on.
void drop_flags_of_other_dataset(Settings& inherited, const std::string& dataset_dir) {
  inherited.erase("dataset_name");
  // Another list may well have a column called label, and it would be the wrong one.
  if (is_named_as_a_list(dataset_dir) || is_named_as_a_list(inherited.value_of("dataset_dir"))) {
    return;
  }
  inherited.erase("image_key");
  inherited.erase("label_key");
}

Settings inherited_settings(const Settings& given) {
  const std::string checkpoint_path = expand_home(given.value_of("checkpoint_path"));
  if (checkpoint_path.empty() || checkpoint_path.starts_with(kHubScheme)) return {};
  const std::optional<RunRecord> record =
      record_beside(locate_checkpoint(checkpoint_path).prefix());
  if (!record) return {};
  log_info("Taking the flags that were not given from {}", record->flags_file().string());

  Settings inherited = record->set;
  inherited.erase_if([](const Setting& setting) {
    return std::ranges::count(kFlagsToInherit, setting.name) == 0;
  });
  inherited.rename("train_image_size", "eval_image_size");
  const std::string dataset_dir = expand_home(given.value_of("dataset_dir"));
  if (!dataset_dir.empty() && !record->may_be_its_dataset(dataset_dir)) {
    drop_flags_of_other_dataset(inherited, dataset_dir);
  }
  return inherited;
}

}  // namespace

Settings parse_eval_arguments(const Arguments& arguments, const Flags& flags) {
  TrainOptions unused;
  Flags of_both = train_flags(unused);
  of_both.insert(of_both.begin(), flags.begin(), flags.end());

  Settings given = parse_arguments(arguments, of_both);
  given.erase("recipe");
  given.erase_if([](const Setting& setting) {
    return setting.source == Source::kRecord && std::ranges::count(kTrainingsOwn, setting.name) > 0;
  });
  // The run's own copy is the one to score with.
  given.erase_if([](const Setting& setting) {
    return setting.name == kPipelineConfig.flag && setting.source != Source::kUser;
  });
  // A recipe's checkpoint is where training starts.
  if (given.has("train_dir")) {
    given.erase_if([](const Setting& setting) {
      return setting.source == Source::kRecipe && setting.name == "checkpoint_path";
    });
  }
  stand_in(given, "train_dir", "checkpoint_path");
  stand_in(given, "train_image_size", "eval_image_size");

  std::set<std::string> ignored;
  for (const Setting& setting : given) {
    if (find_flag(flags, setting.name) == nullptr) ignored.insert("--" + setting.name);
  }
  given.erase_if([&](const Setting& setting) { return ignored.contains("--" + setting.name); });
  if (ignored.erase("--train_dir") > 0) {
    log_warning("Scoring --checkpoint_path, and not the run in --train_dir. Drop one of the two");
  }
  if (!ignored.empty()) {
    log_info("Passing over flags that only training has: {}",
             list_briefly({ignored.begin(), ignored.end()}));
  }
  return given;
}

Settings with_run_settings(const Settings& given, const Cluster& cluster) {
  Settings all = given;
  all.erase_if([](const Setting& setting) { return setting.source != Source::kRecipe; });
  all.add(broadcast_settings(cluster, cluster.is_chief() ? inherited_settings(given) : Settings()));
  for (const Setting& setting : given) {
    if (setting.source != Source::kRecipe) all.add(setting);
  }
  follow_dataset_dir(all);
  return all;
}

}  // namespace tic
