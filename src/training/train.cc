#include "training/train.h"

#include <utility>

#include "base/folders.h"
#include "base/log.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "distributed/sharing.h"
#include "run/options/shared_flags.h"
#include "run/plan/run_classes.h"
#include "run/plan/run_plan.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/best_score.h"
#include "run/train_dir/train_dir_lock.h"
#include "run/train_dir/train_dir_names.h"
#include "runtime/failure.h"
#include "step/divergence.h"
#include "training/train_summary.h"
#include "training/training_input.h"
#include "training/training_loop.h"

namespace tic {
namespace {

std::string flags_to_resume(const fs::path& train_dir) {
  return "--train_dir=" + shell_quoted(train_dir.string());
}

// For a run whose folder was not there when it started.
fs::path claim_new_folder(const TrainOptions& options, std::optional<TrainDirLock>& lock) {
  fs::path train_dir = options.train_dir;
  if (train_dir.empty()) {
    train_dir = make_run_folder(options.common.model_name);
    log_info("Saving to {}. To resume: {}", train_dir.string(), flags_to_resume(train_dir));
  }
  lock.emplace(train_dir);
  if (latest_checkpoint(train_dir)) {
    fail("another job saved to {} while this one was starting. Start again to resume from there",
         train_dir.string());
  }
  return train_dir;
}

TrainDir::Options folder_options(const fs::path& train_dir, const RunRequest& request,
                                 const RunPlan& plan) {
  return {.folder = train_dir,
          .max_to_keep = plan.options.max_to_keep,
          .resumed = request.origin.resumed,
          .first_step = plan.start.step,
          .validates = plan.data.validation != nullptr,
          .checkpoint_to_keep = request.checkpoint_to_keep};
}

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

TrainResult result_of(const fs::path& train_dir, std::optional<Validator>& validator) {
  if (!validator || !validator->best().score()) return {train_dir};
  const CheckpointScore& best = *validator->best().score();
  return {train_dir,
          fmt::format(
              "The best validation accuracy is {:.4f}, at step {}. That checkpoint is in {}. "
              "It was scored on {}",
              best.accuracy, best.step, (train_dir / kBestFolder).string(), describe_sample(best))};
}

void log_finish(const TrainingRun& run, Progress progress) {
  const bool has_best = run.validator && run.validator->best().score();
  if (run.validator && run.validator->has_lost_patience()) {
    log_info("Stopping early at step {}, after {} with no new best", progress.step,
             count_of(run.validator->validations_since_best(), "validation"));
  }
  const fs::path to_score = has_best ? run.folder->path() / kBestFolder : run.folder->path();
  log_info("Finished training! It took {}. To score it: eval --checkpoint_path={}",
           format_duration(run.since_launch.seconds()), shell_quoted(to_score.string()));
}

TrainResult run_to_the_end(const TrainingRun& run) {
  Progress progress = run.plan.start;
  const std::optional<int> signal =
      run.cluster.is_chief() ? run_chiefs_steps(run, progress) : run_steps(run, progress);
  log_bad_examples(run.input);
  if (run.cluster.is_chief() && is_finished(run.plan.options, run.validator, progress)) {
    log_finish(run, progress);
    return result_of(run.folder->path(), run.validator);
  }
  if (run.cluster.is_chief()) {
    log_info("Stopped after step {}, {}. To resume: {}", progress.step,
             signal ? fmt::format("on signal {}", *signal) : "as --max_train_secs is up",
             flags_to_resume(run.folder->path()));
  }
  if (signal && !is_finished(run.plan.options, run.validator, progress))
    throw StoppedBySignal{*signal};
  return run.cluster.is_chief() ? result_of(run.folder->path(), run.validator) : TrainResult();
}

// For the chief, when the run that it would resume has reached its end. The record only learns
// where the data is, since nothing is trained with this job's flags.
TrainResult leave_finished(const RunRequest& request, const RunPlan& plan,
                           std::optional<Validator>& validator) {
  const fs::path train_dir = plan.options.train_dir;
  const std::string_view limit = validator && validator->has_lost_patience()
                                     ? "--early_stopping_patience"
                                     : plan.flag_of_length;
  if (plan.examples_before) {
    const int64_t examples = plan.data.training->size();
    const double epochs = static_cast<double>(plan.start.position) / examples;
    fail(
        "the data has changed since the run in {} finished at step {}, now {:.1f} epochs: it has "
        "{} to train on, and had {}. To train on it, raise {} past that. Or start a new run from "
        "these weights:\n  {}",
        train_dir.string(), plan.start.step, epochs, count_of(examples, "example"),
        with_commas(*plan.examples_before), limit, command_to_carry_weights_over(plan.options));
  }
  const TrainDir tidied(folder_options(train_dir, request, plan));
  store_data_of(plan.description, train_dir);
  if (validator) validator->best().adopt(train_dir);
  if (plan.has_new_validation || (validator && validator->best().has_another_score())) {
    log_info(
        "The run is at step {} already, and only its validation split has changed. Raise {} to "
        "go on",
        plan.start.step, limit);
  } else {
    log_info("Nothing to do: the run is at step {} already. Raise {} to go on", plan.start.step,
             limit);
  }
  return result_of(train_dir, validator);
}

void store_plan(const RunPlan& plan, const fs::path& train_dir) {
  RunDescription description = plan.description;
  description.record.chosen.add({"train_dir", fs::absolute(train_dir)});
  store(description, train_dir);
}

}  // namespace

TrainResult train(const Settings& given, const Cluster& cluster) {
  const Stopwatch since_launch;
  TrainOptions as_given = options_from(given, train_flags);
  Signals signals;
  Watchdog watchdog(as_given.common.devices.stall_timeout_secs);
  name_this_thread("main");
  const Activity activity("training");

  check_replicas(as_given.replicas, find_launch());
  check_same_flags(cluster, train_flags(as_given));
  std::optional<TrainDirLock> lock;
  if (cluster.is_chief() && is_folder(as_given.train_dir)) lock.emplace(as_given.train_dir);
  RunRequest request = request_run(given, cluster);
  // These two fail at once, where reading the data can take minutes.
  Optimizer optimizer = make_optimizer(request.options.optimizer);
  std::vector<CloneSite> sites = open_devices(request.options.common.devices, cluster);

  const RunPlan plan = plan_run(request, cluster);
  const TrainOptions& options = plan.options;
  const Placement placement =
      parse_placement(options.placement, options.common.devices.devices_per_clone, plan.variables);
  log_summary(plan, request.kept, sites, cluster);
  Communicator& communicator = *sites.front().communicator;
  Trainer trainer({plan.classifier, options.step, std::move(optimizer),
                   group_variables(plan.variables, plan.trained), placement},
                  std::move(sites));
  log_placement(options.common.devices, [&] { return trainer.placement(); });
  load_starting_weights(options, request.origin, plan.classifier, plan.data.training->info(),
                        trainer, cluster);
  request.origin.weights.reset();  // A V1 checkpoint is held in memory.
  check_starting_weights(trainer, plan.variables);

  std::optional<Validator> validator;
  if (plan.data.validation != nullptr) validator.emplace(plan, trainer, cluster);
  if (plan.resumes && is_finished(options, validator, plan.start)) {
    return cluster.is_chief() ? leave_finished(request, plan, validator) : TrainResult();
  }
  InputPipeline input = open_training_input(options, *plan.data.training, plan.start, cluster);

  // Nothing is written until all is known to work, so a mistaken command leaves no trace.
  cluster.meet();
  std::optional<TrainDir> folder;
  if (cluster.is_chief()) {
    const fs::path train_dir = lock ? fs::path(options.train_dir) : claim_new_folder(options, lock);
    log_changes(plan);
    folder.emplace(folder_options(train_dir, request, plan));
    store_plan(plan, train_dir);
    if (validator) validator->best().adopt(train_dir);
  }
  return run_to_the_end({plan, input, trainer, cluster, communicator, folder, validator, signals,
                         watchdog, since_launch});
}

}  // namespace tic
