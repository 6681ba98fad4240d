#pragma once

#include <optional>

#include "models/pretrained/pretrained.h"
#include "run/options/options.h"
#include "run/train_dir/resume_point.h"
#include "run/train_dir/run_record.h"
#include "step/trainer.h"

namespace tic {

// Where a run's first weights come from.
struct WeightSource {
  std::optional<Pretrained> weights;   // Nothing, if they are random.
  std::optional<ResumePoint> resumed;  // Set if they are the run's own.
  std::optional<RunRecord> record{};   // Of the train_dir, if it has any.
};

// As in Slim, a checkpoint in the run's own folder wins over --checkpoint_path. The winner sets the
// model, preprocessing and image size that `options` leaves open. Only the chief reads it; the
// other workers get its choices, and an empty result.
WeightSource open_weight_source(TrainOptions& options, const std::optional<ResumePoint>& resumed,
                                const Cluster& cluster = Cluster());

}  // namespace tic
