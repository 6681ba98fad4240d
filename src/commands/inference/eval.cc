#include "commands/inference/eval.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "commands/common/choices.h"
#include "commands/common/class_ids.h"
#include "commands/common/open_checkpoint.h"
#include "commands/common/shared_checkpoint.h"
#include "commands/common/worker_checks.h"
#include "commands/inference/eval_files.h"
#include "commands/inference/eval_report.h"
#include "commands/inference/inference.h"
#include "commands/inference/scoring.h"

namespace tic {

void eval(EvalOptions options, const Cluster& cluster) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  require_checkpoint_path(options.checkpoint_path);
  const Pretrained pretrained =
      open_checkpoint_for_all(cluster, options.checkpoint_path, options.common);
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  options.common = with_workers_choices_made(cluster, options.common, "eval_image_size");
  const std::unique_ptr<Device> device = open_device(options.common.devices, cluster);
  const std::unique_ptr<Dataset> dataset = open_dataset_for(pretrained, options.common);
  check_same_dataset(cluster, *dataset);
  options.common.batch_size = std::min<int64_t>(options.common.batch_size, dataset->size());

  log_info("Evaluating {}", checkpoint.prefix().string());
  LoadedModel model = load_for_inference(checkpoint, options.common, dataset->info(),
                                         options.moving_average_decay, *device);
  std::vector<ClassIds> classes(model.classifier.heads());
  for (size_t k = 0; k < classes.size(); ++k) {
    classes[k] =
        match_classes(options.common.dataset, dataset->info(), pretrained, model.classifier, k);
  }
  const int64_t global_step = global_step_of(checkpoint);
  log_info("Data:  {}; split {} of {} in {}", count_of(dataset->size(), "example"),
           dataset->info().split, dataset->info().layout, options.common.dataset.directory);

  std::optional<EventWriter> events;  // Now, so that a bad folder does not cost an evaluation.
  if (cluster.is_chief() && !options.eval_dir.empty()) check_eval_dir(options.eval_dir);
  if (cluster.is_chief() && !options.eval_dir.empty()) events.emplace(options.eval_dir);
  const Evaluation evaluation = score({.options = options.common,
                                       .dataset = *dataset,
                                       .classifier = model.classifier,
                                       .classes = classes,
                                       .cluster = cluster,
                                       .max_batches = options.max_num_batches,
                                       .logs_progress = true},
                                      on_one_device(model.evaluator));
  if (!cluster.is_chief()) return;
  const std::vector<HeadScores>& heads = evaluation.heads;
  const std::string report =
      options.json ? json_report(heads, evaluation.bad_examples, global_step) : slim_report(heads);
  print_result(report);
  if (!events) return;
  events->write(global_step, summary_of(heads));
  write_eval_files(options.eval_dir, evaluation, *dataset, global_step);
  log_info("Each class's and each example's results are in {}", options.eval_dir);
}

}  // namespace tic
