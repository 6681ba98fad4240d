#include <cmath>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/response_norm.h"
#include "kernels/formulas/sweep.h"

namespace tic::kernels::cuda {
namespace {

using formulas::ResponseNorm;

// As indices into the tensor.
__device__ formulas::Range neighbours(ResponseNorm norm, Pixels pixels, int64_t index) {
  const int64_t c = index % pixels.channels;
  const formulas::Axis channels{.input = pixels.channels,
                                .output = pixels.channels,
                                .window = 2 * norm.radius + 1,
                                .stride = 1,
                                .padding = norm.radius};
  const auto [begin, end] = inputs_of(channels, c);
  return {index - c + begin, index - c + end};
}

__device__ float base_of(ResponseNorm norm, ImageIn x, formulas::Range near) {
  float squares = 0;
  for (int64_t j = near.begin; j < near.end; ++j) squares += value_at(x, j) * value_at(x, j);
  return norm.bias + norm.alpha * squares;
}

}  // namespace

void response_norm(ResponseNorm norm, Pixels pixels, ImageIn x, ImageOut y, Stream stream) {
  for_each_index(pixels.count * pixels.channels, stream, [=] __device__(int64_t i) {
    set_value(y, i,
              value_at(x, i) * powf(base_of(norm, x, neighbours(norm, pixels, i)), -norm.beta));
  });
}

void response_norm_grad(ResponseNorm norm, Pixels pixels, ImageIn dy, ImageIn x, ImageOut dx,
                        std::byte* scratch, Stream stream) {
  auto* dbase = reinterpret_cast<float*>(scratch);
  const int64_t count = pixels.count * pixels.channels;
  for_each_index(count, stream, [=] __device__(int64_t i) {
    const float base = base_of(norm, x, neighbours(norm, pixels, i));
    dbase[i] = -norm.beta * value_at(dy, i) * value_at(x, i) * powf(base, -norm.beta) / base;
  });
  for_each_index(count, stream, [=] __device__(int64_t i) {
    const formulas::Range near = neighbours(norm, pixels, i);
    float sum = 0;
    for (int64_t j = near.begin; j < near.end; ++j) sum += dbase[j];
    const float direct = value_at(dy, i) * powf(base_of(norm, x, near), -norm.beta);
    set_value(dx, i, direct + 2 * norm.alpha * value_at(x, i) * sum);
  });
}

}  // namespace tic::kernels::cuda
