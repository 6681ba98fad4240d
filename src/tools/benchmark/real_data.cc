#include "tools/benchmark/real_data.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>
#include <utility>

#include "base/statistics.h"
#include "base/stopwatch.h"
#include "training/input_watch.h"

namespace tic {
namespace {

constexpr int kTrials = 5;
constexpr double kTrialSecs = 1;
constexpr int kMinInputSteps = 3;
constexpr double kInputSecs = 2;
constexpr double kMaxCacheFillSecs = 20;

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Waits for input come in bursts, which a median would hide.

// All but the first epoch of a run read from the cache. Returns the images/s of filling it.
std::optional<double> fill_cache(StepInput& input) {
  if (!input.pipeline().cache_is_filling()) return std::nullopt;
  const Stopwatch time;
  int64_t images = 0;
  do {
    input.next();
    images += input.total_batch();
  } while (input.pipeline().cache_is_filling() && time.seconds() < kMaxCacheFillSecs);
  return images / time.seconds();
}

InputAlone time_input_alone(StepInput& input, std::optional<int> steps) {
  input.drain();
  const std::optional<double> filling = fill_cache(input);
  const InputTimes before = input.pipeline().times();
  const std::vector<double> seconds =
      time_calls({steps, kMinInputSteps, kInputSecs}, [&] { input.next(); });
  return {.images_per_sec = input.total_batch() / mean_of(seconds).value(),
          .filling_images_per_sec = filling,
          .times = input.pipeline().times() - before,
          .resources = input.pipeline().resources()};
}

std::vector<Length> split_into_trials(std::optional<int> steps) {
  if (!steps) return std::vector(kTrials, Length{.min_seconds = kTrialSecs});
  const int trials = std::min(*steps, kTrials);
  std::vector<Length> lengths;
  lengths.reserve(trials);
  for (int trial = 0; trial < trials; ++trial) {
    lengths.push_back({.steps = (*steps + trial) / trials});
  }
  return lengths;
}

}  // namespace

StepInput::StepInput(InputPipeline pipeline, const Subject& subject)
    : pipeline_(std::move(pipeline)),
      total_batch_(subject.total_batch()),
      batches_(subject.clones) {}

std::span<const Batch> StepInput::next() {
  for (Batch& batch : batches_) batch = *pipeline_.next();
  examples_taken_ += total_batch_;
  return batches_;
}

void StepInput::drain() {
  for (int step = 0; step < kPrefetchSteps; ++step) next();
}

void StepInput::wait_until_prefetched(double timeout_secs) const {
  const int64_t when_prefetched = examples_taken_ + kPrefetchSteps * total_batch_;
  const Stopwatch time;
  while (pipeline_.times().examples < when_prefetched && time.seconds() < timeout_secs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

RealData time_real_data(StepTimer& timer, StepInput& input, std::optional<int> steps) {
  const InputAlone alone = time_input_alone(input, steps);
  const double input_secs = input.total_batch() / alone.images_per_sec;
  const auto real_step = [&] {
    wait_while_busy(input.pipeline(), timer.clones(), timer.trainer());
    timer.start_step(input.next());
  };

  std::vector<double> ratios;
  std::vector<double> real_secs;
  double waiting_secs = 0;
  for (const Length& trial : split_into_trials(steps)) {
    // Work left over from the real trial would be charged to the synthetic one.
    input.wait_until_prefetched(/*timeout_secs=*/1 + 2 * kPrefetchSteps * input_secs);
    const double synthetic_secs = mean_of(timer.time_synthetic_steps(trial)).value();

    // An input that may not keep up has no head start in a long run, so it gets none here. On the
    // CPU it can count on only half of the cores.
    if (input_secs > synthetic_secs / 2) {
      input.drain();
      real_step();
      timer.finish_steps();
    }
    const double waited_before = input.pipeline().times().waiting;
    const std::vector<double> seconds = timer.time_steps(trial, real_step);
    waiting_secs += input.pipeline().times().waiting - waited_before;
    ratios.push_back(mean_of(seconds).value() / synthetic_secs);
    real_secs.insert(real_secs.end(), seconds.begin(), seconds.end());
  }
  return {.input = alone,
          .images_per_sec = input.total_batch() / mean_of(real_secs).value(),
          .time_ratio = spread_of(ratios),
          .waiting_share = waiting_secs / sum_of(real_secs)};
}

}  // namespace tic
