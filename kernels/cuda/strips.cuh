#pragma once

#include "kernels/cuda/channels.cuh"
#include "kernels/cuda/short_axis.cuh"

// A depthwise kernel's thread takes a strip of pixels along a row, whose windows share most of
// their values. The taps of a window's row are taken in phases, a stride apart. From one tap of a
// phase to the next, each pixel of the strip needs what its neighbour just had, so only one pack is
// loaded.
namespace tic::kernels::cuda {

constexpr int kStrip = 4;

// These kernels need many registers, and so come in small blocks.
constexpr int kStripThreads = 128;
constexpr GridLimits kStripLimits{
    .threads = kStripThreads, .min_pixels_per_thread = 2, .max_blocks = 2048};

// The strips of a batch, row by row.
struct Strips {
  struct Place {
    int64_t image;
    int row;
    int in_row;
  };

  int64_t images;
  int64_t rows;
  int64_t per_row;

  __host__ __device__ int64_t count() const { return images * rows * per_row; }

  __device__ Place operator[](int64_t index) const {
    const int64_t row = index / per_row;
    return {row / rows, static_cast<int>(row % rows), static_cast<int>(index % per_row)};
  }
};

inline Strips output_strips(const formulas::Sweep& sweep) {
  return {sweep.batch, sweep.rows.output, divide_up(sweep.columns.output, kStrip)};
}

// Some pixels of one row, a step apart, through an affine. Beyond the row's ends they are zero.
template <typename Pack>
struct RowReader {
  ImageIn image;
  const PackAffine<Pack>& affine;
  int64_t channel;
  int64_t row_start;
  int width;
  int first_column;
  int step;

  __device__ LanesOf<Pack> operator()(int index) const {
    const int column = first_column + index * step;
    if (column < 0 || column >= width) return {};
    return affine(load<Pack>(image, row_start + column, channel));
  }
};

// What lies under one tap of each pixel of a strip.
template <typename Pack>
class SlidingStrip {
 public:
  __device__ explicit SlidingStrip(const RowReader<Pack>& read) : read_(read) {
    TIC_UNROLL
    for (int s = 1; s < kStrip; ++s) packs_[s] = read(s - 1);
  }

  // To the first tap of the phase, and then to each next one.
  __device__ void advance() {
    for (int s = 1; s < kStrip; ++s) packs_[s - 1] = packs_[s];
    packs_[kStrip - 1] = read_(next_++);
  }

  __device__ const LanesOf<Pack>& operator[](int s) const { return packs_[s]; }

 private:
  RowReader<Pack> read_;
  int next_ = kStrip - 1;
  LanesOf<Pack> packs_[kStrip];
};

// Adds one phase's products to a strip's sums. Its weights are `weight_step` floats apart.
template <typename Pack>
__device__ void add_phase(const RowReader<Pack>& read, int taps, const float* weights,
                          int64_t weight_step, LanesOf<Pack> (&sums)[kStrip]) {
  SlidingStrip<Pack> under(read);
  for (int tap = 0; tap < taps; ++tap) {
    under.advance();
    const LanesOf<Pack> weight = load_floats<Pack::kLanes>(weights + tap * weight_step);
    for (int s = 0; s < kStrip; ++s) add_products(sums[s], under[s], weight);
  }
}

}  // namespace tic::kernels::cuda
