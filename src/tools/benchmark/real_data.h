#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/pipeline/pipeline.h"
#include "tools/benchmark/measurements.h"
#include "tools/benchmark/step_timer.h"

namespace tic {

// A fresh training pipeline, read a step at a time. It is kPrefetchSteps steps ahead when it can
// be.
class StepInput {
 public:
  StepInput(InputPipeline pipeline, const Subject& subject);

  const InputPipeline& pipeline() const { return pipeline_; }
  int64_t total_batch() const { return total_batch_; }

  // A batch for each clone, valid until the next call.
  std::span<const Batch> next();

  // Discards the prefetched batches.
  void drain();
  // Waits until the prefetch queue is full. A failed read never fills it, hence the timeout.
  void wait_until_prefetched(double timeout_secs) const;

 private:
  InputPipeline pipeline_;
  int64_t total_batch_;
  int64_t examples_taken_ = 0;
  std::vector<Batch> batches_;
};

// Times the input alone, and then alternating trials of synthetic and of real steps. `steps` is the
// number of each of the three; unset, they take a few seconds.
RealData time_real_data(StepTimer& timer, StepInput& input, std::optional<int> steps);

}  // namespace tic
