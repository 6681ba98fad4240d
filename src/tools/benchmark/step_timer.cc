#include "tools/benchmark/step_timer.h"

#include <algorithm>
#include <climits>

#include "base/stopwatch.h"
#include "tools/benchmark/synthetic_batch.h"

namespace tic {

std::vector<double> time_calls(const Length& length, const std::function<void()>& call) {
  std::vector<double> seconds;
  const Stopwatch total;
  const auto is_done = [&] {
    if (length.steps) return std::ssize(seconds) >= *length.steps;
    return std::ssize(seconds) >= length.min_steps && total.seconds() >= length.min_seconds;
  };
  while (!is_done()) {
    const Stopwatch time;
    call();
    seconds.push_back(time.seconds());
  }
  return seconds;
}

StepTimer::StepTimer(Trainer& trainer, const StepSettings& step, int clones, double learning_rate)
    : trainer_(trainer), learning_rate_(learning_rate) {
  for (int clone = 0; clone < clones; ++clone) {
    synthetic_.push_back(synthetic_batch(step, /*key=*/clone));
  }
  // As a run's batches are.
  for (size_t clone = 0; const Tensor& pinned : trainer.pinned_images(clones)) {
    Tensor& images = synthetic_[clone++].images;
    std::copy_n(images.data(), images.type().bytes(), pinned.data());
    images = pinned;
  }
}

void StepTimer::start_step(std::span<const Batch> batches) {
  trainer_.start_step(batches, steps_done_++, learning_rate_);
}

void StepTimer::synthetic_step() {
  start_step(synthetic_);
  finish_steps();
}

std::vector<double> StepTimer::time_steps(const Length& length,
                                          const std::function<void()>& start_one) {
  constexpr int kStepsInBurst = 10;
  const int burst =
      trainer_.is_asynchronous() ? std::min(kStepsInBurst, length.steps.value_or(INT_MAX)) : 1;
  Length bursts = length;
  if (length.steps) bursts.steps = (*length.steps + burst - 1) / burst;
  const auto take_burst = [&] {
    for (int k = 0; k < burst; ++k) start_one();
    finish_steps();
  };
  std::vector<double> seconds;
  for (const double all : time_calls(bursts, take_burst)) {
    seconds.insert(seconds.end(), burst, all / burst);
  }
  return seconds;
}

std::vector<double> StepTimer::time_synthetic_steps(const Length& length) {
  const CoreTimes before = core_times();
  std::vector<double> seconds = time_steps(length, [&] { start_step(synthetic_); });
  core_times_ += core_times() - before;
  step_secs_.insert(step_secs_.end(), seconds.begin(), seconds.end());
  return seconds;
}

Profile StepTimer::profile_synthetic_steps(int steps) {
  std::vector<std::vector<KernelTime>> times;
  times.reserve(steps);
  for (int k = 0; k < steps; ++k) {
    times.push_back(trainer_.train_and_time_kernels(synthetic_, steps_done_++, learning_rate_));
  }
  return rank_by_time(times);
}

}  // namespace tic
