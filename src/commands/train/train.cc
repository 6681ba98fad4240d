#include "commands/train/train.h"

#include <utility>

#include "base/activity.h"
#include "base/folders.h"
#include "base/log.h"
#include "base/text.h"
#include "cluster/sharing.h"
#include "commands/common/choices.h"
#include "commands/common/run_record.h"
#include "commands/common/worker_checks.h"
#include "commands/train/class_weights.h"
#include "commands/train/origin.h"
#include "commands/train/run_pace.h"
#include "commands/train/train_summary.h"
#include "commands/train/training_input.h"
#include "commands/train/training_loop.h"
#include "device/failure.h"
#include "training/divergence.h"
#include "training/train_dir_lock.h"
#include "training/train_dir_names.h"

namespace tic {
namespace {

// For a run whose folder was not there when it started.
void claim_new_folder(TrainOptions& options, std::optional<TrainDirLock>& lock) {
  if (options.train_dir.empty()) {
    options.train_dir = make_run_folder(options.common.model_name);
    log_info("Saving to {0}. To resume: --flagfile={0}/{1} --train_dir={0}", options.train_dir,
             kFlagsFile);
  }
  lock.emplace(options.train_dir);
  if (latest_checkpoint(options.train_dir)) {
    fail("another job saved to {} while this one was starting. Start again to resume from there",
         options.train_dir);
  }
}

TrainDir::Options folder_options(const TrainOptions& options, const Origin& origin, Progress start,
                                 bool validates) {
  return {.folder = options.train_dir,
          .max_to_keep = options.max_to_keep,
          .resumed = origin.resumed,
          .first_step = start.step,
          .validates = validates};
}

std::string what_is_saved(const fs::path& train_dir, const std::string& lead_in) {
  const std::optional<fs::path> saved = latest_checkpoint(train_dir);
  return saved ? lead_in + saved->string() : "No checkpoint was saved yet";
}

// Only the chief can add what is saved to an error.
std::optional<int> run_chiefs_steps(const TrainingRun& run, Progress& progress) {
  const std::string& train_dir = run.options.train_dir;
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

void log_finish(const TrainingRun& run, Progress progress) {
  fs::path to_score = run.options.train_dir;
  if (run.validator && run.validator->history().best_step >= 0) {
    const ValidationHistory& history = run.validator->history();
    to_score /= kBestFolder;
    if (run.validator->has_lost_patience()) {
      log_info("Stopping early at step {}, after {} with no new best", progress.step,
               count_of(history.since_best, "validation"));
    }
    log_info("The best validation accuracy is {:.4f}, at step {}. That checkpoint is in {}",
             history.best_accuracy, history.best_step, to_score.string());
  }
  log_info("Finished training! It took {}. To score it: eval --checkpoint_path={}",
           format_duration(run.since_launch.seconds()), to_score.string());
}

std::string_view flag_that_ended(const TrainOptions& given,
                                 const std::optional<Validator>& validator, Progress end) {
  if (validator && validator->has_lost_patience()) return "--early_stopping_patience";
  const bool is_at_limit = given.max_number_of_steps && end.step >= *given.max_number_of_steps;
  return is_at_limit ? "--max_number_of_steps" : "--num_epochs";
}

void run_to_the_end(const TrainingRun& run, Progress progress) {
  const std::string& train_dir = run.options.train_dir;
  const std::optional<int> signal =
      run.cluster.is_chief() ? run_chiefs_steps(run, progress) : run_steps(run, progress);
  log_bad_examples(run.input);
  if (is_finished(run.options, run.validator, progress)) return log_finish(run, progress);
  log_info("Stopped after step {}, {}. To resume: --flagfile={} --train_dir={}", progress.step,
           signal ? fmt::format("on signal {}", *signal) : "as --max_train_secs is up",
           (fs::path(train_dir) / kFlagsFile).string(), train_dir);
  if (signal) throw StoppedBySignal{*signal};
}

}  // namespace

std::string train(TrainOptions options, const Cluster& cluster,
                  const WriteFlagFile& write_flag_file) {
  const Stopwatch since_launch;
  Signals signals;
  Watchdog watchdog(options.common.devices.stall_timeout_secs);
  name_this_thread("main");
  const Activity activity("training");

  check_replicas(options.replicas, find_launch());
  check_same_flags(cluster, write_flag_file(options));
  std::optional<TrainDirLock> lock;
  if (cluster.is_chief() && is_folder(options.train_dir)) lock.emplace(options.train_dir);
  Origin origin = open_origin(options, cluster);
  options.common = with_workers_choices_made(cluster, options.common, "train_image_size");
  divide_global_batch(options);
  options.optimizer.epsilon = options.optimizer.chosen_epsilon();
  Optimizer optimizer = make_optimizer(options.optimizer);
  std::vector<CloneSite> sites = open_devices(options.common.devices, cluster);
  Communicator& communicator = *sites.front().communicator;
  const std::unique_ptr<Dataset> dataset = open_training_dataset(options.common, origin, cluster);
  const std::unique_ptr<Dataset> split = open_validation_split(options, *dataset, cluster);
  const Schedule schedule(options.schedule, pace_of(options, dataset->size()));
  options.step.class_weights = class_weights_for(options.class_weights, *dataset);

  const Classifier classifier = classifier_for(options.common, dataset->info(), DType::kUint8);
  const std::vector<ModelVariable> variables = variables_of(classifier);
  const Names trained = trained_variables(variables, options.trainable_scopes);
  const Placement placement =
      parse_placement(options.placement, options.common.devices.devices_per_clone, variables);
  log_summary({options, *dataset, split.get(), variables, trained, schedule, sites, cluster});
  Trainer trainer({classifier, options.step, std::move(optimizer),
                   group_variables(variables, trained), placement},
                  std::move(sites));
  log_placement(options.common.devices, [&] { return trainer.placement(); });

  const Progress start =
      load_starting_point(options, origin, classifier, dataset->info(), trainer, cluster);
  origin.weights.reset();  // A V1 checkpoint is held in memory.
  check_starting_weights(trainer, variables);
  bool resumes = origin.resumed.has_value();
  take_from_chief(cluster, resumes);
  const TrainOptions given = options;
  options.max_number_of_steps = last_step(options, dataset->size(), start);
  std::optional<Validator> validator;
  if (split != nullptr) {
    validator.emplace(Validator::Setup{options, *dataset, *split, trainer, cluster},
                      origin.resumed ? read_validation_history(options.train_dir, start.step)
                                     : ValidationHistory());
  }
  if (resumes && is_finished(options, validator, start)) {
    if (!cluster.is_chief()) return {};
    const TrainDir tidied(folder_options(options, origin, start, validator.has_value()));
    log_info("Nothing to do: the run is at step {} already. Raise {} to go on", start.step,
             flag_that_ended(given, validator, start));
    return options.train_dir;
  }

  InputPipeline input = open_training_input(options, *dataset, start, cluster);

  // Nothing is written until all is known to work, so a mistaken command leaves no trace.
  cluster.meet();
  std::optional<TrainDir> folder;
  if (cluster.is_chief() && !lock) claim_new_folder(options, lock);
  const RunRecord record{write_flag_file(options), dataset->info().class_names, dataset->size(),
                         dataset->info().other_class_names};
  if (cluster.is_chief()) {
    if (resumes) compare_with_stored(record, options);
    folder.emplace(folder_options(options, origin, start, validator.has_value()));
    store(record, options);
  }

  run_to_the_end({options, *dataset, schedule, variables, input, trainer, cluster, communicator,
                  folder, record, validator, signals, watchdog, since_launch, resumes},
                 start);
  return options.train_dir;
}

}  // namespace tic
