#include "run/plan/origin.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "data/datasets/class_folders.h"
#include "models/pretrained/recognition.h"
#include "run/plan/fine_tuning.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/shared_checkpoint.h"
#include "tasks/classification/class_ids.h"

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
  if (std::min(stored_classes, dataset.num_classes) != 1000) return;
  if (const std::optional<int> offset = labels_offset_for(stored_classes, options, dataset)) {
    log_warning("If the dataset is ImageNet, --labels_offset={} keeps the checkpoint's head",
                *offset);
  }
}

// As many classes as before are not the same classes.
void drop_heads_of_other_classes(NamedTensors& pretrained, const Pretrained& weights,
                                 const Classifier& classifier, const DatasetInfo& dataset) {
  for (size_t head = 0; head < std::min(classifier.heads(), 1 + weights.other_class_names.size());
       ++head) {
    if (!are_as_many_other_classes(dataset.names_of_head(head), weights.names_of_head(head)))
      continue;
    size_t dropped = 0;
    for (const std::string& name : head_variables(classifier, head))
      dropped += pretrained.erase(name);
    if (dropped == 0) continue;
    log_info(
        "The checkpoint's classes{} have other names or another order, so the head is initialized "
        "afresh",
        for_head(classifier, head));
  }
}

StartingPoint starting_point(const TrainOptions& options, const Origin& origin,
                             const Classifier& classifier, const DatasetInfo& dataset,
                             const StoredTypes& wanted) {
  const std::vector<ModelVariable> variables = variables_of(classifier);
  if (!origin.weights) {
    advise_on_random_weights(options.fine_tuning, dataset);
    return start_afresh(variables, wanted, {}, options.seed);
  }

  const CheckpointReader& checkpoint = origin.weights->checkpoint;
  if (origin.resumed) {
    return resume(variables, wanted, make_optimizer(options.optimizer), checkpoint,
                  options.global_batch());
  }
  NamedTensors pretrained = take_pretrained(classifier, *origin.weights, options.fine_tuning);
  drop_heads_of_other_classes(pretrained, *origin.weights, classifier, dataset);
  advise_on_imagenet_head(options.common.dataset, dataset,
                          stored_sizes(*classifier.model, checkpoint.types()).classes);
  return start_afresh(variables, wanted, std::move(pretrained), options.seed);
}

Origin find_origin(TrainOptions& options, const std::optional<ResumePoint>& resumed) {
  if (resumed) return {open_checkpoint(resumed->checkpoint, options.common), resumed};
  const std::string& checkpoint_path = options.fine_tuning.checkpoint_path;
  if (checkpoint_path.empty()) return {};
  return {open_checkpoint(checkpoint_path, options.common, CheckpointUse::kToFineTune)};
}

}  // namespace

Origin open_origin(TrainOptions& options, const std::optional<ResumePoint>& resumed,
                   const Cluster& cluster) {
  Origin origin = cluster.is_chief() ? find_origin(options, resumed) : Origin();
  take_chiefs_choices(cluster, options.common);
  return origin;
}

void load_starting_weights(const TrainOptions& options, const Origin& origin,
                           const Classifier& classifier, const DatasetInfo& dataset,
                           Trainer& trainer, const Cluster& cluster) {
  StartingPoint start;
  if (cluster.is_chief()) {
    start = starting_point(options, origin, classifier, dataset, trainer.stored_types());
  }
  trainer.load(start.tensors);
}

}  // namespace tic
