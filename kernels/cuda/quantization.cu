#include "kernels/cuda/quantization.h"
#include "kernels/cuda/reduce.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Interval;
using formulas::Quantizer;

struct Hull {
  __device__ Interval operator()(Interval a, Interval b) const {
    return {fminf(a.low, b.low), fmaxf(a.high, b.high)};
  }
};

// Each block's. Those of all blocks are floats too, so a second launch of one block finishes.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    extremes_kernel(int64_t packs, ImageIn x, Interval* of_blocks) {
  wait_for_inputs();
  Interval range;
  grid_stride_fetches<kPixelsAtOnce>(
      packs, [&](int64_t pack) { return fetch<Pack>(x, pack * Pack::kLanes); },
      [&](int64_t /*pack*/, Fetched<Pack> fetched) {
        const LanesOf<Pack> values = Pack::widen(fetched);
        for (const float value : values.of) range = Hull{}(range, {value, value});
      });
  range = reduce_over_y(range, Hull{});
  if (threadIdx.y == 0) of_blocks[blockIdx.y] = range;
}

int64_t blocks_of_extremes(int64_t count) {
  constexpr int64_t kValuesPerThread = 64;
  constexpr int64_t kMostBlocks = 1024;
  return std::min(divide_up(count, kValuesPerThread * kBlockThreads), kMostBlocks);
}

void launch_extremes(int64_t count, ImageIn x, int64_t blocks, Interval* of_blocks, Stream stream) {
  const Grid grid{dim3(1, blocks), dim3(1, kBlockThreads), kBlockThreads * sizeof(Interval)};
  with_pack(count, {{.storage = x.storage}}, [&]<typename Pack>(Pack) {
    launch(extremes_kernel<Pack>, grid, stream, count / Pack::kLanes, x, of_blocks);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    fake_quantize_kernel(int64_t packs, Rounding rounding, ImageIn x, ImageOut y) {
  wait_for_inputs();
  const Quantizer quantizer = formulas::activation_quantizer(*rounding.range);
  const bool is_on = *rounding.is_on != 0;
  grid_stride_loop(packs, [&](int64_t pack) {
    LanesOf<Pack> values = load<Pack>(x, pack * Pack::kLanes);
    for (float& value : values.of)
      value = is_on ? formulas::fake_quantize(quantizer, value) : value;
    store<Pack>(values, y, pack * Pack::kLanes);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    fake_quantize_grad_kernel(int64_t packs, Rounding rounding, ImageIn dy, ImageIn x,
                              ImageOut dx) {
  wait_for_inputs();
  const Quantizer quantizer = formulas::activation_quantizer(*rounding.range);
  const bool is_on = *rounding.is_on != 0;
  grid_stride_loop(packs, [&](int64_t pack) {
    const int64_t i = pack * Pack::kLanes;
    const LanesOf<Pack> values = load<Pack>(x, i);
    const LanesOf<Pack> gradients = load<Pack>(dy, i);
    const auto passed = [&](int lane) {
      return !is_on || formulas::passes_gradient(quantizer, values[lane]) ? gradients[lane] : 0;
    };
    store<Pack>(make_lanes<Pack::kLanes>(passed), dx, i);
  });
}

// A block takes a few channels, and its threads share their rows.
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    fake_quantize_weights_kernel(WeightRounding job) {
  wait_for_inputs();
  const formulas::WeightMatrix matrix = job.matrix;
  const int64_t c = thread_channel<OneValue>();
  const int64_t rows =
      c < matrix.channels ? formulas::taps_of(matrix) * formulas::rows_for_a_tap(matrix) : 0;
  float peak = 0;
  grid_stride_pixels(rows, [&](int64_t row) {
    peak = fmaxf(peak, fabsf(job.weights[row * matrix.channels + c]));
  });
  const Quantizer quantizer = formulas::weight_quantizer(reduce_over_y(peak, Max{}));
  float correction = 0;
  grid_stride_pixels(rows, [&](int64_t row) {
    const float weight = job.weights[row * matrix.channels + c];
    const float rounded = *job.is_on != 0 ? formulas::fake_quantize(quantizer, weight) : weight;
    job.rounded[row * matrix.channels + c] = rounded;
    correction += (weight - rounded) * job.means[formulas::input_channel_of(matrix, row, c)] *
                  formulas::share_off_padding(matrix, row / formulas::rows_for_a_tap(matrix));
  });
  correction = reduce_over_y(correction);
  if (rows > 0 && threadIdx.y == 0) job.corrections[c] = correction;
}

// One block, so that the count is read before it moves on.
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    learn_average_kernel(int64_t count, bool holds_peaks, const float* old, const float* values,
                         const float* is_on, float* next) {
  wait_for_inputs();
  if (threadIdx.x == 0) *shared_memory<float>() = old[count];
  __syncthreads();
  const float batches = *shared_memory<float>();
  grid_stride_loop(count, [&](int64_t i) {
    next[i] =
        *is_on != 0 ? formulas::learned_average(old[i], batches, values[i], holds_peaks) : old[i];
  });
  if (threadIdx.x == 0) next[count] = batches + (*is_on != 0 ? 1 : 0);
}

}  // namespace

size_t extremes_scratch_bytes(int64_t count) {
  return blocks_of_extremes(count) * sizeof(Interval);
}

void extremes(int64_t count, ImageIn x, Interval* range, std::byte* scratch, Stream stream) {
  const int64_t blocks = blocks_of_extremes(count);
  launch_extremes(count, x, blocks, reinterpret_cast<Interval*>(scratch), stream);
  launch_extremes(2 * blocks, {scratch}, 1, range, stream);
}

void learn_average(int64_t count, bool holds_peaks, const float* old, const float* values,
                   const float* is_on, float* next, Stream stream) {
  launch(learn_average_kernel, {dim3(1), grid_along(count).threads, sizeof(float)}, stream, count,
         holds_peaks, old, values, is_on, next);
}

void fake_quantize(int64_t count, Rounding rounding, ImageIn x, ImageOut y, Stream stream) {
  with_pack(count, {{.storage = x.storage}}, [&]<typename Pack>(Pack) {
    const int64_t packs = count / Pack::kLanes;
    launch(fake_quantize_kernel<Pack>, grid_along(packs), stream, packs, rounding, x, y);
  });
}

void fake_quantize_grad(int64_t count, Rounding rounding, ImageIn dy, ImageIn x, ImageOut dx,
                        Stream stream) {
  with_pack(count, {{.storage = x.storage}}, [&]<typename Pack>(Pack) {
    const int64_t packs = count / Pack::kLanes;
    launch(fake_quantize_grad_kernel<Pack>, grid_along(packs), stream, packs, rounding, dy, x, dx);
  });
}

void fake_quantize_weights(const WeightRounding& job, Stream stream) {
  constexpr int kChannelsInABlock = 8;  // A sector of memory.
  const Grid grid{dim3(divide_up(job.matrix.channels, kChannelsInABlock)),
                  dim3(kChannelsInABlock, kBlockThreads / kChannelsInABlock),
                  kBlockThreads * sizeof(float)};
  launch(fake_quantize_weights_kernel, grid, stream, job);
}

}  // namespace tic::kernels::cuda
