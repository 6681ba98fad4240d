#include "kernels/cuda/pointwise_tilings.cuh"
#include "kernels/cuda/statistics.h"
#include "kernels/cuda/tile_products.cuh"

namespace tic::kernels::cuda {
namespace {

// The weights' gradient stays in registers for the whole walk: a warp has one band of x's channels
// by one of y's. They are dealt out from the last warp on, since the first have the most of dx.
class WeightGradient {
 public:
  static int warps_for(int channels, int depth) {
    return divide_up(channels, kBand) * divide_up(depth, kBand);
  }

  __device__ WeightGradient(int rows, int columns) : rows_(rows), columns_(columns) {
    const int across = divide_up(columns, kBand);
    const int warp = blockDim.x / kWarpThreads - 1 - warp_index();
    top_ = warp / across * kBand;
    left_ = warp % across * kBand;
  }

  __device__ void add(SharedMatrix x, SharedMatrix dz, int pixels) {
    if (top_ >= rows_) return;
    // Where a band has only one square, the first is taken twice.
    const int lower = top_ + kSquare < rows_ ? top_ + kSquare : top_;
    const int right = left_ + kSquare < columns_ ? left_ + kSquare : left_;
    TIC_KEEP_LOOP
    for (int pixel = 0; pixel < pixels; pixel += kSquare) {
      const Fragment<Summed::kRows> xs[] = {{x, top_, pixel}, {x, lower, pixel}};
      const Fragment<Summed::kRows> dzs[] = {{dz, left_, pixel}, {dz, right, pixel}};
      TIC_UNROLL
      for (int k = 0; k < 4; ++k) sums_[k / 2][k % 2].add_product(xs[k / 2], dzs[k % 2]);
    }
  }

  __device__ void store(float* to) const {
    TIC_UNROLL
    for (int down = 0; down < 4; ++down) {
      TIC_UNROLL
      for (int across = 0; across < 4; ++across) {
        const int row = top_ + down / 2 * kSquare + Accumulator::row(down % 2);
        const int column = left_ + across / 2 * kSquare + Accumulator::column(across % 2);
        if (row >= rows_ || column >= columns_) continue;
        const float2 pair = sums_[down / 2][across / 2].pairs[across % 2][down % 2];
        store_floats<2>({pair.x, pair.y}, to + (row * columns_ + column));
      }
    }
  }

 private:
  int rows_;
  int columns_;
  int top_;
  int left_;
  Accumulator sums_[2][2] = {};
};

struct BackwardPlan {
  BackwardPlan(const PointwiseLayer& layer, PointwiseTiling tiling, PointwiseGradOptions options)
      : pixels(layer.pixels()),
        channels(layer.channels()),
        depth(layer.depth),
        tiling(tiling),
        options(options),
        x_copies(channels, threads_of(tiling)),
        x_norms(channels, threads_of(tiling)),
        y_copies(depth, threads_of(tiling)),
        y_norms(depth, threads_of(tiling)),
        bands(channels, tiling.warps) {
    SharedLayout layout;
    const auto add_like_x = [&] { return layout.add(tiling.tile_pixels, channels); };
    const auto add_stage = [&] {
      dy = layout.add(tiling.tile_pixels, depth);
      z = layout.add(tiling.tile_pixels, depth);
      raw_x = add_like_x();
      if (options.has_addend) addend = add_like_x();
      source_z = options.has_other_z ? add_like_x() : raw_x;
    };
    add_stage();
    stage_values = layout.values();
    add_stage();  // The matrices are now the second stage's.
    if (options.has_x_affine) x = add_like_x();
    if (options.has_dx) weights = layout.add(round_up(channels, kBand), depth);
    values = layout.values();
  }

  bool is_possible() const {
    return x_norms.is_possible() && y_norms.is_possible() &&
           WeightGradient::warps_for(channels, depth) <= tiling.warps;
  }
  size_t shared_bytes() const { return std::max(values * sizeof(uint16_t), bands.bytes_to_sum()); }

  int pixels;
  int channels;
  int depth;
  PointwiseTiling tiling;
  PointwiseGradOptions options;
  ColumnShares<EightBfloats> x_copies;
  ColumnShares<FourBfloats> x_norms;
  ColumnShares<EightBfloats> y_copies;
  ColumnShares<FourBfloats> y_norms;
  Bands bands;
  SharedMatrix dy{};  // dz takes its place.
  SharedMatrix z{};
  SharedMatrix raw_x{};
  SharedMatrix addend{};
  SharedMatrix source_z{};  // Of x_came_from.
  SharedMatrix x{};         // After its affine. It is in neither stage, nor are the weights.
  SharedMatrix weights{};
  int stage_values = 0;
  int values = 0;
};

// Takes dy back through its batch norm. The rest of the last square of rows becomes zero.
__device__ void compute_dz(const BackwardPlan& plan, const GradientIn& gradient, int rows,
                           int stage) {
  if (!plan.y_norms.has_share_of(plan.depth)) return;
  const SharedMatrix dy = in_stage(plan.dy, stage);
  const SharedMatrix z = in_stage(plan.z, stage);
  const int column = plan.y_norms.column();
  const int step = plan.y_norms.row_step();
  const auto coefficients = [&](const float* all) {
    return all != nullptr ? load_floats<4>(all + column) : Lanes<4>{};
  };
  const Lanes<4> scale = coefficients(gradient.through.affine.scale);
  const Lanes<4> shift = coefficients(gradient.through.affine.shift);
  const Lanes<4> slope = coefficients(gradient.moments_term.scale);
  const Lanes<4> offset = coefficients(gradient.moments_term.shift);
  struct Inputs {
    Fetched<FourBfloats> dy;
    Fetched<FourBfloats> z;
  };
  const auto fetch_inputs = [&](int row) {
    return Inputs{dy.pack_at<FourBfloats>(row, column), z.pack_at<FourBfloats>(row, column)};
  };
  with_activation(gradient.through.affine.activation, [&](auto activation) {
    const auto go_back = [&](int row, Inputs in) {
      const Lanes<4> dys = FourBfloats::widen(in.dy);
      const Lanes<4> zs = FourBfloats::widen(in.z);
      dy.pack_at<FourBfloats>(row, column) = FourBfloats::narrow(make_lanes<4>([&](int k) {
        float dz = fmaf(zs[k], slope[k], offset[k]);
        activation.go_back(fmaf(zs[k], scale[k], shift[k]), dys[k],
                           [&](float masked) { dz = fmaf(masked, scale[k], dz); });
        return dz;
      }));
    };
    fetch_and_use<2>(plan.y_norms.first_row(), rows, step, fetch_inputs, go_back);
  });
  TIC_KEEP_LOOP
  for (int row = rows + plan.y_norms.first_row(); row < round_up(rows, kSquare); row += step)
    dy.pack_at<FourBfloats>(row, column) = {};
}

__device__ void compute_dx(const BackwardPlan& plan, const ConvBackward& io, Span pixels, int stage,
                           Lanes<8> (&daffine)[2]) {
  const int column = plan.bands.column();
  uint16_t* dx =
      static_cast<uint16_t*>(io.dx.data) + (int64_t{pixels.first} * plan.channels + column);
  const auto finish = [&](int row, Lanes<8> sums) {
    if (column >= plan.channels) return;
    const auto pack_of = [&](SharedMatrix matrix) {
      return EightBfloats::widen(in_stage(matrix, stage).pack_at<EightBfloats>(row, column));
    };
    if (plan.options.has_addend) sums += pack_of(plan.addend);
    if (plan.options.has_x_clamp) {
      const Lanes<8> x = pack_of(plan.raw_x);
      for (int k = 0; k < 8; ++k)
        sums[k] = x[k] > io.x_clamp.low && x[k] < io.x_clamp.high ? sums[k] : 0;
    }
    const Lanes<8> stored = EightBfloats::store(sums, advanced(dx, plan.channels, row));

    const ChannelAffine& affine = io.x_came_from.affine;
    if (affine.scale == nullptr) return;
    const Lanes<8> z = pack_of(plan.source_z);
    const Lanes<8> scale = load_floats<8>(affine.scale + column);
    const Lanes<8> shift = load_floats<8>(affine.shift + column);
    with_activation(affine.activation, [&](auto activation) {
      TIC_UNROLL
      for (int k = 0; k < 8; ++k) {
        activation.go_back(fmaf(z[k], scale[k], shift[k]), stored[k], [&](float masked) {
          daffine[0][k] = fmaf(masked, z[k], daffine[0][k]);
          daffine[1][k] += masked;
        });
      }
    });
  };
  plan.bands.multiply<Summed::kColumns, 1>(in_stage(plan.dy, stage), pixels.count, plan.depth,
                                           plan.weights, finish);
}

struct Partials {
  float* dweights;  // [block, channel, depth]
  float* daffine;
};

template <bool kGathers>
__global__ void __launch_bounds__(kMostPointwiseThreads, 1)
    pointwise_grad_kernel(BackwardPlan plan, Patches patches, ConvBackward io, Partials partials) {
  const bool has_dx = !kGathers && plan.options.has_dx;
  const auto pixels_of = [&](int tile) {
    return span_of(tile, plan.tiling.tile_pixels, plan.pixels);
  };
  const auto start = [&](Span pixels, int stage) {
    start_tile(io.dy.dy, pixels, plan.depth, plan.y_copies, in_stage(plan.dy, stage));
    start_tile(io.dy.through.z, pixels, plan.depth, plan.y_copies, in_stage(plan.z, stage));
    if constexpr (kGathers) {
      if (pixels.count > 0) patches.gather(io.x.z, pixels, in_stage(plan.raw_x, stage));
    } else {
      const auto start_like_x = [&](ImageIn image, SharedMatrix to) {
        start_tile(image, pixels, plan.channels, plan.x_copies, in_stage(to, stage));
      };
      start_like_x(io.x.z, plan.raw_x);
      if (plan.options.has_addend) start_like_x(io.addend, plan.addend);
      if (plan.options.has_other_z) start_like_x(io.x_came_from.z, plan.source_z);
    }
  };
  clear_shared_memory(plan.values);
  wait_for_inputs();
  start(pixels_of(blockIdx.x), 0);
  if (has_dx)
    load_weights<Summed::kColumns>(io.weights, plan.channels, plan.depth, plan.y_norms,
                                   plan.weights);

  WeightGradient dweights(plan.channels, plan.depth);
  Lanes<8> daffine[2] = {};
  int next_stage = 0;
  for (int tile = blockIdx.x; pixels_of(tile).count > 0; tile += gridDim.x) {
    const Span pixels = pixels_of(tile);
    const int stage = next_stage;
    next_stage = -plan.stage_values - stage;
    finish_copies();
    start(pixels_of(tile + gridDim.x), next_stage);
    compute_dz(plan, io.dy, pixels.count, stage);
    SharedMatrix x = in_stage(plan.raw_x, stage);
    if (!kGathers && plan.options.has_x_affine) {
      normalize_tile(x, io.x.affine, pixels.count, plan.channels, plan.x_norms, plan.x);
      x = plan.x;
    }
    __syncthreads();
    if (has_dx) compute_dx(plan, io, pixels, stage, daffine);
    dweights.add(x, in_stage(plan.dy, stage), pixels.count);
  }
  dweights.store(partials.dweights + blockIdx.x * plan.channels * plan.depth);
  if (has_dx && io.x_came_from.affine.scale != nullptr)
    plan.bands.store_partial(daffine, plan.channels, partials.daffine);
}

int64_t dweights_partials(const PointwiseLayer& layer, PointwiseTiling tiling) {
  return tiling.blocks * layer.channels() * layer.depth;
}

}  // namespace

std::optional<PointwiseTiling> tile_pointwise_grad(const PointwiseLayer& layer,
                                                   PointwiseGradOptions options, GpuSize gpu) {
  return choose_tiling(
      layer, gpu, [&](PointwiseTiling tiling) { return BackwardPlan(layer, tiling, options); });
}

size_t pointwise_grad_scratch_bytes(const PointwiseLayer& layer, PointwiseTiling tiling) {
  return sizeof(float) * (dweights_partials(layer, tiling) + tiling.blocks * 2 * layer.channels());
}

PairSums pointwise_grad(const PointwiseLayer& layer, PointwiseTiling tiling,
                        PointwiseGradOptions options, const ConvBackward& io, std::byte* scratch,
                        Stream stream) {
  auto* first = reinterpret_cast<float*>(scratch);
  const Partials partials{first, first + dweights_partials(layer, tiling)};
  const BackwardPlan plan(layer, tiling, options);
  launch(layer.gathers() ? pointwise_grad_kernel<true> : pointwise_grad_kernel<false>,
         grid_of(tiling, plan.shared_bytes()), stream, plan, Patches(layer.sweep), io, partials);
  finish_sums({tiling.blocks, layer.channels() * layer.depth}, partials.dweights, io.dweights,
              stream);
  return {{tiling.blocks, layer.channels()}, partials.daffine};
}

}  // namespace tic::kernels::cuda
