#include "inference/eval.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/watchdog.h"
#include "base/text.h"
#include "inference/inference.h"
#include "inference/scored_split.h"
#include "inference/scoring.h"
#include "run/plan/shared_checkpoint.h"
#include "run/plan/worker_checks.h"
#include "tasks/tasks.h"

namespace tic {

void eval(EvalOptions options, const Cluster& cluster) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  require_checkpoint_path(options.checkpoint_path);
  const Pretrained pretrained =
      open_checkpoint_for_all(cluster, options.checkpoint_path, options.common);
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  options.common = with_workers_choices_made(cluster, options.common, "eval_image_size");
  const std::unique_ptr<Device> device = open_device(options.common.devices, cluster);
  const ScoredSplit split = open_split_to_score(pretrained, options.common, cluster);
  const std::unique_ptr<Dataset>& dataset = split.dataset;
  options.common.batch_size = std::min<int64_t>(options.common.batch_size, dataset->size());

  log_info("Evaluating {}", checkpoint.prefix().string());
  LoadedModel model = load_for_inference(checkpoint, options.common, dataset->info(),
                                         options.moving_average_decay, *device);
  if (cluster.is_chief()) log_if_best_scores_higher(options.checkpoint_path, checkpoint);
  const std::shared_ptr<const Task> task = make_task();
  const ClassNames names = stored_class_names(options.labels_file, pretrained, model.spec);
  const std::unique_ptr<Evaluation> evaluation = task->start_evaluation(
      model.spec, match_classes(options.common.dataset, dataset->info(), names, model.spec));
  const int64_t global_step = global_step_of(checkpoint);
  log_info("Data:  {}; split {} of {} in {}", count_of(dataset->size(), "example"),
           dataset->info().split, dataset->info().layout, options.common.dataset.directory);

  std::optional<EventWriter> events;  // Now, so that a bad folder does not cost an evaluation.
  if (cluster.is_chief() && !options.eval_dir.empty()) {
    task->check_eval_dir(options.eval_dir);
    events.emplace(options.eval_dir);
  }
  score({.options = options.common,
         .dataset = *dataset,
         .cluster = cluster,
         .max_batches = options.max_num_batches,
         .logs_progress = true},
        on_one_device(model.evaluator), *evaluation);
  if (!cluster.is_chief()) return;

  const Coverage coverage{dataset->size(), split.left_out, split.trained};
  evaluation->log_coverage(coverage);
  print_result(options.json ? evaluation->json_report(coverage, global_step)
                            : evaluation->text_report());
  if (!events) return;
  events->write(global_step, summaries_of(evaluation->metrics()));
  evaluation->write_files(options.eval_dir, *dataset, global_step);
  log_info("Each class's and each example's results are in {}", options.eval_dir);
}

}  // namespace tic
