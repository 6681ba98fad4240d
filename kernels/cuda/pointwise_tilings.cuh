#pragma once

#include <optional>

#include "kernels/cuda/tile_products.cuh"

// The choice of a pointwise kernel's blocks.
namespace tic::kernels::cuda {

// A thread has 128 registers, so these are also all that a multiprocessor holds.
constexpr int kMostPointwiseThreads = 512;

// Their gradients fill a block's registers.
constexpr int64_t kMostPointwiseWeights = 16384;

inline int threads_of(PointwiseTiling tiling) { return tiling.warps * kWarpThreads; }

inline Grid grid_of(PointwiseTiling tiling, int64_t sliced, size_t shared_bytes) {
  return {.blocks = dim3(divide_up(sliced, tiling.slice), tiling.blocks),
          .threads = dim3(threads_of(tiling)),
          .shared_bytes = shared_bytes};
}

template <typename PlanFor>
std::optional<PointwiseTiling> choose_tiling(const PointwiseLayer& layer, int64_t sliced,
                                             GpuSize gpu, PlanFor plan_for) {
  if (layer.depth % 8 != 0 || layer.pixels() > INT32_MAX / 2) return {};
  if (layer.channels() * layer.depth > kMostPointwiseWeights) return {};
  for (const int warps : {8, 16}) {
    const int resident = kMostPointwiseThreads / kWarpThreads / warps;
    for (int pixels = 256; pixels >= 16; pixels /= 2) {
      const int blocks =
          std::min<int64_t>(resident * gpu.multiprocessors, divide_up(layer.pixels(), pixels));
      const PointwiseTiling tiling{warps, pixels, static_cast<int>(sliced), blocks};
      const auto plan = plan_for(tiling);
      if (plan.is_possible() && (plan.shared_bytes() + 1024) * resident <= gpu.shared_bytes + 1024)
        return tiling;
    }
  }
  return {};
}

}  // namespace tic::kernels::cuda
