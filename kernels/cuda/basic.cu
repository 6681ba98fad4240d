#include "kernels/cuda/arithmetic.cuh"
#include "kernels/cuda/basic.h"
#include "kernels/cuda/channel_sums.cuh"
#include "kernels/formulas/dropout.h"

namespace tic::kernels::cuda {
namespace {

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    combine_kernel(int64_t packs, Combination combination, ImageOut out) {
  wait_for_inputs();
  grid_stride_loop(packs, [&](int64_t pack) {
    const int64_t i = pack * Pack::kLanes;
    LanesOf<Pack> sum = load<Pack>(combination.terms[0], i);
    for (int k = 1; k < Combination::kMaxTerms; ++k) {
      if (combination.terms[k].data != nullptr) sum += load<Pack>(combination.terms[k], i);
    }
    for (float& value : sum.of)
      value = clamp_to_bounds(combination.clamp, combination.factor * value);
    store<Pack>(sum, out, i);
  });
}

template <typename Pack>
struct Factors {
  Fetched<Pack> a;
  Fetched<Pack> b;
};

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    gate_kernel(Pixels all, Divisor by_image_size, ImageIn x, ImageIn gates, ImageOut y) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  if (c >= all.channels) return;
  const auto fetch_factors = [&](int64_t pixel) {
    return Factors<Pack>{fetch<Pack>(x, pixel, c),
                         fetch<Pack>(gates, by_image_size.divide(pixel).quotient, c)};
  };
  grid_stride_fetches<kPixelsAtOnce>(all.count, fetch_factors,
                                     [&](int64_t pixel, Factors<Pack> in) {
                                       LanesOf<Pack> gated{};
                                       add_products(gated, Pack::widen(in.a), Pack::widen(in.b));
                                       store<Pack>(gated, y, pixel, c);
                                     });
}

// A block takes one image at a time.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    sum_each_image_kernel(int64_t batch, Pixels each, ImageIn a, ImageIn b, float factor,
                          ImageOut out) {
  wait_for_inputs();
  const int64_t c = thread_channel<Pack>();
  const auto fetch_factors = [&](int64_t pixel) {
    return Factors<Pack>{fetch<Pack>(a, pixel, c), fetch_unless_null<Pack>(b, pixel, c)};
  };
  for (int64_t image = blockIdx.y; image < batch; image += gridDim.y) {
    LanesOf<Pack> sums[1] = {};
    const auto add_pixel = [&](int64_t /*pixel*/, Factors<Pack> in) {
      if (b.data == nullptr) {
        sums[0] += Pack::widen(in.a);
      } else {
        add_products(sums[0], Pack::widen(in.a), Pack::widen(in.b));
      }
    };
    const int64_t first = image * each.count;
    if (c < each.channels) {
      fetch_and_use<kPixelsAtOnce>(first + threadIdx.y, first + each.count, blockDim.y,
                                   fetch_factors, add_pixel);
    }
    sum_over_block(sums, each.channels, [&](int /*which*/, int64_t channel, float total) {
      set_value(out, image * each.channels + channel, factor * total);
    });
    __syncthreads();  // Before the next image overwrites the table.
  }
}

}  // namespace

void fill(int64_t count, float value, float* out, Stream stream) {
  for_each_index(count, stream, [=] __device__(int64_t i) { out[i] = value; });
}

void combine(int64_t count, const Combination& combination, ImageOut out, Stream stream) {
  with_pack(count, {{.storage = out.storage}}, [&]<typename Pack>(Pack) {
    const int64_t packs = count / Pack::kLanes;
    launch(combine_kernel<Pack>, grid_along(packs), stream, packs, combination, out);
  });
}

void cast(int64_t count, ImageIn from, ImageOut to, Stream stream) {
  for_each_index(count, stream, [=] __device__(int64_t i) { set_value(to, i, value_at(from, i)); });
}

void pad_channels(int64_t pixels, ImageIn x, int64_t before, ImageOut y, Stream stream) {
  for_each_index(pixels * y.depth, stream, [=] __device__(int64_t i) {
    const int64_t c = i % y.depth - before;
    set_value(y, i, c >= 0 && c < x.depth ? value_at(x, i / y.depth * x.depth + c) : 0);
  });
}

void repeat_each(int64_t count, ImageIn x, int64_t times, ImageOut y, Stream stream) {
  for_each_index(count * times, stream,
                 [=] __device__(int64_t i) { set_value(y, i, value_at(x, i / times)); });
}

void gate(int64_t batch, Pixels image, ImageIn x, ImageIn gates, ImageOut y, Stream stream) {
  const Pixels all{batch * image.count, image.channels};
  with_pack(all.channels, {x}, [&]<typename Pack>(Pack) {
    launch(gate_kernel<Pack>,
           grid_over(all, Pack::kLanes, {.min_pixels_per_thread = kPixelsAtOnce}), stream, all,
           Divisor(image.count), x, gates, y);
  });
}

void sum_each_image(int64_t batch, Pixels image, ImageIn a, ImageIn b, float factor, ImageOut sums,
                    Stream stream) {
  with_pack(image.channels, {a}, [&]<typename Pack>(Pack) {
    Grid grid = reduction_grid(image, Pack::kLanes, 1, {.min_pixels_per_thread = kPixelsAtOnce});
    grid.blocks.y = std::min(batch, kMaxBlocks);
    launch(sum_each_image_kernel<Pack>, grid, stream, batch, image, a, b, factor, sums);
  });
}

void dropout(Pixels examples, DropoutMask mask, ImageIn x, ImageOut y, Stream stream) {
  for_each_index(examples.count * examples.channels, stream, [=] __device__(int64_t i) {
    float keep = mask.keep_probability;
    if (mask.step != nullptr)
      keep = formulas::ramped_keep_probability(keep, *mask.step, mask.ramp_steps);
    const float factor = formulas::dropout_factor(
        keep, mask.layer_key, mask.example_keys[i / examples.channels], i % examples.channels);
    set_value(y, i, value_at(x, i) * factor);
  });
}

}  // namespace tic::kernels::cuda
