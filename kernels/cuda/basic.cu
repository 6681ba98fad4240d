#include "kernels/cuda/basic.h"
#include "kernels/cuda/channel_sums.cuh"
#include "kernels/formulas/dropout.h"

namespace tic::kernels::cuda {
namespace {

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    combine_kernel(int64_t packs, Combination combination, ImageOut out) {
  grid_stride_loop(packs, [&](int64_t pack) {
    const int64_t i = pack * Pack::kLanes;
    LanesOf<Pack> sum = Pack::load(combination.terms[0], i);
    for (int k = 1; k < Combination::kMaxTerms; ++k) {
      if (combination.terms[k].data != nullptr) sum += Pack::load(combination.terms[k], i);
    }
    for (float& value : sum.of)
      value = clamp_to_bounds(combination.clamp, combination.factor * value);
    Pack::store(sum, out, i);
  });
}

template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    gate_kernel(Pixels all, int64_t pixels_per_image, ImageIn x, ImageIn gates, ImageOut y) {
  const int64_t c = thread_channel<Pack>();
  if (c >= all.channels) return;
  grid_stride_pixels(all.count, [&](int64_t pixel) {
    LanesOf<Pack> gated{};
    add_products(gated, load<Pack>(x, pixel, c), load<Pack>(gates, pixel / pixels_per_image, c));
    store<Pack>(gated, y, pixel, c);
  });
}

// A block takes one image at a time.
template <typename Pack>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    sum_each_image_kernel(int64_t batch, Pixels each, ImageIn a, ImageIn b, float factor,
                          ImageOut out) {
  const int64_t c = thread_channel<Pack>();
  for (int64_t image = blockIdx.y; image < batch; image += gridDim.y) {
    LanesOf<Pack> sums[1] = {};
    for (int64_t k = threadIdx.y; c < each.channels && k < each.count; k += blockDim.y) {
      const int64_t pixel = image * each.count + k;
      if (b.data == nullptr) {
        sums[0] += load<Pack>(a, pixel, c);
      } else {
        add_products(sums[0], load<Pack>(a, pixel, c), load<Pack>(b, pixel, c));
      }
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

void repeat_each(int64_t count, ImageIn x, int64_t times, ImageOut y, Stream stream) {
  for_each_index(count * times, stream,
                 [=] __device__(int64_t i) { set_value(y, i, value_at(x, i / times)); });
}

void gate(int64_t batch, Pixels image, ImageIn x, ImageIn gates, ImageOut y, Stream stream) {
  const Pixels all{batch * image.count, image.channels};
  with_pack(all.channels, {x}, [&]<typename Pack>(Pack) {
    launch(gate_kernel<Pack>, grid_over(all, Pack::kLanes), stream, all, image.count, x, gates, y);
  });
}

void sum_each_image(int64_t batch, Pixels image, ImageIn a, ImageIn b, float factor, ImageOut sums,
                    Stream stream) {
  with_pack(image.channels, {a}, [&]<typename Pack>(Pack) {
    Grid grid = reduction_grid(image, Pack::kLanes, 1, {.min_pixels_per_thread = 4});
    grid.blocks.y = std::min(batch, kMaxBlocks);
    launch(sum_each_image_kernel<Pack>, grid, stream, batch, image, a, b, factor, sums);
  });
}

void dropout(Pixels examples, DropoutMask mask, ImageIn x, ImageOut y, Stream stream) {
  for_each_index(examples.count * examples.channels, stream, [=] __device__(int64_t i) {
    const float factor =
        formulas::dropout_factor(mask.keep_probability, mask.layer_key,
                                 mask.example_keys[i / examples.channels], i % examples.channels);
    set_value(y, i, value_at(x, i) * factor);
  });
}

}  // namespace tic::kernels::cuda
