#include <cmath>

#include "kernels/cuda/channel_sums.cuh"
#include "kernels/cuda/loss.h"
#include "kernels/formulas/sigmoid_loss.h"

namespace tic::kernels::cuda {
namespace {

__device__ float class_weight(const Prediction& prediction, int64_t i) {
  const float* weights = prediction.class_weights;
  return weights != nullptr ? weights[i % prediction.examples.channels] : 1;
}

__device__ float weighted_target(const Prediction& prediction, int64_t i) {
  return class_weight(prediction, i) * prediction.targets[i];
}

__device__ formulas::BinaryTarget binary_target(const Prediction& prediction, float threshold,
                                                int64_t i) {
  return formulas::binary_target(prediction.targets[i], threshold, class_weight(prediction, i));
}

// Of term(index) for each class of the block's example.
template <typename Term>
__device__ float sum_over_classes(const Prediction& prediction, Term term) {
  const int64_t classes = prediction.examples.channels;
  float sum = 0;
  for (int64_t c = threadIdx.y; c < classes; c += blockDim.y) sum += term(blockIdx.x * classes + c);
  return reduce_over_y(sum);
}

// Calls visit(index, the logarithm of its softmax) for this thread's share of the block's example.
template <typename Visit>
__device__ void for_each_log_probability(const Prediction& prediction, Visit visit) {
  const float* logits = prediction.logits;
  const int64_t start = blockIdx.x * prediction.examples.channels;
  const int64_t first = start + threadIdx.y;
  const int64_t end = start + prediction.examples.channels;

  float largest = -INFINITY;
  for (int64_t i = first; i < end; i += blockDim.y) largest = fmaxf(largest, logits[i]);
  largest = reduce_over_y(largest, Max{});
  float total = 0;
  for (int64_t i = first; i < end; i += blockDim.y) total += expf(logits[i] - largest);
  const float log_total = logf(reduce_over_y(total));
  for (int64_t i = first; i < end; i += blockDim.y) visit(i, logits[i] - largest - log_total);
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    example_loss_kernel(Prediction prediction, float* losses) {
  wait_for_inputs();
  float loss = 0;
  for_each_log_probability(prediction, [&](int64_t i, float log_probability) {
    loss -= weighted_target(prediction, i) * log_probability;
  });
  loss = reduce_over_y(loss);
  if (threadIdx.y == 0) losses[blockIdx.x] = loss;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    example_sigmoid_loss_kernel(Prediction prediction, float threshold, float* losses) {
  wait_for_inputs();
  const float loss = sum_over_classes(prediction, [&](int64_t i) {
    return formulas::sigmoid_loss(prediction.logits[i], binary_target(prediction, threshold, i));
  });
  if (threadIdx.y == 0) losses[blockIdx.x] = loss / prediction.examples.channels;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    mean_loss_kernel(Prediction prediction, const float* losses, float* loss) {
  wait_for_inputs();
  const int64_t count = prediction.examples.count;
  double sum = 0;
  for (int64_t i = threadIdx.y; i < count; i += blockDim.y) sum += losses[i];
  sum = reduce_over_y(sum);
  if (threadIdx.y == 0) *loss = prediction.weight * sum / count;
}

__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    logits_grad_kernel(Prediction prediction, const float* dloss, float* dlogits) {
  wait_for_inputs();
  const float factor = *dloss * prediction.weight / prediction.examples.count;
  const auto target = [&](int64_t i) { return weighted_target(prediction, i); };
  const float total =
      prediction.class_weights != nullptr ? sum_over_classes(prediction, target) : 1;
  for_each_log_probability(prediction, [&](int64_t i, float log_probability) {
    dlogits[i] = factor * (total * expf(log_probability) - target(i));
  });
}

// A flat buffer as pixels of one pack each.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    squares_kernel(int64_t packs, const float* values, float* partials) {
  wait_for_inputs();
  LanesOf<Pack> squares{};
  grid_stride_pixels(packs, [&](int64_t pack) {
    const LanesOf<Pack> own = load_floats<Pack::kLanes>(values + pack * Pack::kLanes);
    add_products(squares, own, own);
  });
  float sum = 0;
  for (const float square : squares.of) sum += square;
  sum = reduce_over_y(sum);
  if (threadIdx.y == 0) partials[blockIdx.y] = sum;
}

int64_t blocks_of_squares(int64_t count) {
  constexpr int64_t kValuesPerThread = 64;
  return std::min(divide_up(count, kValuesPerThread * kBlockThreads), kReductionLimits.max_blocks);
}

}  // namespace

void smooth_targets(Pixels examples, float smoothing, const int32_t* labels, float* targets,
                    Stream stream) {
  const float floor = smoothing / examples.channels;
  for_each_index(examples.count * examples.channels, stream, [=] __device__(int64_t i) {
    const bool is_label = i % examples.channels == labels[i / examples.channels];
    targets[i] = is_label ? floor + (1 - smoothing) : floor;
  });
}

void cross_entropy(Prediction prediction, float* loss, std::byte* scratch, Stream stream) {
  auto* losses = reinterpret_cast<float*>(scratch);
  launch(example_loss_kernel, block_for_each(prediction.examples.count, sizeof(float)), stream,
         prediction, losses);
  launch(mean_loss_kernel, block_for_each(1, sizeof(double)), stream, prediction, losses, loss);
}

void cross_entropy_grad(Prediction prediction, const float* dloss, float* dlogits, Stream stream) {
  launch(logits_grad_kernel, block_for_each(prediction.examples.count, sizeof(float)), stream,
         prediction, dloss, dlogits);
}

void sigmoid_loss(Prediction prediction, float threshold, float* loss, std::byte* scratch,
                  Stream stream) {
  auto* losses = reinterpret_cast<float*>(scratch);
  launch(example_sigmoid_loss_kernel, block_for_each(prediction.examples.count, sizeof(float)),
         stream, prediction, threshold, losses);
  launch(mean_loss_kernel, block_for_each(1, sizeof(double)), stream, prediction, losses, loss);
}

void sigmoid_loss_grad(Prediction prediction, float threshold, const float* dloss, float* dlogits,
                       Stream stream) {
  const int64_t count = prediction.examples.count * prediction.examples.channels;
  for_each_index(count, stream, [=] __device__(int64_t i) {
    const float slope =
        sigmoid_loss_slope(prediction.logits[i], binary_target(prediction, threshold, i));
    dlogits[i] = *dloss * prediction.weight / count * slope;
  });
}

size_t weight_penalty_scratch_bytes(int64_t count) {
  return blocks_of_squares(count) * sizeof(float);
}

void weight_penalty(int64_t count, float decay, const float* weights, float* penalty,
                    std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  const Grid grid{dim3(1, blocks_of_squares(count)), dim3(1, kBlockThreads),
                  kBlockThreads * sizeof(float)};
  with_float_pack(count, [&]<typename Pack>(Pack) {
    launch(squares_kernel<Pack>, grid, stream, count / Pack::kLanes, weights, partials);
  });
  reduce_partials<1>(
      {grid.blocks.y, 1}, partials, stream,
      [=] __device__(int64_t, Sums<double, 1> squares) { *penalty = decay * squares.of[0] / 2; });
}

}  // namespace tic::kernels::cuda
