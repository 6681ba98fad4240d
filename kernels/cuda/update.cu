#include <cmath>
#include <variant>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/update.h"

namespace tic::kernels::cuda {
namespace {

template <typename Pack, typename Rule>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    update_kernel(Rule rule, Update update) {
  constexpr int kLanes = Pack::kLanes;
  formulas::StepScalars step{.rate = *update.rate};
  for (int k = 0; k < Rule::kPowers; ++k) step.powers[k] = *update.powers[k];

  for_each_own_index(update.count / kLanes, [&](int64_t pack) {
    const int64_t i = pack * kLanes;
    const Lanes<kLanes> gradient = load_floats<kLanes>(update.gradient + i);
    Lanes<kLanes> weights = load_floats<kLanes>(update.old.weights + i);
    Lanes<kLanes> slots[formulas::kMaxSlots] = {};
    for (int k = 0; k < Rule::kSlots; ++k) slots[k] = load_floats<kLanes>(update.old.slots[k] + i);

    TIC_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      const float decay = i + lane < update.undecayed ? 0 : update.weight_decay;
      const formulas::WeightState next = rule({weights[lane], {slots[0][lane], slots[1][lane]}},
                                              gradient[lane] + decay * weights[lane], step);
      weights[lane] = next.weight;
      for (int k = 0; k < Rule::kSlots; ++k) slots[k][lane] = next.slots[k];
    }
    store_floats(weights, update.next.weights + i);
    for (int k = 0; k < Rule::kSlots; ++k) store_floats(slots[k], update.next.slots[k] + i);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    moving_average_kernel(int64_t packs, AveragingRate averaging, const float* average,
                          const float* value, float* next) {
  constexpr int kLanes = Pack::kLanes;
  for_each_own_index(packs, [&](int64_t pack) {
    const Lanes<kLanes> last = load_floats<kLanes>(average + pack * kLanes);
    const Lanes<kLanes> values = load_floats<kLanes>(value + pack * kLanes);
    store_floats(make_lanes<kLanes>([&](int k) { return moved(averaging, last[k], values[k]); }),
                 next + pack * kLanes);
  });
}

__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    keep_peaks_kernel(int64_t count, const float* peaks, const float* values,
                      const formulas::StepRecord* record, float* next) {
  using formulas::kValuesInAPeak;
  const bool is_due = has_just_failed(*record);
  if (!is_due && next == peaks) return;
  for_each_own_index(count, [&](int64_t i) {
    next[i] = is_due ? formulas::peak_of(values + i * kValuesInAPeak, kValuesInAPeak) : peaks[i];
  });
}

}  // namespace

void apply_update(const formulas::UpdateRule& rule, const Update& update, Stream stream) {
  with_float_pack(update.count, [&]<typename Pack>(Pack) {
    const auto apply = [&]<typename Rule>(Rule chosen) {
      launch(update_kernel<Pack, Rule>, grid_along(update.count / Pack::kLanes), stream, chosen,
             update);
    };
    std::visit(apply, rule);
  });
}

void moving_average(int64_t count, AveragingRate averaging, const float* average,
                    const float* value, float* next, Stream stream) {
  with_float_pack(count, [&]<typename Pack>(Pack) {
    const int64_t packs = count / Pack::kLanes;
    launch(moving_average_kernel<Pack>, grid_along(packs), stream, packs, averaging, average, value,
           next);
  });
}

void record_step(const formulas::StepRecord* last, const float* mean_loss, const float* penalty,
                 formulas::StepRecord* next, Stream stream) {
  for_each_index(1, stream,
                 [=] __device__(int64_t) { *next = next_record(*last, *mean_loss, *penalty); });
}

// Nearly always it has nothing to do, which a few blocks find out sooner.
void keep_peaks(int64_t count, const float* peaks, const float* values,
                const formulas::StepRecord* record, float* next, Stream stream) {
  constexpr int kBlocks = 8;
  launch(keep_peaks_kernel, {dim3(kBlocks), dim3(kBlockThreads)}, stream, count, peaks, values,
         record, next);
}

}  // namespace tic::kernels::cuda
