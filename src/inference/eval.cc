#include "inference/eval.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/watchdog.h"
#include "base/text.h"
#include "inference/inference.h"
#include "inference/scored_split.h"
#include "inference/scoring.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/shared_checkpoint.h"
#include "run/plan/worker_checks.h"
#include "run/train_dir/best_score.h"
#include "tasks/classification/class_ids.h"
#include "tasks/classification/class_names.h"
#include "tasks/classification/eval_files.h"
#include "tasks/classification/eval_report.h"

namespace tic {
namespace {

Coverage coverage_of(const Evaluation& evaluation, const ScoredSplit& split) {
  Coverage coverage{.examples_in_split = split.dataset->size(),
                    .bad_examples = evaluation.bad_examples,
                    .left_out_as_trained = split.left_out};
  for (const ScoredExample& example : evaluation.heads.front().examples) {
    if (std::ranges::binary_search(split.trained, example.index)) {
      ++coverage.trained;
    } else {
      ++coverage.untrained.examples;
      coverage.untrained.correct += example.is_correct() ? 1 : 0;
    }
  }
  return coverage;
}

void log_coverage(const HeadScores& head, const Coverage& coverage) {
  const Scores::Tally& all = head.scores.overall();
  log_info("The accuracy was scored on {}",
           describe_sample({.accuracy = all.accuracy(),
                            .examples = all.examples,
                            .bad_examples = coverage.examples_in_split - all.examples}));
  if (coverage.trained == 0) return;
  log_warning(
      "The run has trained on {} of them. {}", with_commas(coverage.trained),
      coverage.untrained.examples == 0
          ? "So this says nothing of new pictures"
          : fmt::format("The other {} score {:.4f}", with_commas(coverage.untrained.examples),
                        coverage.untrained.accuracy()));
}

}  // namespace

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
  std::vector<ClassIds> classes(model.classifier.heads());
  for (size_t k = 0; k < classes.size(); ++k) {
    const bool has_own_names = k == 0 && !options.labels_file.empty();
    const std::vector<std::string> names =
        has_own_names ? class_names(options.labels_file, pretrained, model.classifier, k)
                      : pretrained.names_of_head(k);
    classes[k] = match_classes(options.common.dataset, dataset->info(), names, model.classifier, k);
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
  const Coverage coverage = coverage_of(evaluation, split);
  log_coverage(heads.front(), coverage);
  print_result(options.json ? json_report(heads, coverage, global_step) : slim_report(heads));
  if (!events) return;
  events->write(global_step, summary_of(heads));
  write_eval_files(options.eval_dir, evaluation, *dataset, global_step);
  log_info("Each class's and each example's results are in {}", options.eval_dir);
}

}  // namespace tic
