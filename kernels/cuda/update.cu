#include <cmath>
#include <variant>

#include "kernels/cuda/reduce.cuh"
#include "kernels/cuda/update.h"

namespace tic::kernels::cuda {
namespace {

template <typename Pack, typename Rule>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    update_kernel(Rule rule, Update update) {
  wait_for_inputs();
  constexpr int kLanes = Pack::kLanes;
  formulas::StepScalars step{.rate = *update.rate};
  for (int k = 0; k < Rule::kPowers; ++k) step.powers[k] = *update.powers[k];

  grid_stride_loop(update.count / kLanes, [&](int64_t pack) {
    const int64_t i = pack * kLanes;
    const Lanes<kLanes> gradient = load_floats<kLanes>(update.gradient + i);
    Lanes<kLanes> weights = load_floats<kLanes>(update.old.weights + i);
    Lanes<kLanes> slots[formulas::kMaxSlots] = {};
    for (int k = 0; k < Rule::kSlots; ++k) slots[k] = load_floats<kLanes>(update.old.slots[k] + i);

    TIC_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      const float decay = i + lane < update.undecayed ? 0 : update.weight_decay;
      const formulas::WeightState next = apply_rule(
          rule, {weights[lane], {slots[0][lane], slots[1][lane]}}, gradient[lane], decay, step);
      weights[lane] = next.weight;
      for (int k = 0; k < Rule::kSlots; ++k) slots[k][lane] = next.slots[k];
    }
    store_floats(weights, update.next.weights + i);
    for (int k = 0; k < Rule::kSlots; ++k) store_floats(slots[k], update.next.slots[k] + i);
  });
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    chunk_squares_kernel(TrustedStep step, formulas::Squares* squares) {
  wait_for_inputs();
  const formulas::Range values = step.chunks[blockIdx.x].values;
  float of_weights = 0;
  float of_direction = 0;
  for (int64_t i = values.begin + threadIdx.y; i < values.end; i += blockDim.y) {
    of_weights += step.weights[i] * step.weights[i];
    of_direction += step.direction[i] * step.direction[i];
  }
  const formulas::Squares sum = reduce_over_y(formulas::Squares{of_weights, of_direction});
  if (threadIdx.y == 0) squares[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    update_chunk_kernel(TrustedStep step, const formulas::Squares* squares) {
  wait_for_inputs();
  const formulas::Chunk chunk = step.chunks[blockIdx.x];
  formulas::Squares own;
  for (int64_t k = chunk.norm_chunks.begin + threadIdx.y; k < chunk.norm_chunks.end;
       k += blockDim.y)
    own += squares[k];
  const float rate = *step.rate * trust_ratio(reduce_over_y(own));
  for (int64_t i = chunk.values.begin + threadIdx.y; i < chunk.values.end; i += blockDim.y) {
    step.next_weights[i] = step.weights[i] - rate * step.direction[i];
  }
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    moving_average_kernel(int64_t packs, AveragingRate averaging, const float* average,
                          const float* value, float* next) {
  wait_for_inputs();
  constexpr int kLanes = Pack::kLanes;
  grid_stride_loop(packs, [&](int64_t pack) {
    const Lanes<kLanes> last = load_floats<kLanes>(average + pack * kLanes);
    const Lanes<kLanes> values = load_floats<kLanes>(value + pack * kLanes);
    store_floats(
        make_lanes<kLanes>([&](int k) { return moving_average_of(averaging, last[k], values[k]); }),
        next + pack * kLanes);
  });
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    keep_peaks_kernel(int64_t count, const float* peaks, const float* values,
                      const formulas::StepRecord* record, float* next) {
  wait_for_inputs();
  using formulas::kValuesPerPeak;
  const bool is_due = has_just_failed(*record);
  if (!is_due && next == peaks) return;
  grid_stride_loop(count, [&](int64_t i) {
    next[i] = is_due ? formulas::peak_of(values + i * kValuesPerPeak, kValuesPerPeak) : peaks[i];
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

void clip_norm(int64_t count, float max_norm, const float* x, const float* sum_of_squares,
               float* clipped, Stream stream) {
  for_each_index(count, stream, [=] __device__(int64_t i) {
    clipped[i] = x[i] * formulas::clipping_factor(max_norm, *sum_of_squares);
  });
}

void take_trusted_step(const TrustedStep& step, std::byte* scratch, Stream stream) {
  auto* squares = reinterpret_cast<formulas::Squares*>(scratch);
  const Grid grid = block_for_each(step.chunk_count, sizeof(formulas::Squares));
  launch(chunk_squares_kernel, grid, stream, step, squares);
  launch(update_chunk_kernel, grid, stream, step, squares);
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

// The kernel nearly always returns at once, which is quicker with few blocks.
void keep_peaks(int64_t count, const float* peaks, const float* values,
                const formulas::StepRecord* record, float* next, Stream stream) {
  constexpr int kBlocks = 8;
  launch(keep_peaks_kernel, {dim3(kBlocks), dim3(kBlockThreads)}, stream, count, peaks, values,
         record, next);
}

}  // namespace tic::kernels::cuda
