#pragma once

#include <memory>

#include "data/pipeline/pipeline.h"
#include "run/options/options.h"
#include "run/plan/weight_source.h"

// What a run trains on. The options have their choices made.
namespace tic {

class Trainer;

// Fails for flags of augmentation that are mistaken, or at odds with the others. It needs no data.
void check_augmentation(const TrainOptions& options);

// For commands that only look at a run's input. It has a new hold-out, whatever any run has
// recorded.
std::unique_ptr<Dataset> open_training_dataset(const CommonOptions& options,
                                               const WeightSource& weight_source);

// This worker's shard of the stream of a run that stands at `start`. Logs whether it keeps decoded
// pictures in memory. Open it after the trainer, since the cache's budget depends on the memory
// that is left. Given the trainer, it builds images in its pinned memory, and must not outlive it.
InputPipeline open_training_input(const TrainOptions& options, const Dataset& dataset,
                                  Progress start = {}, const Cluster& cluster = Cluster(),
                                  Trainer* trainer = nullptr,
                                  std::shared_ptr<const FeatureTable> features = nullptr);

// For the end of a run. Says nothing if there were none.
void log_bad_examples(const InputPipeline& input);

}  // namespace tic
