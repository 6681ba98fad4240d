#include "app/inherited.h"

#include <algorithm>
#include <map>
#include <utility>

#include "app/command_flags.h"
#include "base/log.h"
#include "commands/common/run_record.h"
#include "datasets/list_dataset.h"
#include "downloads/hub.h"
#include "downloads/locate.h"

namespace tic {

namespace {

std::string last_name_in(const std::string& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

// These describe the folder that was trained on. One of the same name is taken to be that, moved.
void drop_if_other_dataset(Settings& inherited, const std::string& dataset_dir) {
  const auto trained_on = std::ranges::find(inherited, "dataset_dir", &Setting::name);
  if (dataset_dir.empty() || trained_on == inherited.end()) return;
  std::error_code if_absent;
  if (fs::equivalent(dataset_dir, trained_on->value, if_absent)) return;
  if (last_name_in(dataset_dir) == last_name_in(trained_on->value)) return;
  // Another list may well have a column called label, and it would be the wrong one.
  const bool keeps_keys = is_named_as_a_list(dataset_dir) || is_named_as_a_list(trained_on->value);
  std::erase_if(inherited, [&](const Setting& setting) {
    if (setting.name == "image_key" || setting.name == "label_key") return !keeps_keys;
    return setting.name == "dataset_name" || setting.name == "validation_fraction";
  });
}

// Another program's file of that name must not stand in the way of its checkpoint.
Settings training_settings_in(const fs::path& file) {
  const std::string contents = read_file(file);
  try {
    TrainOptions unused;
    Settings settings =
        parse_arguments(parse_flag_file(contents, file.string()), train_flags(unused));
    log_info("Taking the flags that were not given from {}", file.string());
    return settings;
  } catch (const Error& error) {
    if (contents.starts_with(kFlagsFileHeader)) throw;
    log_warning("Taking no flags from beside the checkpoint: {}", error.what());
    return {};
  }
}

}  // namespace

Settings inherited_settings(const EvalOptions& given) {
  // Never the split: nobody wants to score the training set by accident.
  const std::map<std::string, std::string> eval_name_of = {
      {"model_name", "model_name"},
      {"model_file", "model_file"},
      {"preprocessing_name", "preprocessing_name"},
      {"train_image_size", "eval_image_size"},
      {"interpolation", "interpolation"},
      {"crop", "crop"},
      {"use_grayscale", "use_grayscale"},
      {"moving_average_decay", "moving_average_decay"},
      {"dataset_dir", "dataset_dir"},
      {"dataset_name", "dataset_name"},
      {"validation_fraction", "validation_fraction"},
      {"image_key", "image_key"},
      {"label_key", "label_key"},
      {"exif_rotation", "exif_rotation"},
      {"labels_offset", "labels_offset"}};

  if (given.checkpoint_path.starts_with(kHubScheme)) return {};  // It has none, so fetch nothing.
  const auto file = flags_file_for(locate_checkpoint(given.checkpoint_path).prefix());
  if (!file) return {};

  Settings inherited;
  for (Setting& setting : training_settings_in(*file)) {
    const auto eval_name = eval_name_of.find(setting.name);
    if (eval_name == eval_name_of.end()) continue;
    setting.name = eval_name->second;
    inherited.push_back(std::move(setting));
  }
  drop_if_other_dataset(inherited, given.common.dataset.directory);
  return inherited;
}

Settings inherited_settings(const PredictOptions& given) {
  PredictOptions unused;
  const Flags flags = predict_flags(unused);
  Settings inherited = inherited_settings(EvalOptions{.checkpoint_path = given.checkpoint_path});
  std::erase_if(inherited,
                [&](const Setting& setting) { return find_flag(flags, setting.name) == nullptr; });
  return inherited;
}

}  // namespace tic
