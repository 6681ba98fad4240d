#include "run/plan/open_checkpoint.h"

#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/shared_dataset.h"
#include "models/pretrained/recognition.h"
#include "models/pretrained/slim_downloads.h"
#include "models/zoo/catalogue.h"
#include "run/plan/model_choice.h"
#include "run/train_dir/run_record.h"

namespace tic {
namespace {

constexpr size_t kNamesShown = 3;

std::string describe_tensors(const CheckpointReader& checkpoint) {
  std::vector<std::string> names;
  for (const auto& [name, type] : checkpoint.types()) {
    if (names.size() < kNamesShown) names.push_back(name);
  }
  return fmt::format("{}{}{}", count_of(checkpoint.types().size(), "tensor"),
                     names.empty() ? "" : ", such as ", join(names, ", "));
}

const Model& recognised_model(const Pretrained& pretrained) {
  const auto [model, is_exact] = recognise_model(pretrained.checkpoint.types());
  if (model == nullptr) {
    fail(
        "{} is no checkpoint of a model that --model_name knows. It has {}. Check "
        "--checkpoint_path, or give the --model_file that it was trained with",
        pretrained.checkpoint.prefix().string(), describe_tensors(pretrained.checkpoint));
  }
  if (is_exact) {
    log_info("Recognised {} in the checkpoint", model->name);
  } else {
    log_warning("No model fits the checkpoint exactly. Taking the closest, {}", model->name);
  }
  return *model;
}

// Fine-tuning adapts weights to another scaling. As they are, they would give wrong answers.
void check_scaling(const Pretrained& pretrained, const CommonOptions& options, CheckpointUse use) {
  if (pretrained.scaling_mismatch.empty() || !options.preprocessing_name.empty()) return;
  if (use == CheckpointUse::kAsTrained) {
    fail(
        "{}. Fine-tune the weights, or accept less accurate answers with the nearest, "
        "--preprocessing_name={}",
        pretrained.scaling_mismatch, pretrained.input.preprocessing_name);
  }
  log_warning("{}. Fine-tuning goes on with {}", pretrained.scaling_mismatch,
              pretrained.input.preprocessing_name);
}

// Slim's own scripts for fine-tuning name the model, and get Slim's defaults whatever the file.
void warn_if_published_otherwise(const Pretrained& pretrained, const CommonOptions& options) {
  const Model& model = find_model(options.model_name);
  const std::optional<InputChoices> published =
      input_of_slims_download(pretrained.checkpoint.prefix());
  if (!published) return;
  const bool lacks_preprocessing =
      options.preprocessing_name.empty() && published->preprocessing_name != model.preprocessing;
  const bool lacks_size = !options.image_size && published->image_size != model.default_image_size;
  if (!lacks_preprocessing && !lacks_size) return;
  log_warning(
      "By its name, {} was trained at {} px with {} preprocessing, which are not {}'s defaults. To "
      "use them, drop --model_name",
      pretrained.checkpoint.prefix().filename().string(),
      to_string(published->image_size.value_or(0)), published->preprocessing_name, model.name);
}

InputChoices input_of(const Pretrained& pretrained, const Model& model, bool keeps_defaults) {
  if (pretrained.is_imported) return pretrained.input;
  const fs::path& prefix = pretrained.checkpoint.prefix();
  if (auto recorded = recorded_input(prefix, model.name)) return *recorded;
  return keeps_defaults ? InputChoices() : input_of_slims_download(prefix).value_or(InputChoices());
}

// What a model file states wins over what is known of a checkpoint that it only starts from.
InputChoices input_for_model_file(const Pretrained& pretrained, const ModelFile& file,
                                  bool is_runs_copy) {
  std::optional<InputChoices> known = pretrained.is_imported
                                          ? pretrained.input
                                          : recorded_input(pretrained.checkpoint.prefix(), "");
  if (!known) known = input_of_slims_download(pretrained.checkpoint.prefix());
  InputChoices input = known.value_or(InputChoices());
  if (!is_runs_copy && !file.preprocessing.empty()) input.preprocessing_name = file.preprocessing;
  if (!is_runs_copy && file.image_size) input.image_size = file.image_size;
  return input;
}

// Names whose count differs from the checkpoint's classes are dropped, as they are another model's.
void add_class_names(const Model& model, Pretrained& pretrained) {
  const fs::path folder = pretrained.checkpoint.prefix().parent_path();
  const StoredSizes stored = stored_sizes(model, pretrained.checkpoint.types());
  pretrained.class_names.resize(stored.classes.size());
  for (size_t head = 0; head < stored.classes.size(); ++head) {
    std::vector<std::string>& names = pretrained.class_names[head];
    if (auto recorded = recorded_class_names(folder, model, head); !recorded.empty()) {
      names = std::move(recorded);
    }
    if (names.size() != stored.classes[head]) names.clear();
  }
}

// Labels are read, and logits are scored, as the checkpoint's heads were trained.
void take_kinds_of_heads(const Pretrained& pretrained, const Model& model,
                         DatasetOptions& options) {
  const std::optional<RunRecord> record = record_beside(pretrained.checkpoint.prefix());
  const bool is_recorded = record && record->format_version > 0;
  if (!is_recorded && !pretrained.is_multi_label) return;
  options.head_multi_label.resize(model.heads().size());
  for (size_t head = 0; head < model.heads().size(); ++head) {
    const bool is_multi_label = !is_recorded || record->multi_label_heads.contains(head);
    if (multi_label_of(options, head).value_or(is_multi_label) != is_multi_label) {
      fail_usage(
          "{} was trained to give {} to each picture. Drop --multi_label, or fine-tune it in a new "
          "--train_dir",
          pretrained.checkpoint.prefix().string(),
          is_multi_label ? "any number of tags" : "one class");
    }
    options.head_multi_label[head] = is_multi_label;
  }
}

void inherit_levels(const Pretrained& pretrained, LevelOptions& levels) {
  if (pretrained.is_imported) return;
  const LevelOptions recorded = recorded_levels(pretrained.checkpoint.prefix());
  if (!levels.range) levels.range = recorded.range;
  if (!levels.composite_alpha) levels.composite_alpha = recorded.composite_alpha;
}

}  // namespace

Pretrained open_checkpoint(const std::string& checkpoint_path, CommonOptions& options,
                           CheckpointUse use) {
  // These fail now, rather than after a download.
  if (use == CheckpointUse::kToFineTune) use_given_model_file(options);
  const bool is_named = !options.model_name.empty();
  if (is_named && options.model_file.empty()) find_model(options.model_name);

  Pretrained pretrained = open_pretrained(checkpoint_path);
  const bool is_runs_copy = use_copy_beside(pretrained.checkpoint, options);
  use_given_model_file(options);
  if (options.model_name.empty()) options.model_name = recognised_model(pretrained).name;

  const Model& model = model_of(options);
  pretrained.input =
      model.file != nullptr
          ? input_for_model_file(pretrained, *model.file, is_runs_copy)
          : input_of(pretrained, model, is_named && use == CheckpointUse::kToFineTune);
  check_scaling(pretrained, options, use);
  if (options.preprocessing_name.empty()) {
    options.preprocessing_name = pretrained.input.preprocessing_name;
  }
  if (!options.image_size) options.image_size = pretrained.input.image_size;
  PreprocessingChanges& changes = options.preprocessing_changes;
  if (changes.interpolation.empty()) changes.interpolation = pretrained.input.changes.interpolation;
  if (!changes.crop) changes.crop = pretrained.input.changes.crop;
  if (use != CheckpointUse::kToFineTune) inherit_levels(pretrained, options.levels);
  if (model.file == nullptr) warn_if_published_otherwise(pretrained, options);
  add_class_names(model, pretrained);
  if (use == CheckpointUse::kAsTrained) take_kinds_of_heads(pretrained, model, options.dataset);
  return pretrained;
}

std::unique_ptr<Dataset> as_checkpoint_takes_it(std::unique_ptr<Dataset> dataset,
                                                const Pretrained& pretrained,
                                                const CommonOptions& options) {
  const StoredSizes stored =
      stored_sizes(model_of(options), pretrained.checkpoint.types(), options.image_size);
  if (dataset->info().channels != 1 || stored.channels != 3 || options.use_grayscale) {
    return dataset;
  }
  log_info(
      "The pictures are gray and the checkpoint takes colour, so they get three equal channels");
  return in_colour(std::move(dataset));
}

}  // namespace tic
