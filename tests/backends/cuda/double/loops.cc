#include "tests/backends/cuda/double/loops.h"

#include <algorithm>

namespace cuda_double {
namespace {

float* pixel(const Images& images, int64_t n, int64_t row, int64_t column) {
  return images.values + ((n * images.size[2] + row) * images.size[3] + column) * images.size[1];
}

void add_scaled(int64_t count, float factor, const float* from, float* to) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) to[i] += factor * from[i];
}

// Zeroes the result, then calls visit(a pixel of x, the filter's cell on it, the value of y).
template <typename Visit>
void for_each_product(const Convolution& c, const Images& result, Visit visit) {
  std::fill_n(result.values, result.count(), 0.0F);
  const auto [batch, depth, rows, columns] = c.y.size;
  const int64_t window_columns = c.weights.size[3];
  for (int64_t at = 0; at < batch * rows * columns; ++at) {
    const int64_t top = at / columns % rows * c.strides[0] - c.padding[0];
    const int64_t left = at % columns * c.strides[1] - c.padding[1];
    for (int64_t tap = 0; tap < c.weights.size[2] * window_columns; ++tap) {
      const int64_t i = tap / window_columns;
      const int64_t j = tap % window_columns;
      if (top + i < 0 || top + i >= c.x.size[2] || left + j < 0 || left + j >= c.x.size[3])
        continue;
      float* x = pixel(c.x, at / columns / rows, top + i, left + j);
      for (int64_t o = 0; o < depth; ++o)
        visit(x, pixel(c.weights, o, i, j), c.y.values[at * depth + o]);
    }
  }
}

}  // namespace

void multiply(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, float* c, int64_t c_leading) {
  const auto at = [](Matrix matrix, int64_t row, int64_t column) {
    return matrix
        .values[matrix.transposed ? row * matrix.leading + column : column * matrix.leading + row];
  };
  for (int64_t column = 0; column < n; ++column) {
    float* sums = c + column * c_leading;
    std::fill_n(sums, m, 0.0F);
    for (int64_t i = 0; i < k; ++i) {
      const float factor = at(b, i, column);
      for (int64_t row = 0; row < m; ++row) sums[row] += at(a, row, i) * factor;
    }
  }
}

void compute_y(const Convolution& convolution) {
  const int64_t channels = convolution.x.size[1];
  for_each_product(convolution, convolution.y, [=](const float* x, const float* weights, float& y) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < channels; ++i) sum += x[i] * weights[i];
    y += sum;
  });
}

void compute_x(const Convolution& convolution) {
  for_each_product(convolution, convolution.x, [&](float* x, const float* weights, float y) {
    add_scaled(convolution.x.size[1], y, weights, x);
  });
}

void compute_weights(const Convolution& convolution) {
  for_each_product(convolution, convolution.weights, [&](const float* x, float* weights, float y) {
    add_scaled(convolution.x.size[1], y, x, weights);
  });
}

}  // namespace cuda_double
