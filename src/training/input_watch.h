#pragma once

#include <cstdint>
#include <optional>

#include "data/pipeline/input_times.h"

namespace tic {

class InputPipeline;
class Trainer;

// Some consecutive steps.
struct StepSpan {
  int64_t steps = 0;
  double seconds = 0;
  InputTimes input;

  double waiting_share() const { return seconds > 0 ? input.waiting / seconds : 0; }
};

inline StepSpan operator+(const StepSpan& a, const StepSpan& b) {
  return {a.steps + b.steps, a.seconds + b.seconds, a.input + b.input};
}

// Input that comes while the devices still have work is not late. So call this before taking a
// step's batches, and whatever the pipeline then counts as waiting is time that they stood idle.
void wait_while_busy(const InputPipeline& input, int64_t batches, Trainer& trainer);

// Notices a run that stays input-bound. A slow start or one stall is not enough.
class InputWatch {
 public:
  // Call it after each step. Returns the steps that were starved, at most once.
  std::optional<StepSpan> step_done(const StepSpan& step);

 private:
  StepSpan window_;
  StepSpan starved_;  // The consecutive starved windows before window_.
  int starved_windows_ = 0;
  bool has_reported_ = false;
};

}  // namespace tic
