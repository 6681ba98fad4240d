#pragma once

#include <memory>

#include "data/datasets/example_history.h"
#include "run/options/options.h"
#include "run/plan/weight_source.h"

namespace tic {

// What a run trains on and validates on. No example of `validation` has ever been trained on,
// unless --eval_split_name names the training split itself.
struct TrainingData {
  std::unique_ptr<Dataset> training;
  std::unique_ptr<Dataset> validation;  // Null if the run scores none.

  // Only for a fold of cross_validate: the whole split, and the examples of it that are held out.
  std::unique_ptr<Dataset> whole;
  Indices fold;
  int64_t trained_in_fold = 0;  // So many of those the first weights have seen already.

  // Only the chief has these.
  ExampleHistory history;  // With this job's examples in it.
  uint64_t training_id = 0;
  uint64_t validation_id = 0;
};

// Classes come in the order of the run that is resumed. All workers call it together, and it fails
// unless they have the same data. The options have their choices made.
TrainingData open_training_data(const TrainOptions& options, const WeightSource& weight_source,
                                const Cluster& cluster);

}  // namespace tic
