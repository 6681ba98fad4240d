#include "commands/eval.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "commands/choices.h"
#include "commands/class_ids.h"
#include "commands/eval_report.h"
#include "commands/inference.h"
#include "commands/open_checkpoint.h"
#include "commands/shared_checkpoint.h"
#include "commands/shared_scores.h"
#include "commands/worker_checks.h"

namespace tic {
namespace {

struct Evaluation {
  std::vector<HeadScores> heads;
  int64_t bad_examples = 0;
};

InputPipeline open_input(const CommonOptions& options, const Dataset& dataset,
                         const Cluster& cluster) {
  InputOptions input = input_for(options);
  input.share = {cluster.rank(), cluster.size()};
  input.max_bad_examples = options.dataset.max_bad_examples.value_or(kAnyNumberOfBadExamples);
  return InputPipeline::for_evaluation(dataset, input);
}

void report_bad_examples(const Evaluation& evaluation) {
  if (evaluation.bad_examples == 0) return;
  const int64_t scored = evaluation.heads.front().scores.overall().examples;
  const std::string all = count_of(scored + evaluation.bad_examples, "example");
  if (scored == 0) fail("none of the {} could be scored; see the warnings above", all);
  log_warning("{} of {} could not be scored. The scores are those of the other {}",
              with_commas(evaluation.bad_examples), all, with_commas(scored));
}

Evaluation score(const EvalOptions& options, const Dataset& dataset,
                 const std::vector<ClassIds>& classes, LoadedModel& model, const Cluster& cluster) {
  const int64_t batch_size = options.common.batch_size;
  const int64_t batches = std::min((dataset.size() + batch_size - 1) / batch_size,
                                   options.max_num_batches.value_or(INT64_MAX));
  const int64_t log_every = std::max<int64_t>(batches / 10, 1);
  InputPipeline input = open_input(options.common, dataset, cluster);
  ProgressBar bar("Evaluating", batches);
  std::vector<HeadScores> heads;
  for (size_t k = 0; k < classes.size(); ++k) {
    heads.push_back(
        {head_name(model.classifier, k), classes[k].names, Scores(model.classifier.classes_of(k))});
  }

  for (int64_t done = 1 + cluster.rank(); done <= batches; done += cluster.size()) {
    const Batch batch = *input.next();
    const HeadLogits logits = model.evaluator.logits_of_heads(batch);
    for (int64_t row = 0; row < batch.examples; ++row) {
      const int64_t index = (done - 1) * batch_size + row;
      if (input.bad_examples().contains(index)) continue;
      const HeadLogits example = finite_row(logits, row, model.classifier, dataset, index);
      for (size_t k = 0; k < heads.size(); ++k) {
        heads[k].scores.add(example[k],
                            classes[k].of_label[batch.labels_of(k).values<int32_t>()[row]]);
      }
    }
    const int64_t by_all = std::min(done + cluster.size() - 1, batches);
    bar.update(by_all);
    if (by_all % log_every < cluster.size() || by_all == batches) {
      log_info("Evaluation [{}/{}]", by_all, batches);
    }
  }
  for (auto& head : heads) add_other_workers(cluster, head.scores);
  const int64_t limit = options.common.dataset.max_bad_examples.value_or(kAnyNumberOfBadExamples);
  return {std::move(heads), bad_examples_of_all(cluster, input.bad_examples().count(), limit)};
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
  if (cluster.is_chief() && !options.eval_dir.empty()) events.emplace(options.eval_dir);
  const Evaluation evaluation = score(options, *dataset, classes, model, cluster);
  if (!cluster.is_chief()) return;
  report_bad_examples(evaluation);
  const std::vector<HeadScores>& heads = evaluation.heads;
  const std::string report =
      options.json ? json_report(heads, evaluation.bad_examples, global_step) : slim_report(heads);
  print_result(report);
  if (events) events->write(global_step, summary_of(heads));
}

}  // namespace tic
