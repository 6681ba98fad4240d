#include "inference/scoring.h"

#include <algorithm>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "inference/inference.h"
#include "run/plan/choices.h"
#include "tasks/classification/shared_scores.h"

namespace tic {
namespace {

InputPipeline open_input(const ScoringTask& task) {
  InputOptions input = input_for(task.options);
  input.share = {task.cluster.rank(), task.cluster.size()};
  input.max_bad_examples = task.options.dataset.max_bad_examples.value_or(0);
  if (task.bad_examples_named != nullptr) input.bad_examples_named = *task.bad_examples_named;
  return InputPipeline::for_evaluation(task.dataset, input);
}

void require_a_score(const Evaluation& evaluation) {
  if (evaluation.heads.front().scores.overall().examples > 0) return;
  fail("none of the {} could be scored; see the warnings above",
       count_of(evaluation.bad_examples, "example"));
}

void add_batch(const ScoringTask& task, int64_t number, const Batch& batch,
               const HeadLogits& logits, const BadExamples& bad, std::vector<HeadScores>& heads) {
  for (int64_t row = 0; row < batch.examples; ++row) {
    const int64_t index = number * task.options.batch_size + row;
    if (bad.contains(index)) continue;
    const HeadLogits example = finite_row(logits, row, task.classifier, task.dataset, index);
    for (size_t k = 0; k < heads.size(); ++k) {
      const int32_t label = task.classes[k].of_label[batch.labels_of(k).values<int32_t>()[row]];
      const TopGuess guess = heads[k].scores.add(example[k], label);
      heads[k].examples.push_back({index, label, guess});
    }
  }
}

}  // namespace

Infer on_one_device(Evaluator& evaluator) {
  return [&evaluator](std::span<const Batch> batches) {
    return std::vector<HeadLogits>{evaluator.logits_of_heads(batches.front())};
  };
}

Evaluation score(const ScoringTask& task, const Infer& infer) {
  const Cluster& cluster = task.cluster;
  const int64_t batch_size = task.options.batch_size;
  const int64_t batches = std::min((task.dataset.size() + batch_size - 1) / batch_size,
                                   task.max_batches.value_or(INT64_MAX));
  const int64_t log_every = std::max<int64_t>(batches / 10, 1);
  InputPipeline input = open_input(task);
  std::optional<ProgressBar> bar;
  if (task.logs_progress) bar.emplace("Evaluating", batches);
  Evaluation evaluation;
  for (size_t k = 0; k < task.classes.size(); ++k) {
    evaluation.heads.push_back({head_name(task.classifier, k), task.classes[k].names,
                                Scores(task.classifier.classes_of(k))});
  }

  for (int64_t next = cluster.rank(); next < batches;) {
    const int64_t first = next;
    std::vector<Batch> taken;
    for (; next < batches && taken.size() < task.options.devices.clones; next += cluster.size()) {
      taken.push_back(*input.next());
    }
    const std::vector<HeadLogits> logits = infer(taken);
    for (size_t k = 0; k < taken.size(); ++k) {
      add_batch(task, first + k * cluster.size(), taken[k], logits[k], input.bad_examples(),
                evaluation.heads);
    }
    if (!bar) continue;
    const int64_t by_all = std::min(next, batches);
    bar->update(by_all);
    if (by_all % log_every < cluster.size() || by_all == batches) {
      log_info("Evaluation [{}/{}]", by_all, batches);
    }
  }

  for (HeadScores& head : evaluation.heads) add_other_workers(cluster, head);
  const int64_t limit = task.options.dataset.max_bad_examples.value_or(0);
  evaluation.bad_examples = bad_examples_of_all(cluster, input.bad_examples().count(), limit);
  if (task.bad_examples_named != nullptr) {
    const std::set<int64_t>& met = input.bad_examples().indices();
    task.bad_examples_named->insert(met.begin(), met.end());
  }
  if (cluster.is_chief()) require_a_score(evaluation);
  return evaluation;
}

}  // namespace tic
