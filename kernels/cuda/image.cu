#include <cmath>
#include <type_traits>

#include "kernels/cuda/image.h"
#include "kernels/cuda/reduce.cuh"

namespace tic::kernels::cuda {
namespace {

template <int kIn, int kOut, typename Level>
__device__ void convert_one(const Images& images, const Level* levels,
                            const formulas::PixelScaling& scaling, ImageOut out, int64_t pixel) {
  float values[kOut];
  formulas::convert_pixel<kIn, kOut>(levels + pixel * kIn, images.jitter[pixel / images.each.count],
                                     scaling, values);
  for (int c = 0; c < kOut; ++c) set_value(out, pixel * kOut + c, values[c]);
}

template <int kIn, int kOut, typename Level>
void convert_each(Images images, const Level* levels, formulas::PixelScaling scaling, ImageOut out,
                  Stream stream) {
  for_each_index(images.batch * images.each.count, stream, [=] __device__(int64_t pixel) {
    convert_one<kIn, kOut>(images, levels, scaling, out, pixel);
  });
}

// This many three-byte pixels are three whole loads.
constexpr int kPixelsPerGroup = 16;
constexpr int kValuesPerGroup = 3 * kPixelsPerGroup;

template <typename Pack>
__device__ void convert_group(const uint8_t* levels, formulas::Jitter jitter,
                              const formulas::PixelScaling& scaling, ImageOut out, int64_t first) {
  uint32_t words[kValuesPerGroup / 4];
  for (int k = 0; k < 3; ++k) {
    const uint4 four = reinterpret_cast<const uint4*>(levels + first)[k];
    words[4 * k] = four.x;
    words[4 * k + 1] = four.y;
    words[4 * k + 2] = four.z;
    words[4 * k + 3] = four.w;
  }
  const auto level = [&](int i) { return static_cast<float>(words[i / 4] >> (i % 4 * 8) & 0xFF); };

  float values[kValuesPerGroup];
  TIC_UNROLL
  for (int i = 0; i < kValuesPerGroup; i += 3) {
    const float pixel[] = {level(i), level(i + 1), level(i + 2)};
    formulas::convert_pixel<3, 3>(pixel, jitter, scaling, values + i);
  }
  TIC_UNROLL
  for (int i = 0; i < kValuesPerGroup; i += Pack::kLanes) {
    store<Pack>(make_lanes<Pack::kLanes>([&](int k) { return values[i + k]; }), out, first + i);
  }
}

// Training's input. The few groups that an image ends in go pixel by pixel.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    convert_bytes_kernel(Images images, const uint8_t* levels, formulas::PixelScaling scaling,
                         ImageOut out) {
  wait_for_inputs();
  const int64_t pixels = images.batch * images.each.count;
  grid_stride_loop(divide_up(pixels, kPixelsPerGroup), [&](int64_t group) {
    const int64_t first = group * kPixelsPerGroup;
    const int64_t image = first / images.each.count;
    if (first + kPixelsPerGroup <= (image + 1) * images.each.count) {
      return convert_group<Pack>(levels, images.jitter[image], scaling, out, 3 * first);
    }
    for (int64_t pixel = first; pixel < first + kPixelsPerGroup && pixel < pixels; ++pixel) {
      convert_one<3, 3>(images, levels, scaling, out, pixel);
    }
  });
}

// A block takes an image, and each thread writes only the values that it has read itself.
template <int kChannels>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    standardize_kernel(Images images, const float* in, float* out) {
  wait_for_inputs();
  const int64_t pixels = images.each.count;
  const auto for_each_own_value = [&](auto visit) {
    for (int64_t pixel = threadIdx.y; pixel < pixels; pixel += blockDim.y) {
      for (int c = 0; c < kChannels; ++c) visit((blockIdx.x * pixels + pixel) * kChannels + c, c);
    }
  };

  Sums<double, kChannels> means{};
  for_each_own_value([&](int64_t i, int c) { means.of[c] += in[i]; });
  means = reduce_over_y(means);
  double mean = 0;
  for (double& channel_mean : means.of) {
    channel_mean /= pixels;
    mean += channel_mean / kChannels;
  }

  // Contrast moves no channel's mean.
  const float contrast = images.jitter[blockIdx.x].contrast;
  const auto centred = [&](int64_t i, int c) {
    return (in[i] - means.of[c]) * contrast + means.of[c] - mean;
  };
  double squares = 0;
  for_each_own_value([&](int64_t i, int c) { squares += centred(i, c) * centred(i, c); });
  const double factor = 1 / sqrt(fmax(reduce_over_y(squares), 1.0) / (pixels * kChannels));
  for_each_own_value([&](int64_t i, int c) { out[i] = centred(i, c) * factor; });
}

}  // namespace

template <typename Level>
void convert_pixels(Images images, const Level* levels, formulas::PixelScaling scaling,
                    ImageOut out, Stream stream) {
  if (images.each.channels == 1) return convert_each<1, 1>(images, levels, scaling, out, stream);
  if (out.depth == 1) return convert_each<3, 1>(images, levels, scaling, out, stream);
  if constexpr (std::is_same_v<Level, uint8_t>) {
    launch(out.storage == Storage::kFloat32 ? convert_bytes_kernel<FourFloats>
                                            : convert_bytes_kernel<EightBfloats>,
           grid_along(divide_up(images.batch * images.each.count, kPixelsPerGroup)), stream, images,
           levels, scaling, out);
  } else {
    convert_each<3, 3>(images, levels, scaling, out, stream);
  }
}

template void convert_pixels(Images, const uint8_t*, formulas::PixelScaling, ImageOut, Stream);
template void convert_pixels(Images, const float*, formulas::PixelScaling, ImageOut, Stream);

void standardize(Images images, const float* in, float* out, Stream stream) {
  launch(images.each.channels == 3 ? standardize_kernel<3> : standardize_kernel<1>,
         block_for_each(images.batch, images.each.channels * sizeof(double)), stream, images, in,
         out);
}

// A thread takes the same value of both images, so that they can be mixed in place.
void mix_pairs(Pairs pairs, ImageIn x, ImageOut mixed, Stream stream) {
  const int64_t size = pairs.rows * pairs.columns * x.depth;
  for_each_index(divide_up(pairs.batch, 2) * size, stream, [=] __device__(int64_t index) {
    const int64_t pair = index / size;
    const int64_t i = index + pair * size;
    const float a = value_at(x, i);
    if (2 * pair + 1 == pairs.batch) return set_value(mixed, i, a);
    const float b = value_at(x, i + size);
    const int64_t pixel = index % size / x.depth;
    const float share =
        own_share_at(pairs.mixes[pair], pixel / pairs.columns, pixel % pairs.columns);
    set_value(mixed, i, formulas::blend(share, a, b));
    set_value(mixed, i + size, formulas::blend(share, b, a));
  });
}

}  // namespace tic::kernels::cuda
