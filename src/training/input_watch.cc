#include "training/input_watch.h"

#include <chrono>
#include <thread>
#include <utility>

#include "base/process/activity.h"
#include "data/pipeline/pipeline.h"
#include "step/trainer.h"

namespace tic {
namespace {

// A window's minimum length, which outlasts the prefetched batches.
constexpr int64_t kWindowSteps = 4;
constexpr double kWindowSeconds = 1;

constexpr int kStarvedWindows = 3;

}  // namespace

void wait_while_busy(const InputPipeline& input, int64_t batches, Trainer& trainer) {
  const Activity activity("waiting for input, and for the devices");
  while (input.must_wait_for(batches) && trainer.is_busy()) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

std::optional<StepSpan> InputWatch::step_done(const StepSpan& step) {
  if (has_reported_) return std::nullopt;
  window_ = window_ + step;
  if (window_.steps < kWindowSteps || window_.seconds < kWindowSeconds) return std::nullopt;

  const StepSpan window = std::exchange(window_, {});
  const bool is_starved = window.waiting_share() >= kInputBoundShare;
  starved_ = is_starved ? starved_ + window : StepSpan{};
  starved_windows_ = is_starved ? starved_windows_ + 1 : 0;
  if (starved_windows_ < kStarvedWindows) return std::nullopt;
  has_reported_ = true;
  return starved_;
}

}  // namespace tic
