#pragma once

#include <array>
#include <cstdint>

// The arithmetic of the double's libraries. It shares no code with the back ends.
namespace cuda_double {

// Column-major, as in BLAS.
struct Matrix {
  const float* values;
  int64_t leading;
  bool transposed;
};

// c = a [m, k] x b [k, n].
void multiply(int64_t m, int64_t n, int64_t k, Matrix a, Matrix b, float* c, int64_t c_leading);

// Its sizes are N, C, H, W, and its channels come last in memory.
struct Images {
  float* values;
  std::array<int64_t, 4> size;

  int64_t count() const { return size[0] * size[1] * size[2] * size[3]; }
};

struct Convolution {
  Images x;
  Images weights;
  Images y;
  std::array<int64_t, 2> strides;
  std::array<int64_t, 2> padding;  // Before the first row and column.
};

void compute_y(const Convolution& convolution);
void compute_x(const Convolution& convolution);
void compute_weights(const Convolution& convolution);

}  // namespace cuda_double
