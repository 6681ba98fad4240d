#include "run/plan/open_checkpoint.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/shared_dataset.h"
#include "io/detection/label_map.h"
#include "models/pretrained/positions.h"
#include "models/pretrained/recognition.h"
#include "models/pretrained/slim_downloads.h"
#include "models/zoo/catalogue.h"
#include "run/plan/edited_model.h"
#include "run/plan/model_choice.h"
#include "run/train_dir/recorded_classes.h"
#include "run/train_dir/run_record.h"

namespace tic {
namespace {

constexpr size_t kNamesShown = 3;

using Record = std::optional<RunRecord>;  // Of the run that made a checkpoint.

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
  if (is_exact || pretrained.is_imported) {  // The import has checked all but a missing head.
    log_info("Recognised {} in the checkpoint", model->name);
  } else {
    log_warning("No model fits the checkpoint exactly. Taking the closest, {}", model->name);
  }
  return *model;
}

// Fine-tuning adapts weights to another input. As they are, they would give wrong answers.
void check_input(const Pretrained& pretrained, const Model& model, CheckpointUse use) {
  if (pretrained.input_mismatch.empty()) return;
  const InputChoices& nearest = pretrained.input;
  if (use == CheckpointUse::kAsTrained) {
    fail("{}. Say with flags how to prepare pictures. The nearest are --preprocessing_name={}{}",
         pretrained.input_mismatch,
         nearest.preprocessing_name.empty() ? model.preprocessing : nearest.preprocessing_name,
         as_flags(nearest.changes));
  }
  log_warning("{}. Fine-tuning goes on with the nearest preprocessing", pretrained.input_mismatch);
}

void check_classifies(const Pretrained& pretrained, CheckpointUse use) {
  if (!pretrained.is_regression || use == CheckpointUse::kToFineTune) return;
  fail(
      "{} was trained for regression, so it has no classes to score or predict. Fine-tune it, or "
      "if it is a classifier, correct problem_type in its config.json",
      pretrained.checkpoint.prefix().string());
}

// They may be a head, or a scaling of the input, without which the answers would be wrong.
void check_wrappers_tensors(const Pretrained& pretrained, CheckpointUse use) {
  if (pretrained.wrappers_tensors.empty()) return;
  const std::string finding = fmt::format("{} has tensors outside the prefix of its network: {}",
                                          pretrained.checkpoint.prefix().string(),
                                          list_briefly(pretrained.wrappers_tensors));
  if (use == CheckpointUse::kAsTrained) {
    fail("{}. Fine-tune the network, or if they do not change its answers, save it without them",
         finding);
  }
  log_warning("{}. Fine-tuning leaves them out", finding);
}

// Slim has one range for each tensor of weights, which ruins small MobileNets.
void log_if_quantized_by_slim(const CheckpointReader& checkpoint) {
  const auto is_range = [](const auto& tensor) {
    return tensor.first.ends_with("/weights_quant/max");
  };
  if (std::ranges::none_of(checkpoint.types(), is_range)) return;
  log_info(
      "{} is from Slim's quantized training. Its weights are taken, and its ranges are not used. "
      "`export --quantize=int8` calibrates new ones",
      checkpoint.prefix().string());
}

template <typename Visit>
void for_each_setting(const Visit& visit) {
  visit(&PreprocessingChanges::interpolation);
  visit(&PreprocessingChanges::crop);
  visit(&PreprocessingChanges::crop_mode);
  visit(&PreprocessingChanges::crop_fraction);
  visit(&PreprocessingChanges::mean);
  visit(&PreprocessingChanges::deviation);
}

// A preprocessing that is asked for by name has its own scaling and framing. But to repeat the name
// that a run has recorded asks for nothing new.
void replace_preprocessing(Pretrained& pretrained, const std::string& name,
                           const PreprocessingChanges& given) {
  InputChoices& input = pretrained.input;
  if (!pretrained.is_imported && name == input.preprocessing_name) return;
  PreprocessingChanges dropped = std::exchange(input.changes, {});
  if (!pretrained.is_imported) {
    std::swap(input.changes.interpolation, dropped.interpolation);
    std::swap(input.changes.crop, dropped.crop);
  }
  for_each_setting([&]<typename Value>(Value PreprocessingChanges::* setting) {
    if (given.*setting != Value()) dropped.*setting = Value();
  });
  if (dropped != PreprocessingChanges()) {
    log_warning("{} preprocessing replaces the checkpoint's own{}", name, as_flags(dropped));
  }
  input.preprocessing_name = name;
  pretrained.input_mismatch.clear();
}

// Fills in what the options leave open.
void take_input(const InputChoices& input, CommonOptions& options) {
  if (options.preprocessing_name.empty()) options.preprocessing_name = input.preprocessing_name;
  if (!options.image_size) options.image_size = input.image_size;
  PreprocessingChanges taken;
  for_each_setting([&]<typename Value>(Value PreprocessingChanges::* setting) {
    if (options.preprocessing_changes.*setting != Value()) return;
    options.preprocessing_changes.*setting = taken.*setting = input.changes.*setting;
  });
  if (taken != PreprocessingChanges()) log_info("Taking the checkpoint's own{}", as_flags(taken));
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

InputChoices input_of(const Pretrained& pretrained, const Record& record, const Model& model,
                      bool keeps_defaults) {
  if (pretrained.is_imported) return pretrained.input;
  // A model file may take its trunk from a run of any name.
  const bool is_built_in = model.file == nullptr;
  if (record && (!is_built_in || record->value_of("model_name") == model.name)) {
    return recorded_input(*record);
  }
  if (is_built_in && keeps_defaults) return {};
  return input_of_slims_download(pretrained.checkpoint.prefix()).value_or(InputChoices());
}

// The flags win over a model file, and that over a checkpoint which it only starts from.
void choose_input(Pretrained& pretrained, const ModelFile* new_file, CommonOptions& options,
                  CheckpointUse use) {
  std::string asked_for = options.preprocessing_name;
  if (new_file != nullptr) {
    if (asked_for.empty()) asked_for = new_file->preprocessing;
    if (new_file->image_size) pretrained.input.image_size = new_file->image_size;
  }
  if (!asked_for.empty())
    replace_preprocessing(pretrained, asked_for, options.preprocessing_changes);
  check_input(pretrained, model_of(options), use);
  take_input(pretrained.input, options);
}

// A run of ours has recorded what its heads are.
void find_binary_heads(const Model& model, const Record& record, Pretrained& pretrained) {
  if (record && record->format_version > 0) return;
  const std::vector<int> classes = stored_sizes(model, pretrained.checkpoint.types()).classes;
  for (size_t head = 0; head < classes.size(); ++head) {
    if (classes[head] == 1 && !model.heads()[head].logits_bias.has_background)
      pretrained.binary_heads.push_back(head);
  }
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
    const bool is_binary = std::ranges::count(pretrained.binary_heads, head) > 0;
    if (is_binary && names.size() == 2) continue;
    // transformers gives that name where it was given none.
    if (names.size() != stored.classes[head] || (is_binary && names.front() == "LABEL_0"))
      names.clear();
  }
}

// The Object Detection API's checkpoints have no names of their own.
void add_names_of_label_map(const Model& model, const DatasetOptions& options,
                            Pretrained& pretrained) {
  if (model.file == nullptr || !pretrained.class_names.front().empty()) return;
  const std::string& path =
      options.label_map_path.empty() ? model.file->label_map_path : options.label_map_path;
  if (!is_file(path)) return;
  const int classes = stored_sizes(model, pretrained.checkpoint.types()).classes.front();
  std::vector<std::string> names = with_unused_classes(read_label_map(path).names, classes);
  if (std::ssize(names) == classes) pretrained.class_names.front() = std::move(names);
}

// Whether a classifier's weights would become part of another kind of model.
bool is_for_a_trunk(const CommonOptions& options, CheckpointUse use) {
  return use == CheckpointUse::kToFineTune && options.file_model != nullptr &&
         !options.file_model->file->trunk_prefix.empty();
}

// Of how its pictures were prepared, only the scaling still holds.
void take_as_trunk(const Model& model, Pretrained& pretrained) {
  pretrained.checkpoint = under_the_models_names(pretrained.checkpoint, model);
  const InputChoices& input = pretrained.input;
  const Preprocessing& usual = find_preprocessing(model.preprocessing);
  const Preprocessing own = changed(
      input.preprocessing_name.empty() ? usual : preprocessing_named(input.preprocessing_name),
      {.mean = input.changes.mean, .deviation = input.changes.deviation});
  pretrained.input = {.changes = changes_of_scaling(usual, own)};
  pretrained.input_mismatch.clear();
}

// Labels are read, and logits are scored, as the checkpoint's heads were trained.
void take_kinds_of_heads(const Pretrained& pretrained, const Record& record, const Model& model,
                         DatasetOptions& options) {
  const bool is_recorded = record && record->format_version > 0;
  if (!is_recorded && !pretrained.is_multi_label) return;
  options.head_multi_label.resize(model.heads().size());
  for (size_t head = 0; head < model.heads().size(); ++head) {
    if (std::ranges::count(pretrained.binary_heads, head) > 0) continue;  // It takes either kind.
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

void inherit_levels(const LevelOptions& recorded, LevelOptions& levels) {
  if (!levels.range) levels.range = recorded.range;
  if (!levels.composite_alpha) levels.composite_alpha = recorded.composite_alpha;
}

}  // namespace

Pretrained open_checkpoint(const std::string& checkpoint_path, CommonOptions& options,
                           CheckpointUse use) {
  // These fail now, rather than after a download.
  if (use == CheckpointUse::kToFineTune || !options.pipeline_config_path.empty()) {
    use_given_model_file(options);
  }
  const bool is_named = !options.model_name.empty();
  if (is_named && options.model_file.empty() && options.file_model == nullptr)
    find_model(options.model_name);

  Pretrained pretrained = open_pretrained(checkpoint_path, use, is_for_a_trunk(options, use));
  check_wrappers_tensors(pretrained, use);
  check_classifies(pretrained, use);
  log_if_quantized_by_slim(pretrained.checkpoint);
  const Record record = record_beside(pretrained.checkpoint.prefix());
  const bool is_runs_copy = use_copy_beside(pretrained.checkpoint, record, options);
  use_given_model_file(options);
  if (options.model_name.empty()) options.model_name = recognised_model(pretrained).name;

  const Model& model = model_of(options);
  const bool is_as_trained = use == CheckpointUse::kAsTrained;
  if (is_as_trained && model.file != nullptr) {
    compare_with_trained_model(*model.file, pretrained.checkpoint.prefix(), record);
  }
  pretrained.input = input_of(pretrained, record, model, is_named && !is_as_trained);
  if (is_for_a_trunk(options, use)) take_as_trunk(model, pretrained);
  const bool was_trained_with_file =
      is_runs_copy || (is_as_trained && record && !record->model_identity.empty());
  if (was_trained_with_file && model.file != nullptr && !options.image_size) {
    log_if_size_is_kept(*model.file, pretrained.input.image_size);
  }
  choose_input(pretrained, was_trained_with_file ? nullptr : model.file.get(), options, use);
  pretrained.checkpoint = with_positions_for(options.image_size.value_or(model.default_image_size),
                                             pretrained.checkpoint);
  if (is_as_trained && record && !pretrained.is_imported) {
    inherit_levels(recorded_levels(*record), options.levels);
  }
  if (model.file == nullptr) warn_if_published_otherwise(pretrained, options);
  find_binary_heads(model, record, pretrained);
  add_class_names(model, pretrained);
  if (is_as_trained) {
    add_names_of_label_map(model, options.dataset, pretrained);
    take_kinds_of_heads(pretrained, record, model, options.dataset);
  }
  return pretrained;
}

CheckpointReader under_the_models_names(const CheckpointReader& checkpoint, const Model& model) {
  const std::string prefix = model.file != nullptr ? model.file->trunk_prefix : "";
  const auto has_prefix = [&](const std::string& name) { return name.starts_with(prefix); };
  if (std::ranges::any_of(std::views::keys(checkpoint.types()), has_prefix)) return checkpoint;
  // The plain names stay, so that a message can say which model they are of.
  StoredTypes types = checkpoint.types();
  for (const auto& [name, type] : checkpoint.types()) types[prefix + name] = type;
  const auto read = [checkpoint, prefix](const std::string& name) {
    return checkpoint.read(name.starts_with(prefix) ? name.substr(prefix.size()) : name);
  };
  return {checkpoint.prefix(), {types, read}};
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
