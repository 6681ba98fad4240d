#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/averaging.h"
#include "kernels/formulas/norms.h"
#include "kernels/formulas/step_record.h"
#include "kernels/formulas/update_rules.h"

// What changes from step to step is read from the device's memory, never passed by value.
namespace tic::kernels::cuda {

template <typename Number>
struct WeightArrays {
  Number* weights = nullptr;
  Number* slots[formulas::kMaxSlots] = {};
};

struct Update {
  int64_t count;
  float weight_decay;
  int64_t undecayed;  // The first `undecayed` weights get no weight decay.
  WeightArrays<const float> old;
  WeightArrays<float> next;
  const float* gradient;
  const float* rate;
  const float* powers[formulas::kMaxPowers];
};

void apply_update(const formulas::UpdateRule& rule, const Update& update, Stream stream);

void clip_norm(int64_t count, float max_norm, const float* x, const float* sum_of_squares,
               float* clipped, Stream stream);

struct TrustedStep {
  int64_t chunk_count;
  const formulas::Chunk* chunks;
  const float* rate;
  const float* weights;
  const float* direction;
  float* next_weights;
};

// The scratch memory holds a formulas::Squares for each chunk.
void take_trusted_step(const TrustedStep& step, std::byte* scratch, Stream stream);

struct AveragingRate {
  float rate;
  const float* min_rate;
  float gain;
};

TIC_FORMULA float moving_average_of(const AveragingRate& averaging, float average, float value) {
  const float rate = formulas::averaging_rate(averaging.rate, *averaging.min_rate);
  return average + rate * (value * averaging.gain - average);
}

void moving_average(int64_t count, AveragingRate averaging, const float* average,
                    const float* value, float* next, Stream stream);

void record_step(const formulas::StepRecord* last, const float* mean_loss, const float* penalty,
                 formulas::StepRecord* next, Stream stream);
void keep_peaks(int64_t count, const float* peaks, const float* values,
                const formulas::StepRecord* record, float* next, Stream stream);

}  // namespace tic::kernels::cuda
