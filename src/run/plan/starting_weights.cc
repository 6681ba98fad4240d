#include "run/plan/starting_weights.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "data/datasets/class_folders.h"
#include "models/pretrained/recognition.h"
#include "run/plan/binary_heads.h"
#include "run/plan/fine_tuning.h"
#include "tasks/class_matching.h"

namespace tic {
namespace {

void advise_on_random_weights(const FineTuningOptions& options, const DatasetInfo& dataset) {
  if (!options.exclude_scopes.empty() || options.ignore_missing_vars) {
    log_warning("--checkpoint_path is not set, so nothing is restored, and all weights are random");
  }
  if (dataset.layout == kClassFoldersLayout) {
    log_info(
        "Starting from random weights. Unless you have many thousands of photos, --recipe=finetune "
        "in place of the model's flags will score far higher, in minutes");
  }
}

// ImageNet comes with a background class, and without.
void advise_on_imagenet_head(const DatasetOptions& options, const DatasetInfo& dataset,
                             int stored_classes) {
  if (std::min(stored_classes, dataset.num_classes()) != 1000) return;
  if (const std::optional<int> offset = labels_offset_for(stored_classes, options, dataset)) {
    log_warning("If the dataset is ImageNet, --labels_offset={} keeps the checkpoint's head",
                *offset);
  }
}

// A head for other classes has the right shape if their count is the same, but is of no use.
void drop_heads_of_other_classes(NamedTensors& pretrained, const Pretrained& weights,
                                 const ModelSpec& spec, const DatasetInfo& dataset) {
  for (size_t head = 0; head < spec.heads(); ++head) {
    if (!are_as_many_other_classes(dataset.class_names(head), weights.class_names[head])) continue;
    size_t dropped = 0;
    for (const std::string& name : head_variables(spec, head)) dropped += pretrained.erase(name);
    if (dropped == 0) continue;
    log_info(
        "The checkpoint's classes{} have other names or another order, so the head is initialized "
        "afresh",
        for_head(spec, head));
  }
}

StartingPoint starting_point(const TrainOptions& options, const WeightSource& weight_source,
                             const ModelSpec& spec, const DatasetInfo& dataset,
                             const StoredTypes& wanted) {
  const std::vector<ModelVariable> variables = variables_of(spec, options.initialization);
  if (!weight_source.weights) {
    advise_on_random_weights(options.fine_tuning, dataset);
    return start_afresh(variables, wanted, {}, options.seed);
  }

  const CheckpointReader& checkpoint = weight_source.weights->checkpoint;
  if (weight_source.resumed) {
    return resume(variables, wanted, make_optimizer(options.optimizer), checkpoint,
                  options.global_batch());
  }
  const Pretrained weights = with_binary_heads_for(dataset, spec, *weight_source.weights);
  NamedTensors pretrained = take_pretrained(spec, weights, options.fine_tuning);
  drop_heads_of_other_classes(pretrained, weights, spec, dataset);
  log_info("Restored {} of the model's {}", pretrained.size(),
           count_of(variables.size(), "variable"));
  advise_on_imagenet_head(options.common.dataset, dataset,
                          stored_sizes(*spec.model, checkpoint.types()).classes.front());
  return start_afresh(variables, wanted, std::move(pretrained), options.seed);
}

}  // namespace

NamedTensors take_starting_weights(const RunPlan& plan, WeightSource& weight_source,
                                   const StoredTypes& wanted, const Cluster& cluster) {
  if (!cluster.is_chief()) return {};
  StartingPoint start = starting_point(plan.options, weight_source, plan.step.spec,
                                       plan.data.training->info(), wanted);
  weight_source.weights.reset();
  return std::move(start.tensors);
}

}  // namespace tic
