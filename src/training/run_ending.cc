#include "training/run_ending.h"

#include "base/log.h"
#include "base/text.h"
#include "run/plan/run_classes.h"
#include "run/plan/run_plan.h"
#include "run/train_dir/train_dir_names.h"
#include "runtime/failure.h"
#include "training/training_input.h"
#include "training/training_loop.h"

namespace tic {
namespace {

std::string what_is_saved(const fs::path& train_dir, const std::string& lead_in) {
  const std::optional<fs::path> saved = latest_checkpoint(train_dir);
  return saved ? lead_in + saved->string() : "No checkpoint was saved yet";
}

// Only the chief can add what is saved to an error.
std::optional<int> run_chiefs_steps(const TrainingRun& run, Progress& progress) {
  const fs::path& train_dir = run.folder->path();
  try {
    return run_steps(run, progress);
  } catch (const DeviceFailure& failure) {
    throw Error(
        failure.status(),
        fmt::format("after step {}, {}. `doctor` tests the devices. {}", progress.step,
                    failure.what(), what_is_saved(train_dir, "The same command resumes from ")));
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}. {}", error.what(),
                                            what_is_saved(train_dir, "The latest checkpoint is ")));
  }
}

TrainResult result_of(const RunPlan& plan, const fs::path& train_dir,
                      std::optional<Validator>& validator) {
  if (!validator || !validator->best().score()) return {train_dir};
  const CheckpointScore& best = *validator->best().score();
  const Task& task = *plan.step.task;
  return {train_dir,
          fmt::format("The best validation {} is {:.4f}, at step {}. That checkpoint is in {}. "
                      "It was scored on {}",
                      in_words(best.score().name), best.value, best.step,
                      (train_dir / kBestFolder).string(),
                      task.describe_sample(best.score(), best.examples, best.bad_examples))};
}

void log_finish(const TrainingRun& run, Progress progress) {
  const bool has_best = run.validator && run.validator->best().score();
  if (run.validator && run.validator->should_stop_early()) {
    log_info("Stopping early at step {}, after {} with no new best", progress.step,
             count_of(run.validator->validations_since_best(), "validation"));
  }
  const fs::path to_score = has_best ? run.folder->path() / kBestFolder : run.folder->path();
  log_info("Finished training! It took {}. To score it: eval --checkpoint_path={}",
           format_duration(run.since_launch.seconds()), shell_quoted(to_score.string()));
}

}  // namespace

TrainResult run_to_the_end(const TrainingRun& run) {
  Progress progress = run.plan.start;
  const std::optional<int> signal =
      run.cluster.is_chief() ? run_chiefs_steps(run, progress) : run_steps(run, progress);
  log_bad_examples(run.input);
  if (run.cluster.is_chief() && is_finished(run.plan.options, run.validator, progress)) {
    if (!run.plan.options.fold) log_finish(run, progress);
    TrainResult result = result_of(run.plan, run.folder->path(), run.validator);
    result.is_finished = true;
    return result;
  }
  if (run.cluster.is_chief()) {
    log_info("Stopped after step {}, {}. To resume: {}", progress.step,
             signal ? fmt::format("on signal {}", *signal) : "as --max_train_secs is up",
             run.plan.options.fold
                 ? "cross_validate " + flags_to_resume(run.folder->path().parent_path())
                 : flags_to_resume(run.folder->path()));
  }
  if (signal && !is_finished(run.plan.options, run.validator, progress)) {
    throw StoppedBySignal{*signal};
  }
  return run.cluster.is_chief() ? result_of(run.plan, run.folder->path(), run.validator)
                                : TrainResult();
}

TrainResult leave_finished(const RunRequest& request, const RunPlan& plan, RunFolder& folder,
                           std::optional<Validator>& validator) {
  const fs::path train_dir = plan.options.train_dir;
  const std::string_view limit = validator && validator->should_stop_early()
                                     ? "--early_stopping_patience"
                                     : plan.flag_of_length;
  if (plan.examples_before) {
    const int64_t examples = plan.data.training->size();
    const double epochs = static_cast<double>(plan.start.position) / examples;
    const std::string change =
        examples == *plan.examples_before
            ? "some labels or pictures are not the same"
            : fmt::format("it has {} to train on, and had {}", count_of(examples, "example"),
                          with_commas(*plan.examples_before));
    fail(
        "the data has changed since the run in {} finished at step {}, now {:.1f} epochs: {}. "
        "Train again in a new --train_dir. If you have only added pictures, you can instead raise "
        "{} past that, which goes on at the schedule's late rate, or start a new run from these "
        "weights:\n  {}",
        train_dir.string(), plan.start.step, epochs, change, limit,
        command_to_carry_weights_over(plan.options));
  }
  folder.update_finished(request, plan);
  if (validator) validator->best().open(train_dir);
  if (plan.has_new_validation || (validator && validator->best().score_has_changed())) {
    log_info(
        "The run is at step {} already, and only its validation split has changed. Raise {} to "
        "go on",
        plan.start.step, limit);
  } else {
    log_info("Nothing to do: the run is at step {} already. Raise {} to go on", plan.start.step,
             limit);
  }
  return result_of(plan, train_dir, validator);
}

}  // namespace tic
