#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "step/trainer.h"
#include "tools/benchmark/process_usage.h"
#include "tools/benchmark/profile.h"

namespace tic {

// How long to go on timing something.
struct Length {
  std::optional<int> steps;  // If unset, until both of the others are reached.
  int min_steps = 1;
  double min_seconds = 0;
};

// The seconds that each call took.
std::vector<double> time_calls(const Length& length, const std::function<void()>& call);

// Runs a trainer's steps, and keeps the times of those on its synthetic batches. The trainer must
// outlive it.
class StepTimer {
 public:
  StepTimer(Trainer& trainer, const StepSettings& step, int clones, double learning_rate);

  int clones() const { return static_cast<int>(synthetic_.size()); }

  Trainer& trainer() const { return trainer_; }

  // These are not timed.
  void start_step(std::span<const Batch> batches);
  void finish_steps() { last_loss_ = trainer_.record().loss; }
  void synthetic_step();

  // These two return the times of these steps alone. A GPU takes its steps in bursts, since each
  // wait leaves it idle, and each step counts with its burst's mean.
  std::vector<double> time_steps(const Length& length, const std::function<void()>& start_one);
  std::vector<double> time_synthetic_steps(const Length& length);
  Profile profile_synthetic_steps(int steps);

  float last_loss() const { return last_loss_; }

  // Of all the timed steps so far.
  const std::vector<double>& step_secs() const { return step_secs_; }
  const CoreTimes& core_times_in_steps() const { return core_times_; }

 private:
  Trainer& trainer_;
  double learning_rate_;
  std::vector<Batch> synthetic_;  // One for each clone.
  int64_t steps_done_ = 0;
  float last_loss_ = 0;
  std::vector<double> step_secs_;
  CoreTimes core_times_;
};

}  // namespace tic
