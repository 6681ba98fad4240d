#include "inference/scoring.h"

#include <algorithm>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "distributed/collectives.h"
#include "inference/inference.h"
#include "run/plan/choices.h"

namespace tic {
namespace {

InputPipeline open_input(const ScoringPass& pass) {
  InputOptions input = input_for(pass.options);
  input.shard = {pass.cluster.rank(), pass.cluster.size()};
  input.features = pass.features;
  input.max_bad_examples = pass.options.dataset.max_bad_examples.value_or(0);
  if (pass.reported_bad_examples != nullptr) {
    input.reported_bad_examples = *pass.reported_bad_examples;
  }
  return InputPipeline::for_evaluation(pass.dataset, input);
}

void add_batch(const ScoringPass& pass, int64_t number, const Batch& batch,
               const HeadOutputs& outputs, const BadExamples& bad, const TakeExample& take) {
  const int64_t batch_size = pass.options.batch_size;
  for (int64_t row = 0; row < batch.examples; ++row) {
    const int64_t index = number * batch_size + row;
    if (bad.contains(index)) continue;
    take(index, finite_row(outputs, row, batch_size, pass.dataset, index), batch, row);
  }
}

// Fails if the total exceeds --max_bad_examples, even where no single worker's count does.
int64_t bad_examples_of_all(const Cluster& cluster, int64_t own, int64_t limit) {
  const auto count = static_cast<int64_t>(all_reduce_sum(cluster, {static_cast<double>(own)})[0]);
  if (count > limit) {
    fail(
        "the workers met {}, named above, and --max_bad_examples is {}. Mend or remove them, or "
        "raise the limit",
        count_of(count, "bad example"), limit);
  }
  return count;
}

}  // namespace

Infer on_one_device(Evaluator& evaluator) {
  return [&evaluator](std::span<const Batch> batches) {
    return std::vector<HeadOutputs>{evaluator.run(batches.front())};
  };
}

std::set<int64_t> infer_each(const ScoringPass& pass, const Infer& infer, const TakeExample& take) {
  const Cluster& cluster = pass.cluster;
  const int64_t batch_size = pass.options.batch_size;
  const int64_t batches = std::min((pass.dataset.size() + batch_size - 1) / batch_size,
                                   pass.max_batches.value_or(INT64_MAX));
  const int64_t log_every = std::max<int64_t>(batches / 10, 1);
  InputPipeline input = open_input(pass);
  std::optional<ProgressBar> bar;
  if (pass.logs_progress) bar.emplace("Evaluating", batches);
  for (int64_t next = cluster.rank(); next < batches;) {
    const int64_t first = next;
    std::vector<Batch> taken;
    for (; next < batches && taken.size() < pass.options.devices.clones; next += cluster.size()) {
      taken.push_back(pass.hooks.take_batch(input));
    }
    const std::vector<HeadOutputs> outputs = infer(taken);
    for (size_t k = 0; k < taken.size(); ++k) {
      add_batch(pass, first + k * cluster.size(), taken[k], outputs[k], input.bad_examples(), take);
    }
    if (!bar) continue;
    const int64_t by_all = std::min(next, batches);
    bar->update(by_all);
    if (by_all % log_every < cluster.size() || by_all == batches) {
      log_info("Evaluation [{}/{}]", by_all, batches);
    }
  }
  return input.bad_examples().indices();
}

void score(const ScoringPass& pass, const Infer& infer, Evaluation& evaluation) {
  const Cluster& cluster = pass.cluster;
  const auto take = [&](const auto&... example) {
    evaluation.add(example...);
    if (pass.hooks.take_example) pass.hooks.take_example(example...);
  };
  const std::set<int64_t> bad = infer_each(pass, infer, take);

  pass.hooks.before_gathering();
  evaluation.gather(cluster);
  const int64_t limit = pass.options.dataset.max_bad_examples.value_or(0);
  evaluation.bad_examples = bad_examples_of_all(cluster, std::ssize(bad), limit);
  if (pass.reported_bad_examples != nullptr)
    pass.reported_bad_examples->insert(bad.begin(), bad.end());
  if (cluster.is_chief() && evaluation.examples() == 0) {
    fail("none of the {} could be scored; see the warnings above",
         count_of(evaluation.bad_examples, "example"));
  }
}

}  // namespace tic
