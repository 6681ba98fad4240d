#include "kernels/cuda/depthwise.h"
#include "kernels/cuda/strips.cuh"

namespace tic::kernels::cuda {
namespace {

using formulas::Sweep;

template <typename Pack>
__device__ void convolve_strip(const Sweep& sweep, const ConvForward& io,
                               const PackAffine<Pack>& affine, Strips::Place strip,
                               LanesOf<Pack> (&sums)[kStrip]) {
  const ShortAxis rows(sweep.rows);
  const ShortAxis columns(sweep.columns);
  const int64_t c = thread_channel<Pack>();
  const int left = strip.in_row * kStrip * columns.stride - columns.padding;
  for (int tap_row = 0; tap_row < rows.window; ++tap_row) {
    const int row = strip.row * rows.stride - rows.padding + tap_row;
    if (row < 0 || row >= rows.input) continue;
    const int64_t row_start = (strip.image * rows.input + row) * columns.input;
    for (int phase = 0; phase < columns.stride && phase < columns.window; ++phase) {
      add_phase<Pack>({io.x.z, affine, c, row_start, columns.input, left + phase, columns.stride},
                      columns.taps_in_phase(phase),
                      io.weights + (tap_row * columns.window + phase) * sweep.channels + c,
                      columns.stride * sweep.channels, sums);
    }
  }
}

template <typename Pack>
__global__ void __launch_bounds__(kStripThreads, kMinBlocksPerSm)
    depthwise_kernel(Sweep sweep, Strips strips, ConvForward io, float* partials) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  LanesOf<Pack> moments[2] = {};
  if (c < sweep.channels) {
    const PackAffine<Pack> affine(io.x.affine, c);
    grid_stride_pixels(strips.count(), [&](int64_t index) {
      const Strips::Place strip = strips[index];
      LanesOf<Pack> sums[kStrip] = {};
      convolve_strip(sweep, io, affine, strip, sums);

      const int64_t row_start =
          (strip.image * sweep.rows.output + strip.row) * sweep.columns.output;
      for (int s = 0; s < kStrip; ++s) {
        const int column = strip.in_row * kStrip + s;
        if (column >= sweep.columns.output) continue;
        const LanesOf<Pack> y = store<Pack>(sums[s], io.y, row_start + column, c);
        moments[0] += y;
        add_products(moments[1], y, y);
      }
    });
  }
  if (io.sums_moments) store_partial(moments, sweep.channels, partials);
}

}  // namespace

size_t depthwise_scratch_bytes(const Sweep& sweep) {
  return partials_bytes({output_strips(sweep).count(), sweep.channels}, 2, kStripLimits);
}

PairSums depthwise(const Sweep& sweep, const ConvForward& io, std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  const Strips strips = output_strips(sweep);
  return with_pack(sweep.channels, {io.y}, [&]<typename Pack>(Pack) {
    const Grid grid =
        reduction_grid({strips.count(), sweep.channels}, Pack::kLanes, 2, kStripLimits);
    launch(depthwise_kernel<Pack>, grid, stream, sweep, strips, io, partials);
    return PairSums{{grid.blocks.y, sweep.channels},
                    partials,
                    sweep.batch * sweep.rows.output * sweep.columns.output};
  });
}

}  // namespace tic::kernels::cuda
