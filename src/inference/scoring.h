#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "data/pipeline/pipeline.h"
#include "inference/evaluator.h"
#include "run/options/options.h"

// One pass over a split, for eval and for validation while training.
namespace tic {

// For example `index` of the split, which is that row of the batch. Its outputs are finite.
using TakeExample =
    std::function<void(int64_t index, const HeadOutputs& outputs, const Batch& batch, int64_t row)>;

// For a caller that has something to lose if the pass fails or stalls. Either may throw.
struct ScoringHooks {
  std::function<Batch(InputPipeline&)> take_batch = [](InputPipeline& input) {
    return *input.next();
  };
  // After this worker's last batch, and before the pass's first collective.
  std::function<void()> before_gathering = [] {};
  TakeExample take_example{};  // If set, it gets each example that the evaluation does.
};

struct ScoringPass {
  const CommonOptions& options;  // With their choices made.
  const Dataset& dataset;
  const Cluster& cluster;
  std::optional<int64_t> max_batches;
  bool logs_progress = false;
  std::set<int64_t>* reported_bad_examples = nullptr;  // By earlier passes. This one's are added.
  ScoringHooks hooks{};
  std::shared_ptr<const FeatureTable> features{};  // For a model that takes those.
};

// Takes at most one batch for each clone. The outputs are valid until the next call.
using Infer = std::function<std::vector<HeadOutputs>(std::span<const Batch>)>;
Infer on_one_device(Evaluator& evaluator);

// Runs this worker's batches, and returns the bad examples among them.
std::set<int64_t> infer_each(const ScoringPass& pass, const Infer& infer, const TakeExample& take);

// Adds every example to the evaluation. Each worker runs its own batches. All must call it
// together, and all get the totals.
void score(const ScoringPass& pass, const Infer& infer, Evaluation& evaluation);

}  // namespace tic
