#include "run/plan/run_plan.h"

#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "data/datasets/choose_levels.h"
#include "data/datasets/shared_dataset.h"
#include "distributed/collectives.h"
#include "io/checkpoints/checkpoint_state.h"
#include "io/downloads/hub.h"
#include "run/flags/flag_file.h"
#include "run/options/config_settings.h"
#include "run/options/shared_flags.h"
#include "run/options/worker_flags.h"
#include "run/plan/cached_features.h"
#include "run/plan/choices.h"
#include "run/plan/model_choice.h"
#include "run/plan/model_recipes.h"
#include "run/plan/recipe_batch.h"
#include "run/plan/run_length.h"
#include "run/plan/run_settings.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/metrics_file.h"
#include "run/train_dir/train_dir_names.h"

namespace tic {
namespace {

// The record of a job that died before saving any weights is ignored.
std::optional<RunRecord> record_of_weights_in(const fs::path& train_dir, bool has_resume_point) {
  if (train_dir.empty()) return std::nullopt;
  const bool has_weights = has_resume_point || latest_checkpoint(train_dir / kBestFolder);
  return has_weights ? record_in(train_dir) : std::nullopt;
}

// Slim's scripts give the train_dir itself, which names no checkpoint in particular.
std::optional<fs::path> own_checkpoint_named_by(const Settings& given, const fs::path& train_dir) {
  const Setting* setting = given.find("checkpoint_path");
  if (setting == nullptr || setting->source != Source::kUser || setting->value.empty()) {
    return std::nullopt;
  }
  const fs::path path = expand_home(setting->value);
  std::error_code if_absent;
  const auto is_the_runs = [&](const fs::path& folder) {
    return fs::equivalent(folder, train_dir, if_absent) ||
           fs::equivalent(folder, train_dir / kBestFolder, if_absent);
  };
  if (fs::equivalent(path, train_dir, if_absent)) return std::nullopt;
  if (!is_the_runs(is_folder(path) ? path : fs::absolute(path).parent_path())) return std::nullopt;
  try {
    return find_checkpoint(path);
  } catch (const Error&) {
    return std::nullopt;  // A resume ignores it, and a start reports it.
  }
}

// Steps taken there would replace the best checkpoint, whatever they score.
void refuse_best_folder(const fs::path& train_dir) {
  if (!is_folder(train_dir)) return;
  const fs::path folder = fs::canonical(train_dir);
  if (folder.filename() != kBestFolder || !latest_checkpoint(folder)) return;
  if (!is_file(folder.parent_path() / kValidationFile)) return;
  fail_usage(
      "--train_dir={} holds a run's best checkpoint. Give the folder above it to resume that run, "
      "or give this one as --checkpoint_path, with a new --train_dir",
      train_dir.string());
}

// Sends only the fields that resolve_settings reads.
EarlierRun broadcast_earlier_run(const Cluster& cluster, EarlierRun earlier) {
  bool has_record = earlier.record.has_value();
  broadcast_from_chief(cluster, has_record);
  broadcast_from_chief(cluster, earlier.has_resume_point);
  if (!has_record) return earlier;
  RunRecord& record = cluster.is_chief() ? *earlier.record : earlier.record.emplace();
  record.set = broadcast_settings(cluster, record.set);
  broadcast_from_chief(cluster, record.format_version);
  broadcast_from_chief(cluster, record.recipe);
  broadcast_from_chief(cluster, record.has_unknown_recipe);
  return earlier;
}

// With the commit that the run began from, so that its flags.txt repeats it once a branch has
// moved.
std::string checkpoint_path_to_record(const std::string& given, const WeightSource& source) {
  if (source.resumed) {
    const std::string first = source.record ? source.record->value_of("checkpoint_path") : "";
    return first.starts_with(kHubScheme) ? first : given;
  }
  const bool has_commit = source.weights && !source.weights->hub_commit.empty();
  return has_commit ? source.weights->hub_commit : given;
}

RunRecord record_of(const RunRequest& request, TrainOptions chosen, double hold_out_fraction) {
  TrainOptions set = options_from(request.settings, train_flags);
  if (chosen.common.file_model != nullptr) set.common.model_name.clear();  // It would be ignored.
  if (!set.num_epochs) set.min_number_of_steps.reset();
  std::string& checkpoint_path = set.fine_tuning.checkpoint_path;
  checkpoint_path = checkpoint_path_to_record(checkpoint_path, request.weight_source);
  chosen.fine_tuning.checkpoint_path = checkpoint_path;
  chosen.common.dataset.validation_fraction = hold_out_fraction;
  const std::optional<Precision> precision = chosen.common.devices.precision;
  const std::optional<RunRecord>& before = request.weight_source.record;
  return {.folder = chosen.train_dir,
          .set = Settings::of(train_flags(set), Source::kRecord),
          .chosen = Settings::of(train_flags(chosen), Source::kRecord),
          .recipe = before && before->format_version > 0 ? before->recipe
                                                         : request.settings.value_of("recipe"),
          .precision = precision ? std::string(name_of(*precision)) : "",
          .folds = chosen.fold ? chosen.fold->count : 0};
}

// Adds what the earlier record knew, and notes what has changed since.
void compare_with(const RunRecord& before, RunPlan& plan) {
  RunRecord& record = plan.description.record;
  record.earlier_flags = before.earlier_flags;
  record.has_unknown_recipe = before.has_unknown_recipe;
  if (before.format_version == 0) return;
  plan.changed = changed_settings(before, record);
  std::string line = fmt::format("{}:", plan.start.step);
  for (const Setting& setting : plan.changed) line += " " + as_line_of_flag_file(setting);
  if (!plan.changed.empty()) record.earlier_flags.push_back(line);

  const DataSummary& was = before.data;
  DataSummary& is = record.data;
  if (is.validation_id == 0) is.validation_id = was.validation_id;
  if (was.examples && (was.examples != is.examples ||
                       (was.training_id != 0 && was.training_id != is.training_id))) {
    plan.examples_before = was.examples;
  }
  plan.has_new_validation = was.validation_id != 0 && was.validation_id != is.validation_id;
  const bool scores_afresh = plan.examples_before || plan.has_new_validation ||
                             plan.switches_quantization || before.has_other_model_than(record);
  is.since_step = scores_afresh ? plan.start.step : was.since_step;
}

void describe_run(const RunRequest& request, RunPlan& plan) {
  const DatasetInfo& info = plan.data.training->info();
  RunDescription& run = plan.description;
  run = {.record = record_of(request, plan.options, info.hold_out_fraction),
         .model = plan.step.spec.model,
         .history = std::move(plan.data.history)};
  if (const ModelFile* file = run.model->file.get()) {
    run.record.model_identity = file->identity;
    run.copy_of_model_file = copy_for_a_run(*file, plan.step.spec.image_size);
  }
  for (const TargetInfo& target : info.targets) run.class_names.push_back(target.class_names);
  for (size_t head = 0; head < info.targets.size(); ++head) {
    if (plan.step.spec.is_multi_label(head)) run.record.multi_label_heads.insert(head);
  }
  run.record.data = {.examples = plan.data.training->size(),
                     .training_id = plan.data.training_id,
                     .validation_id = plan.data.validation_id,
                     .has_history = !run.history.empty()};
  if (request.weight_source.record) compare_with(*request.weight_source.record, plan);
}

// Validation is decoded with the levels that are chosen from the training split.
void settle_levels(const Cluster& cluster, LevelOptions& levels, TrainingData& data) {
  if (cluster.is_chief()) levels = choose_levels(levels, *data.training);
  broadcast_from_chief(cluster, levels);
  data.training = with_levels(std::move(data.training), levels.mapping());
  for (std::unique_ptr<Dataset>* other : {&data.validation, &data.whole}) {
    if (*other != nullptr) *other = with_levels(std::move(*other), levels.mapping());
  }
}

// Only the chief has the record.
void keep_precision(const WeightSource& source, DeviceOptions& devices, const Cluster& cluster) {
  std::string name = source.resumed && source.record ? source.record->precision : "";
  devices.resumes = source.resumed.has_value();
  broadcast_from_chief(cluster, name);
  broadcast_from_chief(cluster, devices.resumes);
  for (const Precision precision : {Precision::kFloat32, Precision::kBfloat16}) {
    if (name == name_of(precision)) devices.earlier_precision = precision;
  }
}

}  // namespace

RunRequest request_run(const Settings& given, const Cluster& cluster) {
  const std::string train_dir = options_from(given, train_flags).train_dir;
  if (cluster.is_chief()) refuse_best_folder(train_dir);
  RunRequest request;
  std::optional<ResumePoint> resumed;
  EarlierRun earlier;
  if (cluster.is_chief()) {
    resumed = find_resume_point(train_dir);
    earlier = {record_of_weights_in(train_dir, resumed.has_value()), resumed.has_value()};
    request.checkpoint_to_keep = own_checkpoint_named_by(given, train_dir);
  }
  if (resumed && given.has("checkpoint_path") &&
      given.find("checkpoint_path")->source == Source::kUser) {
    log_info(
        "Ignoring --checkpoint_path because a checkpoint already exists in {}. To start from it, "
        "choose a new --train_dir",
        train_dir);
  }
  const EarlierRun known_to_all = broadcast_earlier_run(cluster, earlier);
  request.settings = resolve_settings(given, known_to_all);
  request.kept = kept_settings(request.settings, given);
  TrainOptions& options = request.options = options_from(request.settings, train_flags);
  check_replicas(options.replicas, find_launch());

  Settings fitted = given;
  if (cluster.is_chief()) take_weights_of_named_model(request.settings, options, fitted);
  if (cluster.is_chief()) require_configs_checkpoint(request.settings);
  request.weight_source = open_weight_source(options, resumed, cluster);
  add_flags_of_family(options.common, fitted);
  request.settings = resolve_settings(fitted, known_to_all);
  const CommonOptions with_checkpoints_choices = options.common;
  options = options_from(request.settings, train_flags);
  options.common = with_checkpoints_choices;
  request.weight_source.record = std::move(earlier.record);
  keep_precision(request.weight_source, options.common.devices, cluster);
  options.common = with_workers_choices_made(cluster, options.common, "train_image_size");
  require_recipes_batch(request.settings, request.weight_source.record, options);
  divide_global_batch(options);
  check_cached_features(options, request.weight_source, cluster);
  make_optimizer(options.optimizer);  // Fails before the slow reading of the data.
  options.optimizer.epsilon = options.optimizer.chosen_epsilon();
  return request;
}

RunPlan plan_run(const RunRequest& request, const Cluster& cluster) {
  TrainOptions options = request.options;
  TrainingData data = open_training_data(options, request.weight_source, cluster);
  settle_levels(cluster, options.common.levels, data);
  const Dataset& training = *data.training;

  Progress start;
  bool resumes = request.weight_source.resumed.has_value();
  bool switches_quantization = false;
  if (resumes) {
    const CheckpointReader& checkpoint = request.weight_source.weights->checkpoint;
    start = progress_of(checkpoint, options.global_batch());
    switches_quantization = has_learned_ranges(checkpoint) != options.step.quantizes();
  }
  broadcast_from_chief(cluster, switches_quantization);
  broadcast_from_chief(cluster, resumes);
  broadcast_from_chief(cluster, start);
  Schedule schedule(options.schedule, run_length_of(options, training.size()));
  const std::optional<int64_t> last = last_step(options, training.size(), start);
  const bool ends_by_steps = last && last == options.max_number_of_steps;
  options.max_number_of_steps = last;

  StepSettings step = plan_step(options, training.info(), &training);
  std::vector<ModelVariable> variables = variables_of(step.spec, options.initialization);
  RunPlan plan{.options = std::move(options),
               .flag_of_length = ends_by_steps ? "--max_number_of_steps" : "--num_epochs",
               .data = std::move(data),
               .step = std::move(step),
               .variables = std::move(variables),
               .schedule = std::move(schedule),
               .start = start,
               .resumes = resumes,
               .switches_quantization = switches_quantization};
  if (cluster.is_chief()) describe_run(request, plan);
  return plan;
}

}  // namespace tic
