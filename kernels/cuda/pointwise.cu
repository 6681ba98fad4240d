#include "kernels/cuda/pointwise_tilings.cuh"
#include "kernels/cuda/tile_products.cuh"

namespace tic::kernels::cuda {
namespace {

struct ForwardPlan {
  ForwardPlan(const PointwiseLayer& layer, PointwiseTiling tiling)
      : pixels(layer.pixels()),
        channels(layer.channels()),
        depth(layer.depth),
        tiling(tiling),
        x_copies(channels, threads_of(tiling)),
        x_norms(channels, threads_of(tiling)),
        weight_loads(depth, threads_of(tiling)),
        bands(depth, tiling.warps) {
    SharedLayout layout;
    x = layout.add(tiling.tile_pixels, channels);
    stage_values = layout.values();
    layout.add(tiling.tile_pixels, channels);
    weights = layout.add(channels, round_up(depth, kBand));
    values = layout.values();
  }

  bool is_possible() const {
    return tiling.tile_pixels % (kSquares * kSquare) == 0 && x_norms.is_possible() &&
           weight_loads.is_possible() && bands.is_possible();
  }
  size_t shared_bytes() const { return std::max(values * sizeof(uint16_t), bands.bytes_to_sum()); }

  static constexpr int kSquares = 2;

  int pixels;
  int channels;
  int depth;
  PointwiseTiling tiling;
  ColumnShares<EightBfloats> x_copies;
  ColumnShares<FourBfloats> x_norms;
  ColumnShares<FourBfloats> weight_loads;
  Bands bands;
  SharedMatrix x{};
  SharedMatrix weights{};
  int stage_values = 0;
  int values = 0;
};

template <bool kGathers>
__global__ void __launch_bounds__(kMostPointwiseThreads, 1)
    pointwise_kernel(ForwardPlan plan, Patches patches, ConvForward io, float* partials) {
  const auto pixels_of = [&](int tile) {
    return span_of(tile, plan.tiling.tile_pixels, plan.pixels);
  };
  const auto start = [&](Span pixels, int stage) {
    if constexpr (kGathers) {
      if (pixels.count > 0) patches.gather(io.x.z, pixels, in_stage(plan.x, stage));
    } else {
      start_tile(io.x.z, pixels, plan.channels, plan.x_copies, in_stage(plan.x, stage));
    }
  };
  clear_shared_memory(plan.values);
  wait_for_inputs();
  start(pixels_of(blockIdx.x), 0);
  load_weights<Summed::kRows>(io.weights, plan.channels, plan.depth, plan.weight_loads,
                              plan.weights);

  Lanes<8> moments[2] = {};
  int stage = 0;
  for (int tile = blockIdx.x; pixels_of(tile).count > 0; tile += gridDim.x) {
    const Span pixels = pixels_of(tile);
    const SharedMatrix x = in_stage(plan.x, stage);
    stage = plan.stage_values - stage;
    finish_copies();
    start(pixels_of(tile + gridDim.x), stage);
    if (!kGathers && io.x.affine.scale != nullptr) {
      normalize_tile(x, io.x.affine, pixels.count, plan.channels, plan.x_norms, x);
      __syncthreads();
    }
    const int column = plan.bands.column();
    uint16_t* y = static_cast<uint16_t*>(io.y.data) + (int64_t{pixels.first} * plan.depth + column);
    const auto store_y = [&](int row, const Lanes<8>& sums) {
      if (column >= plan.depth) return;
      const Lanes<8> stored = EightBfloats::store(sums, advanced(y, plan.depth, row));
      moments[0] += stored;
      add_products(moments[1], stored, stored);
    };
    plan.bands.multiply<Summed::kRows, ForwardPlan::kSquares>(x, pixels.count, plan.channels,
                                                              plan.weights, store_y);
  }
  if (io.sums_moments) plan.bands.store_partial(moments, plan.depth, partials);
}

}  // namespace

std::optional<PointwiseTiling> tile_pointwise(const PointwiseLayer& layer, GpuSize gpu) {
  return choose_tiling(layer, gpu,
                       [&](PointwiseTiling tiling) { return ForwardPlan(layer, tiling); });
}

size_t pointwise_scratch_bytes(const PointwiseLayer& layer, PointwiseTiling tiling) {
  return sizeof(float) * tiling.blocks * 2 * layer.depth;
}

PairSums pointwise(const PointwiseLayer& layer, PointwiseTiling tiling, const ConvForward& io,
                   std::byte* scratch, Stream stream) {
  auto* partials = reinterpret_cast<float*>(scratch);
  const ForwardPlan plan(layer, tiling);
  launch(layer.gathers() ? pointwise_kernel<true> : pointwise_kernel<false>,
         grid_of(tiling, plan.shared_bytes()), stream, plan, Patches(layer.sweep), io, partials);
  return {{tiling.blocks, layer.depth}, partials, layer.pixels()};
}

}  // namespace tic::kernels::cuda
