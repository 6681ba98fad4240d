#pragma once

#include <optional>

#include "kernels/cuda/tile_products.cuh"

// The choice of a pointwise kernel's blocks.
namespace tic::kernels::cuda {

// A thread has 128 registers, so these are also all that a multiprocessor holds.
constexpr int kMostPointwiseThreads = 512;

// Their gradients fill a block's registers.
constexpr int64_t kMostPointwiseWeights = 16384;

// Of shared memory. A GpuSize already leaves out one block's.
constexpr size_t kDriverBytesPerBlock = 1024;

inline int threads_of(PointwiseTiling tiling) { return tiling.warps * kWarpThreads; }

inline Grid grid_of(PointwiseTiling tiling, size_t shared_bytes) {
  return {.blocks = dim3(tiling.blocks),
          .threads = dim3(threads_of(tiling)),
          .shared_bytes = shared_bytes};
}

template <typename PlanFor>
std::optional<PointwiseTiling> choose_tiling(const PointwiseLayer& layer, GpuSize gpu,
                                             PlanFor plan_for) {
  if (layer.depth % 8 != 0 || layer.pixels() > INT32_MAX / 2) return {};
  if (layer.channels() * layer.depth > kMostPointwiseWeights) return {};
  for (const int warps : {8, 16}) {
    const int resident = kMostPointwiseThreads / kWarpThreads / warps;
    for (int pixels = 256; pixels >= 16; pixels /= 2) {
      const int blocks =
          std::min<int64_t>(resident * gpu.multiprocessors, divide_up(layer.pixels(), pixels));
      const PointwiseTiling tiling{warps, pixels, blocks};
      const auto plan = plan_for(tiling);
      const int64_t bytes = resident * plan.shared_bytes() + (resident - 1) * kDriverBytesPerBlock;
      if (plan.is_possible() && bytes <= gpu.shared_bytes) return tiling;
    }
  }
  return {};
}

}  // namespace tic::kernels::cuda
