#include "training/train.h"

#include "base/process/activity.h"
#include "run/options/shared_flags.h"
#include "run/plan/starting_weights.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/fold_folders.h"
#include "step/divergence.h"
#include "training/run_ending.h"
#include "training/train_summary.h"
#include "training/training_input.h"
#include "training/training_loop.h"

namespace tic {

TrainResult train(const Settings& given, const Cluster& cluster,
                  const std::optional<FoldJob>& fold) {
  const Stopwatch since_launch;
  TrainOptions as_given = options_from(given, train_flags);
  Signals signals;
  Watchdog watchdog(as_given.common.devices.stall_timeout_secs);
  name_this_thread("main");
  const Activity activity("training");
  check_replicas(as_given.replicas, find_launch());
  check_same_flags(cluster, train_flags(as_given));

  // Decide everything. Devices come before the data, which can take minutes to read.
  RunFolder folder(cluster.is_chief() ? as_given.train_dir : "");
  if (cluster.is_chief() && !fold) refuse_cross_validations_folder(as_given.train_dir);
  RunRequest request = request_run(given, cluster);
  std::vector<CloneSite> sites = open_devices(request.options.common.devices, cluster);
  request.options.common.devices.precision = sites.front().device->precision();
  if (fold) request.options.fold = fold->fold;
  const RunPlan plan = plan_run(request, cluster);
  if (fold) fold->when_planned(plan);
  log_summary(plan, request.kept, sites, cluster);

  // Make it ready.
  Trainer trainer(plan.step, std::move(sites));
  log_placement(plan.options.common.devices, [&] { return trainer.placement(); });
  trainer.load(take_starting_weights(plan, request.weight_source, trainer.stored_types(), cluster));
  check_starting_weights(trainer, plan.variables);
  std::optional<Validator> validator;
  if (plan.data.validation != nullptr) validator.emplace(plan, trainer, cluster);
  if (plan.resumes && is_finished(plan.options, validator, plan.start)) {
    if (fold) fold->when_finished(plan, trainer);
    return cluster.is_chief() && !fold ? leave_finished(request, plan, folder, validator)
                                       : TrainResult();
  }
  InputPipeline input =
      open_training_input(plan.options, *plan.data.training, plan.start, cluster, &trainer,
                          features_for_run(plan, *plan.data.training, trainer));

  // Nothing is written until all is known to work, so a mistaken command leaves no trace.
  cluster.barrier();
  TrainDir* train_dir = cluster.is_chief() ? &folder.open(request, plan) : nullptr;
  if (train_dir != nullptr && validator) validator->best().open(train_dir->path());
  TrainResult result = run_to_the_end(
      {plan, input, trainer, cluster, train_dir, validator, signals, watchdog, since_launch});
  if (fold && result.is_finished) fold->when_finished(plan, trainer);
  return result;
}

}  // namespace tic
