#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/formulas/host_device.h"

// What a device records of its steps, so that the host need not synchronize after each.
namespace tic::formulas {

// Frozen at the first step that leaves something not finite.
struct StepRecord {
  float loss = 0;          // With the weight decay's part.
  float penalty = 0;       // The weight decay's part of the next step's loss.
  float faulty_steps = 0;  // That step, and those after it.
};

TIC_FORMULA StepRecord next_record(StepRecord last, float mean_loss, float next_penalty) {
  if (last.faulty_steps > 0) return {last.loss, last.penalty, last.faulty_steps + 1};
  const float loss = mean_loss + last.penalty;
  const bool is_finite = fabsf(loss) < INFINITY && fabsf(next_penalty) < INFINITY;
  return {loss, next_penalty, is_finite ? 0.0F : 1.0F};
}

TIC_FORMULA bool has_just_failed(StepRecord record) { return record.faulty_steps == 1; }

// Variables start at multiples of this in their flat buffers, so a peak is of one variable.
constexpr int64_t kValuesPerPeak = 16;

// The largest magnitude, with NaN as infinity.
TIC_FORMULA float peak_of(const float* values, int64_t count) {
  float peak = 0;
  for (int64_t i = 0; i < count; ++i) {
    peak = fabsf(values[i]) < INFINITY ? fmaxf(peak, fabsf(values[i])) : INFINITY;
  }
  return peak;
}

}  // namespace tic::formulas
