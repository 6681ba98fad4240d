#include "inference/eval.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/watchdog.h"
#include "base/text.h"
#include "inference/inference.h"
#include "inference/scored_split.h"
#include "inference/scoring.h"
#include "run/plan/binary_heads.h"
#include "run/plan/shared_checkpoint.h"
#include "run/plan/worker_checks.h"
#include "tasks/class_matching.h"
#include "tasks/eval_files.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

// With the names of --labels_file, and with binary heads that answer in the dataset's classes.
Pretrained ready_to_score(Pretrained pretrained, const EvalOptions& options,
                          const DatasetInfo& dataset) {
  const ModelSpec spec = stored_spec(pretrained, options.common, dataset);
  pretrained.class_names = stored_class_names(options.labels_file, pretrained, spec);
  pretrained = with_binary_heads_for(dataset, spec, std::move(pretrained));
  if (pretrained.binary_heads.empty()) return pretrained;
  const size_t head = pretrained.binary_heads.front();
  const std::vector<std::string>& stored = pretrained.class_names[head];
  fail(
      "the checkpoint has one logit{}, which tells {} from the rest, but the dataset's classes are "
      "{}. Give a dataset with two classes, and name the logit's class in a --labels_file",
      for_head(spec, head), stored.empty() ? "one class" : list_quoted({stored.back()}),
      list_quoted(dataset.class_names(head)));
}

}  // namespace

void eval(EvalOptions options, const Cluster& cluster) {
  const Watchdog watchdog(options.common.devices.stall_timeout_secs);
  require_checkpoint_path(options.checkpoint_path);
  const Pretrained stored =
      open_checkpoint_for_all(cluster, options.checkpoint_path, options.common);
  options.common = with_workers_choices_made(cluster, options.common, "eval_image_size");
  const std::unique_ptr<Device> device = open_device(options.common.devices, cluster);
  const ScoredSplit split = open_split_to_score(stored, options.common, cluster);
  const std::unique_ptr<Dataset>& dataset = split.dataset;
  options.common.batch_size = std::min<int64_t>(options.common.batch_size, dataset->size());

  const Pretrained pretrained = ready_to_score(stored, options, dataset->info());
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  log_info("Evaluating {}", checkpoint.prefix().string());
  LoadedModel model = load_for_inference(pretrained, options.common, dataset->info(),
                                         options.moving_average_decay, *device);
  if (cluster.is_chief()) log_if_best_scores_higher(options.checkpoint_path, checkpoint);
  const std::unique_ptr<Evaluation> evaluation =
      make_task(model.spec)
          ->start_evaluation(model.spec, match_classes(options.common.dataset, dataset->info(),
                                                       pretrained.class_names, model.spec));
  const int64_t global_step = global_step_of(checkpoint);
  log_info("Data:  {}; split {} of {} in {}", count_of(dataset->size(), "example"),
           dataset->info().split, dataset->info().layout, options.common.dataset.directory);

  std::optional<EventWriter> events;  // Now, so that a bad folder does not cost an evaluation.
  if (cluster.is_chief() && !options.eval_dir.empty()) {
    check_eval_files(options.eval_dir);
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
