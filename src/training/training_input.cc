#include "training/training_input.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/process/machine.h"
#include "base/text.h"
#include "data/datasets/choose_levels.h"
#include "data/datasets/open_dataset.h"
#include "data/datasets/shared_dataset.h"
#include "data/image/augmenter.h"
#include "run/plan/choices.h"
#include "run/plan/model_choice.h"
#include "run/plan/open_checkpoint.h"
#include "run/plan/run_classes.h"
#include "step/trainer.h"

namespace tic {
namespace {

std::optional<int64_t> examples_left(const TrainOptions& options, Progress start) {
  if (!options.max_number_of_steps) return std::nullopt;
  const int64_t total_batch = options.global_batch();
  const int64_t steps = *options.max_number_of_steps - start.step;
  return std::min(steps, INT64_MAX / total_batch) * total_batch / options.common.devices.workers;
}

void log_cache(const CachePlan& cache) {
  if (cache.budget == 0) return;
  log_info(
      "Keeping {} decoded pictures in memory. They take about {}, and the budget is {} "
      "(--input_cache_mb)",
      cache.needed <= cache.budget ? "the" : "some of the", format_bytes(cache.needed),
      format_bytes(cache.budget));
}

// The flags', and that of the model's own file.
Augmentation augmentation_of(const TrainOptions& options) {
  Augmentation augmentation = options.augmentation;
  if (const Model* model = options.common.file_model.get())
    augmentation.with_boxes = model->file->augmentation;
  if (options.common.preprocessing_changes.crop == false) augmentation.with_boxes.crops.clear();
  return augmentation;
}

}  // namespace

void check_augmentation(const TrainOptions& options) {
  const Augmentation augmentation = augmentation_of(options);
  const InputOptions input = input_for(options.common);
  const Augmenter checked(augmentation, *input.preprocessing);
  if (options.common.dataset.reads_boxes) check_suits_boxes(augmentation, input.image_size);
  if ((augmentation.min_crop_area || augmentation.max_crop_area) &&
      options.common.preprocessing_changes.crop == false) {
    fail_usage(
        "--crop=false leaves no crop for --min_crop_area or --max_crop_area to set. Unset "
        "them, or give --crop=true");
  }
  if (augmentation.max_shift >= input.image_size.shorter_side()) {
    fail_usage("--max_shift={} could move a picture out of an input of {} px. Lower it",
               augmentation.max_shift, to_string(input.image_size));
  }
}

std::unique_ptr<Dataset> open_training_dataset(const CommonOptions& options,
                                               const WeightSource& weight_source) {
  std::unique_ptr<Dataset> dataset =
      with_the_models_classes(open_dataset(options.dataset), model_of(options));
  const LevelMapping levels = choose_levels(options.levels, *dataset).mapping();
  dataset = with_levels(std::move(dataset), levels);
  if (!weight_source.weights) return dataset;
  return as_checkpoint_takes_it(std::move(dataset), *weight_source.weights, options);
}

InputPipeline open_training_input(const TrainOptions& options, const Dataset& dataset,
                                  Progress start, const Cluster& cluster, Trainer* trainer,
                                  std::shared_ptr<const FeatureTable> features) {
  check_augmentation(options);
  InputOptions input = input_for(options.common);
  input.augmentation = augmentation_of(options);
  input.shuffles = options.shuffle;
  input.balanced_sampling = options.balanced_sampling;
  input.repetition = {options.repeated_augmentation,
                      options.global_batch_size.value_or(options.global_batch())};
  input.shard = {cluster.rank(), cluster.size(), options.common.devices.clones};
  input.prefetch_batches *= options.step.micro_batches;
  if (trainer != nullptr) {
    // A batch is dropped only once the next has been taken.
    const int batches = input.prefetch_batches + trainer->batches_in_use() + 1;
    input.image_memory = trainer->pinned_images(batches);
  }
  if (features != nullptr) {
    input.reported_bad_examples = features->bad_examples;
    input.features = std::move(features);
  } else {
    input.cache = plan_cache(dataset, {.megabytes = options.input_cache_mb,
                                       .examples_to_read = examples_left(options, start),
                                       .free_memory = available_memory()});
    log_cache(input.cache);
  }
  input.max_bad_examples =
      options.common.dataset.max_bad_examples.value_or(default_max_bad_examples(dataset.size()));
  return InputPipeline::for_training(dataset, input, options.seed, start.position);
}

void log_bad_examples(const InputPipeline& input) {
  if (input.bad_examples().count() == 0) return;
  log_warning("Replaced {}, named above. `inspect --dataset_dir` checks the whole set",
              count_of(input.bad_examples().count(), "bad example"));
}

}  // namespace tic
