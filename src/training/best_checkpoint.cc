#include "training/best_checkpoint.h"

#include <utility>

#include "base/file_failure.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/shared_dataset.h"
#include "inference/inference.h"
#include "inference/scoring.h"
#include "io/checkpoints/checkpoint_state.h"
#include "run/options/shared_flags.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/run_settings.h"
#include "run/train_dir/best_score.h"
#include "run/train_dir/run_description.h"
#include "run/train_dir/train_dir.h"
#include "run/train_dir/train_dir_names.h"
#include "runtime/failure.h"

namespace tic {
namespace {

// The model and its input are the checkpoint's own, which a resume may have changed since.
CommonOptions options_to_score(const fs::path& folder, const CommonOptions& of_job) {
  const std::optional<RunRecord> record = record_in(folder);
  CommonOptions options = record ? options_from(record->set, train_flags).common : CommonOptions();
  options.pipeline_config_path.clear();  // The folder may have moved, with its copy.
  options.dataset = of_job.dataset;
  options.dataset.max_bad_examples = kAnyNumberOfBadExamples;
  options.batch_size = of_job.batch_size;
  options.preprocessing_threads = of_job.preprocessing_threads;
  options.devices = {.threads = of_job.devices.threads};
  return options;
}

std::pair<std::unique_ptr<Evaluation>, Progress> evaluate_best(
    const fs::path& folder, const RunPlan& plan, Device& device,
    std::set<int64_t>& reported_bad_examples) {
  const Dataset& split = *plan.data.validation;
  CommonOptions options = options_to_score(folder, plan.options.common);
  const Pretrained best = open_checkpoint(folder, options);
  options = with_choices_made(options, "train_image_size");
  const ModelSpec spec =
      fit_to_checkpoint(inference_spec_for(options, split.info()), best.checkpoint);
  if (spec.heads() != split.info().targets.size()) fail("it has other heads");
  if (!plan.step.task->scores_alike(*spec.model, *plan.step.spec.model)) {
    fail("it has other post-processing than the steps to come");
  }
  if (spec.is_int8 != plan.options.step.quantizes()) {
    fail("it was trained {} --quantize_delay, unlike the steps to come",
         spec.is_int8 ? "with" : "without");
  }

  std::unique_ptr<Evaluation> evaluation = plan.step.task->start_evaluation(
      spec, match_classes(options.dataset, split.info(), best.class_names, spec));
  Evaluator evaluator(spec, best.checkpoint, uses_averages(*spec.model, best.checkpoint), device);
  const Cluster alone;
  const auto as_best_takes_it = with_levels(split.share(), options.levels.mapping());
  score({.options = options,
         .dataset = *as_best_takes_it,
         .cluster = alone,
         .reported_bad_examples = &reported_bad_examples},
        on_one_device(evaluator), *evaluation);
  return {std::move(evaluation), progress_of(best.checkpoint, plan.options.global_batch())};
}

// Another length leaves the steps as they were, unless the rate's decay spans the run.
bool takes_the_same_steps(const RunRecord& before, const RunPlan& plan) {
  Settings changed = changed_settings(before, plan.description.record);
  if (!plan.schedule.spans_the_run()) {
    for (const char* length : {"max_number_of_steps", "min_number_of_steps", "num_epochs"}) {
      changed.erase(length);
    }
  }
  return changed.empty();
}

}  // namespace

CheckpointScore score_of(const Evaluation& evaluation, const RunPlan& plan, Progress progress) {
  CheckpointScore score{
      .step = progress.step,
      .epoch = static_cast<double>(progress.position) / plan.data.training->size(),
      .loss = evaluation.metrics().front().loss(),
      .examples = evaluation.examples(),
      .bad_examples = evaluation.bad_examples,
      .split_id = plan.data.validation_id};
  score.set_score(overall_score(evaluation.metrics()));
  return score;
}

BestCheckpoint::BestCheckpoint(const RunPlan& plan, Trainer& trainer,
                               std::set<int64_t>& reported_bad_examples)
    : plan_(plan),
      trainer_(trainer),
      reported_bad_examples_(reported_bad_examples),
      train_dir_(plan.options.train_dir) {
  if (train_dir_.empty() || !latest_checkpoint(folder())) return;
  const std::optional<CheckpointScore> stored = read_best_score(train_dir_);
  score_ = stored;
  const bool rotation_has_changed = plan.changed.has("exif_rotation");
  const RunRecord& now = plan.description.record;
  std::optional<RunRecord> record = stored ? record_in(folder()) : std::nullopt;
  const bool has_other_model = record && record->has_other_model_than(now);
  const bool takes_steps_of_other_kind = (plan.switches_quantization || has_other_model) &&
                                         plan.options.max_number_of_steps != plan.start.step;
  if (!stored || stored->split_id != plan.data.validation_id || rotation_has_changed ||
      takes_steps_of_other_kind)
    score_again();
  score_has_changed_ =
      stored && score_ && (stored->examples != score_->examples || stored->value != score_->value);

  if (!score_) return;
  if (!record) record = record_in(folder());
  is_being_replayed_ = record && !record->has_other_model_than(now) &&
                       score_->step > plan.start.step && takes_the_same_steps(*record, plan) &&
                       record->data.training_id == now.data.training_id;
}

fs::path BestCheckpoint::folder() const { return train_dir_ / kBestFolder; }

void BestCheckpoint::score_again() {
  log_info("Scoring {} on the validation split as it is now", folder().string());
  score_.reset();
  trainer_.on_each_clone([&](int clone, Device& device) {
    if (clone != 0) return;
    try {
      auto [evaluation, progress] = evaluate_best(folder(), plan_, device, reported_bad_examples_);
      score_ = score_of(*evaluation, plan_, progress);
      unwritten_ = std::move(evaluation);
    } catch (const FileFailure&) {
      throw;
    } catch (const DeviceFailure&) {
      throw;
    } catch (const DoesNotFit&) {
      throw;
    } catch (const Error& error) {
      why_unscored_ = error.what();
    }
  });
}

void BestCheckpoint::open(const fs::path& train_dir) {
  train_dir_ = train_dir;
  if (why_unscored_) set_aside();
  if (!score_) return;
  store_data_of(plan_.description, folder());
  if (!unwritten_) return;
  log_info("{} holds step {}, which scores {:.4f} on {}", folder().string(), score_->step,
           score_->value, count_of(score_->examples, "picture"));
  write_scores(*std::exchange(unwritten_, nullptr), *score_);
}

// A checkpoint that cannot be scored may still be the better one, so it is renamed, not replaced.
void BestCheckpoint::set_aside() {
  fs::path aside;
  for (int number = 1; aside.empty() || fs::exists(aside); ++number) {
    aside = train_dir_ / fmt::format("{}.earlier-{}", kBestFolder, number);
  }
  fs::rename(folder(), aside);
  log_warning("{} is now {}, as it cannot be scored on this data: {}", folder().string(),
              aside.string(), *std::exchange(why_unscored_, std::nullopt));
}

bool BestCheckpoint::save_if_better(const Evaluation& evaluation, Progress progress) {
  const CheckpointScore candidate = score_of(evaluation, plan_, progress);
  if (score_ &&
      score_->examples != candidate.examples) {  // Pictures have gone since the job began.
    score_again();
    open(train_dir_);
  }
  if (!candidate.beats(score_)) return false;

  const Activity activity("saving the best checkpoint");
  try {
    // With no best yet, the checkpoint must never be there without its flags. With one, its own
    // flags must stay until the new one is safe.
    make_folders(folder());
    if (!score_) store(plan_.description, folder());
    save_as_best(train_dir_, trainer_.download(), progress);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::kFailed) throw;
    log_warning("Step {} was not kept as the best: {}", progress.step, error.what());
    return false;
  }
  const bool needs_flags = std::exchange(score_, candidate).has_value();
  try {
    if (needs_flags) store(plan_.description, folder());
  } catch (const Error& error) {
    log_warning("{} keeps the flags of an earlier step for now: {}", folder().string(),
                error.what());
  }
  write_scores(evaluation, candidate);
  return true;
}

// The checkpoint is safe without these, and the next job makes them again.
void BestCheckpoint::write_scores(const Evaluation& evaluation,
                                  const CheckpointScore& score) const {
  const auto attempt = [&](const std::function<void()>& write) {
    try {
      write();
    } catch (const Error& error) {
      log_warning("{} lacks some of its scores: {}", folder().string(), error.what());
    }
  };
  attempt(
      [&] { evaluation.write_files(folder() / kEvalFolder, *plan_.data.validation, score.step); });
  attempt([&] { write_best_score(train_dir_, score); });
}

}  // namespace tic
